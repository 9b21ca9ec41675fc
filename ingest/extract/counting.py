"""Tallying occurrences into counts of words, links, co-arguments and window pairs."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schema.manifest import Extraction
from ...schema.words import VERB_LINK
from ..arrays import Array, marked, pairs_within, sort_rows, where
from ..counts import Counts
from .occurrences import LinkOccurrences, Occurrences
from .tags import NOMINALS, NOUN, VERB

FILLER_LINK = "coargument"

_ARGUMENT_ORDER = {"nsubj": 0, "ARG0": 0, "obj": 1, "ARG1": 1, "iobj": 2}
_AGENT, _PATIENT, _OTHER_ARGUMENT, _NO_ARGUMENT = 0, 1, 3, 4


@lru_cache(maxsize=10_000)
def _argument_rank(name: str) -> int:
    other = _OTHER_ARGUMENT if name.startswith(("obl", "ARG")) else _NO_ARGUMENT
    return _ARGUMENT_ORDER.get(name, other)


def is_argument(relation: str) -> bool:
    """Return whether a relation ties a verb to a participant."""
    return _argument_rank(relation) != _NO_ARGUMENT


def _argument_ranks(found: Occurrences) -> Array:
    return np.array([_argument_rank(name) for name in found.links.relations], np.int8)


def argument_links(found: Occurrences) -> Array:
    """The places in `found.links` that join a verb to a noun, name or pronoun argument."""
    links = found.links
    at = where(_argument_ranks(found).take(links.relation) != _NO_ARGUMENT)
    of_verb = found.word_class[links.head[at]] == VERB
    kept: Array = at[of_verb & (found.word_class[links.filler[at]] < NOMINALS)]
    return kept


def _argument_pairs(found: Occurrences) -> tuple[Array, Array]:
    """Pairs of arguments of one verb, as places in `found.links`, ordered by relation and word."""
    links, rank, at = found.links, _argument_ranks(found), argument_links(found)
    order = sorted(range(len(rank)), key=lambda number: (rank[number], links.relations[number]))
    place = np.argsort(np.array(order, np.intp))
    at = at[sort_rows([links.head[at], place[links.relation[at]]])[0]]
    first, second = (at[side] for side in pairs_within(links.head[at]))
    same = where(links.relation[first] == links.relation[second])
    fillers = (found.words.take(found.word[links.filler[side[same]]]) for side in (first, second))
    swap = same[pc.greater(*fillers).to_numpy(zero_copy_only=False)]
    first[swap], second[swap] = second[swap], first[swap]
    return first, second


def _window_pairs(found: Occurrences, window: int) -> list[Array]:
    tokens = where((found.word_class == NOUN) | (found.word_class == VERB))
    sentence = np.cumsum(marked(len(found.word), found.starts), dtype=np.int32).take(tokens)
    words = found.word.take(tokens)
    left, right = [], []
    for step in range(1, window + 1):
        close = tokens[step:] - tokens[:-step] <= window
        near = where(close & (sentence[step:] == sentence[:-step]))
        left.append(words.take(near))
        right.append(words.take(near + step))
    pairs = [np.concatenate(left), np.concatenate(right)]
    return [*pairs, np.ones(len(pairs[0]), np.uint8)]


def tally(found: Occurrences, extraction: Extraction) -> tuple[Counts, LinkOccurrences]:
    """Count the occurrences and the pairs that they form. Also returns every link counted."""
    links, word, rank = found.links, found.word, _argument_ranks(found)
    first, second = _argument_pairs(found)
    relation, filler = links.relation, word.take(links.filler)
    verb = links.head[first]
    pair = [word[verb], relation[first], filler[first], relation[second], filler[second]]
    # Links between two fillers: from subject to object, and for SDDMX all the others too.
    direct = (rank[relation[first]] == _AGENT) & (rank[relation[second]] == _PATIENT)
    kind = extraction.links
    linked = direct if kind == "syntax" else np.full(len(direct), kind == "sddmx")
    intransitive = ((found.word_class == VERB) & ~found.has_object).take(links.head)
    counted = LinkOccurrences(
        np.append(links.head, links.filler[first[linked]]),
        np.append(relation, len(links.relations) + ~direct[linked]),
        np.append(links.filler, links.filler[second[linked]]),
        [*links.relations, VERB_LINK, FILLER_LINK],
    )
    triples = [
        *(word.take(counted.head), counted.relation, word.take(counted.filler)),
        np.ones(len(counted.head), np.uint8),
        found.passive.take(np.append(links.head, verb[linked])),
        np.append(intransitive, np.zeros(linked.sum(), bool)),
    ]
    entries = np.arange(len(found.words))
    counts = Counts.tally(
        {
            "word": found.words,
            "relation": pa.array(counted.relations),
            "form": found.forms,
        },
        {
            "triples": triples,
            "coarguments": [*pair, np.ones(len(verb), np.uint8)],
            "windows": _window_pairs(found, extraction.window),
            "forms": [entries, entries, found.frequency],
        },
    )
    return counts, counted
