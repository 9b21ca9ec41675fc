"""The rules for a few sentences that are held in memory, such as a user's stimuli."""

from dataclasses import dataclass

import numpy as np

from ...schema.errors import InputError
from ..read.layouts import LAYOUTS
from ..read.rows import concatenate, read_block
from ..read.sentences import find_sentences
from .occurrences import Occurrences, find_occurrences
from .rules import Rules
from .trees import NONE


@dataclass(frozen=True)
class Link:
    """`head` and `filler` are the places of two tokens in their sentence, from 0."""

    head: int
    relation: str
    filler: int


@dataclass
class AnalysedSentence:
    """What would be counted in one sentence. The first three lists have an entry per token."""

    words: list[str | None]  # such as `pick up-v`; None for a token that is no word
    passive: list[bool]
    negated: list[bool]
    links: list[Link]


def occurrences_in(conllu: str, rules: Rules) -> Occurrences:
    """Apply the rules to CoNLL-U text. A malformed sentence is an error."""
    layout = LAYOUTS["conllu"]
    rows = concatenate([read_block(f"{conllu}\n".encode(), layout, with_roles=False)])
    sentences = find_sentences(rows, layout, np.zeros(1, int))
    for line, cause in sentences.faults:
        raise InputError("the parsed sentences", line + 1, f"{cause}.")
    return find_occurrences(sentences, rules, "syntax")


def analyse_conllu(
    conllu: str, scheme: str = "spacy", language: str = "en", *, labels_agents: bool = True
) -> list[AnalysedSentence]:
    """The words and links of each sentence of some CoNLL-U text, as an ingest finds them."""
    found = occurrences_in(conllu, Rules(scheme, language, labels_agents))
    names, links = found.words.to_pylist(), found.links
    words = [None if number == NONE else names[number] for number in found.word.tolist()]
    starts = found.starts.tolist()
    spans = map(slice, starts, [*starts[1:], len(words) - 1])
    sentences = [
        AnalysedSentence(words[at], found.passive[at].tolist(), found.negated[at].tolist(), [])
        for at in spans
    ]
    columns = (links.head, links.filler, links.relation, found.sentence_of(links.head))
    for head, filler, relation, at in sorted(np.column_stack(columns).tolist()):
        link = Link(head - starts[at], links.relations[relation], filler - starts[at])
        sentences[at].links.append(link)
    return sentences
