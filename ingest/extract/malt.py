"""Rules for MaltParser's English labels (ukWaC, WaCkypedia) and CoNLL-2009's, which extend them.

These hang everything on the first auxiliary, and their labels leave the word class to the tags.
"""

import numpy as np

from ..arrays import Array
from .labels import Label
from .tags import (
    ADJECTIVE,
    ADPOSITION,
    ADVERB,
    BE,
    GENITIVE,
    NOMINALS,
    OTHER_NOMINAL,
    PAST_PARTICIPLE,
    PAST_TENSE,
    RELATIVE,
    VERB,
)
from .trees import Trees


def demote_auxiliaries(trees: Trees) -> None:
    """Make the last verb of "has been cut" the head. "Be" before a participle is a passive."""
    verbs = trees.first_per_head(trees.labelled(Label.VERB_CHAIN))
    # After an auxiliary, a past tense is a participle that the tagger mistook.
    auxiliaries = trees.head[verbs]
    passive = trees.has(auxiliaries, BE) | trees.listed(auxiliaries, "get")
    passive &= trees.has(verbs, PAST_PARTICIPLE | PAST_TENSE)
    trees.promote(verbs, np.where(passive, Label.AUX_PASS, Label.AUX))
    trees.label[trees.labelled(Label.VERB_CHAIN)] = Label.CONJ


def demote_markers(trees: Trees) -> None:
    """Put the content word in the place of the "to", "that" or "and" that heads it."""
    heirs = trees.first_per_head(trees.labelled(Label.UNDER_MARKER))
    joins = trees.is_labelled(trees.head[heirs], Label.CONJ)
    trees.promote(heirs, np.where(joins, Label.CC, Label.MARK))
    trees.label[trees.labelled(Label.UNDER_MARKER)] = Label.DEP


def mark_prepositions(trees: Trees) -> None:
    """Label a modifier as a preposition if it has a prepositional object."""
    vague = trees.labelled(Label.MODIFIER, Label.ADVERBIAL, Label.COMPLEMENT, Label.DEP)
    trees.label[vague[trees.governs_label(Label.PREPOSITION_OBJECT)[vague]]] = Label.PREPOSITION
    adverbials = trees.labelled(Label.ADVERBIAL)
    trees.label[adverbials[trees.word_class[adverbials] == ADVERB]] = Label.ADVMOD


def _relabel(trees: Trees, tokens: Array, cases: list[tuple[Array, Label]], rest: Label) -> None:
    conditions, labels = zip(*cases, strict=True)
    trees.label[tokens] = np.select(list(conditions), [int(label) for label in labels], int(rest))


def name_by_word_class(trees: Trees) -> None:
    """Tell objects from clauses, adjectives from relative clauses, and so on."""
    kind, finite = trees.word_class, trees.governs_label(Label.NSUBJ)
    clause = finite | (kind == VERB) | trees.governs_label(Label.COP)
    nominal = (kind < NOMINALS) | (kind == OTHER_NOMINAL) | (trees.cues & RELATIVE > 0)

    at = trees.labelled(Label.COMPLEMENT)
    cases = [(finite[at], Label.CCOMP), (nominal[at] & ~clause[at], Label.OBJ)]
    _relabel(trees, at, cases, Label.XCOMP)
    objects = trees.labelled(Label.OBJ)
    first = trees.first_per_head(objects)
    has_second = trees.governs(np.setdiff1d(objects, first, assume_unique=True))
    trees.label[first[has_second[trees.head[first]]]] = Label.IOBJ  # gave the dog a bone

    at = trees.labelled(Label.ADVERBIAL)
    cases = [(clause[at], Label.ADVCL), (nominal[at] | (kind[at] == ADPOSITION), Label.OBL)]
    _relabel(trees, at, cases, Label.ADVMOD)

    at = trees.labelled(Label.MODIFIER)
    genitive = trees.has(at, GENITIVE)
    cases = [
        (genitive | trees.governs(at[genitive & ~nominal[at]])[at], Label.NMOD_POSS),
        (finite[at], Label.ACL_RELCL),
        (clause[at] & (at > trees.head[at]), Label.ACL),
        ((kind[at] == ADJECTIVE) | (kind[at] == VERB), Label.AMOD),
        (kind[at] == ADVERB, Label.ADVMOD),
        (nominal[at] & (at < trees.head[at]), Label.COMPOUND),
        (nominal[at], Label.APPOS),
    ]
    _relabel(trees, at, cases, Label.DEP)

    subjects = trees.labelled(Label.NSUBJ)
    trees.label[subjects[kind[subjects] == VERB]] = Label.CSUBJ
