"""Finding each occurrence of a word, a link and a verb in parsed sentences."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schema.words import INVERSE
from ..arrays import Array, group_rows, marked, normalised, run_starts, sort_rows, where
from ..read.sentences import Sentences
from . import arguments
from .labels import Label
from .lexicon import (
    AUXILIARY,
    BE,
    GENITIVE,
    NEGATION,
    OTHER,
    PENN_TAG,
    SUFFIXES,
    VERB,
    WORD_CLASSES,
    Lexicon,
)
from .schemes import Scheme
from .semantic_roles import find_role_links
from .trees import NONE, Trees

MAX_MARKERS = 3  # in spite of


@dataclass
class LinkOccurrences:
    """One entry for each occurrence of a link. `head` and `filler` are token positions."""

    head: Array
    relation: Array  # a number in `relations`
    filler: Array
    relations: list[str]  # a name may be listed twice


@dataclass
class Occurrences:
    """All that the rules find in some sentences. `counting.tally` turns it into counts.

    A token's position counts from 0 through all the sentences, end to end. The arrays that are
    by token have one spare entry at the end.
    """

    starts: Array  # the position of each sentence's first token
    word: Array  # by token: a number in `words` and `forms`, or NONE if the token is no word
    words: pa.Array  # such as `pick up-v`, listed once for each of its forms
    forms: pa.Array
    frequency: Array  # of each entry of `words`
    word_class: Array  # by token
    links: LinkOccurrences
    passive: Array  # by token
    negated: Array  # by token
    has_object: Array  # by token; true of a passive too

    @property
    def verbs(self) -> Array:
        """The position of each occurrence of a verb, in order."""
        return where(self.word_class == VERB)

    def sentence_of(self, tokens: Array) -> Array:
        """The number of each token's sentence, from 0."""
        return np.searchsorted(self.starts, tokens, "right") - 1


def _drop_function_words(trees: Trees) -> Array:
    """Auxiliaries, copulas and particles are no words, whatever their tags. Returns particles."""
    # Some taggers call every "have" and "do" an auxiliary, even with an object.
    verbs = trees.head[trees.labelled(Label.OBJ)]
    trees.word_class[verbs[(trees.word_class[verbs] == AUXILIARY) & ~trees.has(verbs, BE)]] = VERB
    # Penn tags do not tell a linking "be" from the "be" of "there is".
    be = where(trees.cues & (BE | PENN_TAG) == BE | PENN_TAG)
    trees.word_class[be] = np.where(trees.governs_label(Label.EXPL)[be], VERB, AUXILIARY)
    trees.word_class[trees.labelled(Label.AUX, Label.AUX_PASS, Label.COP)] = AUXILIARY
    markers = trees.labelled(Label.CASE)
    trees.label[markers[trees.has(markers, GENITIVE)]] = Label.DEP  # at the baker's
    particles = trees.labelled(Label.COMPOUND_PRT)
    particles = trees.first_per_head(particles[trees.word_class[trees.head[particles]] == VERB])
    trees.word_class[particles] = OTHER
    return particles


def _words(
    trees: Trees, entry: Array, lexicon: Lexicon, particles: Array
) -> tuple[Array, Array, pa.Array, pa.Array]:
    """Number the distinct (form, word) pairs: each token's number, then counts, words, forms."""
    verbs = trees.head[particles]
    first, phrasal = group_rows([entry[verbs], lexicon.lemma[entry[particles]]])
    plain = len(lexicon.lemma)
    sense = entry.copy()
    sense[verbs] = plain + phrasal
    tokens = where(trees.word_class < WORD_CLASSES)
    counts = np.bincount(sense.take(tokens), minlength=plain + len(first))
    used = where(counts)
    entries = np.append(np.arange(plain), entry[verbs[first]])[used]
    particle = np.append(np.full(plain, NONE), lexicon.lemma[entry[particles[first]]])[used]
    particle = lexicon.lemmas.take(pa.array(particle, mask=particle == NONE))
    lemma = lexicon.lemmas.take(lexicon.lemma[entries])
    lemma = pc.binary_join_element_wise(lemma, particle, " ", null_handling="skip")
    # The only words that the lexicon does not hold to be words are verbs tagged as auxiliaries.
    word_class = lexicon.word_class[entries]
    suffix = pa.array(SUFFIXES).take(np.where(word_class < WORD_CLASSES, word_class, VERB))
    number = np.full(trees.size, NONE, np.int32)
    number[tokens] = (np.cumsum(counts > 0) - 1).take(sense.take(tokens))
    words = pc.binary_join_element_wise(lemma, suffix, "-")
    return number, counts[used], words, normalised(lexicon.form.take(entries))


def _prepositions(trees: Trees, entry: Array, lexicon: Lexicon) -> tuple[Array, list[str]]:
    """For each token, the number of the preposition that marks it, and their names."""
    markers = trees.labelled(Label.CASE)
    rest = trees.labelled(Label.FIXED)
    # "Because of": "of" hangs on "because", or on the noun once that has been promoted.
    above = trees.head[rest]
    owner = np.where(trees.is_labelled(above, Label.CASE), trees.head[above], above)
    marking = trees.governs(markers)[owner] & ((owner != above) | (rest < above))
    rest, noun = rest[marking], np.append(trees.head[markers], owner[marking])
    markers = np.append(markers, rest)
    order = sort_rows([noun + 1, markers])[0]
    noun, markers = noun[order], markers[order]
    new = run_starts(noun)
    starts, phrase = where(new), np.cumsum(new) - 1
    place = np.arange(len(noun)) - starts[phrase]
    parts = np.zeros((MAX_MARKERS, len(starts)), np.int64)
    kept = place < MAX_MARKERS
    parts[place[kept], phrase[kept]] = lexicon.lemma[entry[markers[kept]]] + 1
    first, group = group_rows(list(parts))
    lemmas = pa.concat_arrays([pa.array([""]), lexicon.lemmas])
    spelled = zip(*(lemmas.take(part[first]).to_pylist() for part in parts), strict=True)
    # A name that ended like an inverse would be taken for one.
    names = ["_".join(filter(None, words)).replace(INVERSE, "_1") for words in spelled]
    number = np.full(trees.size, NONE, np.int32)
    number[noun[starts]] = group
    return number, names


def _syntactic_links(
    trees: Trees, entry: Array, lexicon: Lexicon, scheme: Scheme
) -> tuple[LinkOccurrences, Array, Array]:
    """The links, and by token whether it is passive and whether it has an object."""
    links, clauses = arguments.find_links(trees, labels_agents=scheme.labels_agents)
    names = [label.spelling if label < Label.PREPOSITION else "dep" for label in Label]
    relation = links.label.astype(np.int32)
    preposition, prepositions = _prepositions(trees, entry, lexicon)
    for label in (Label.OBL, Label.NMOD):
        at = where(links.is_labelled(label))
        marker = preposition[links.phrase[at]]
        relation[at[marker != NONE]] = len(names) + marker[marker != NONE]
        names += [f"{label.spelling}:{name}".removesuffix(":") for name in prepositions]
    has_object = clauses.has_object | clauses.passive
    found = LinkOccurrences(links.head, relation, links.dependent, names)
    return found, clauses.passive, has_object


def _semantic_links(trees: Trees, sentences: Sentences) -> tuple[LinkOccurrences, Array, Array]:
    """As `_syntactic_links`, from semantic role labels."""
    assert sentences.roles is not None
    arguments.flatten_coordinations(trees)
    verb, role, filler, names = find_role_links(trees, sentences.roles, sentences.starts)
    patient = np.array([name == "ARG1" for name in names], bool)
    passive = trees.governs_label(Label.AUX_PASS, Label.NSUBJ_PASS)
    has_object = marked(trees.size, verb[patient[role]])
    return LinkOccurrences(verb, role, filler, names), passive, has_object


def find_occurrences(
    sentences: Sentences, labels: Array, lexicon: Lexicon, scheme: Scheme, kind_of_links: str
) -> Occurrences:
    """Apply the rules. `labels` has each token's `Label`; `kind_of_links` is one of LINK_KINDS."""
    entry = sentences.word.codes
    trees = Trees(sentences.head, labels, entry, lexicon)
    for rule in scheme.rules:
        rule(trees)
    word, frequency, words, forms = _words(trees, entry, lexicon, _drop_function_words(trees))
    if kind_of_links == "syntax":
        links, passive, has_object = _syntactic_links(trees, entry, lexicon, scheme)
    else:
        links, passive, has_object = _semantic_links(trees, sentences)
    negated = trees.governs(where(trees.cues & NEGATION > 0))
    return Occurrences(
        *(sentences.starts, word, words, forms, frequency, trees.word_class),
        *(links, passive, negated, has_object),
    )
