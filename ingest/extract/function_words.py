"""Rules that put content words at the head of their phrases, as Universal Dependencies does."""

import numpy as np

from ..arrays import Array
from .labels import Label
from .tags import ADPOSITION, ADVERB, BE, ING_FORM, PAST_PARTICIPLE, PAST_TENSE, VERB
from .trees import Trees


def demote_prepositions(trees: Trees) -> None:
    """Make the noun the head of its preposition: in "cut with a knife", "knife" heads "with"."""
    objects = trees.labelled(Label.PREPOSITION_OBJECT)
    has_object = trees.governs(objects)
    clauses = trees.labelled(Label.PREPOSITION_CLAUSE)
    second_half = (trees.word_class[clauses] == ADPOSITION) & has_object[trees.head[clauses]]
    trees.label[clauses[second_half]] = Label.FIXED  # because of

    inner = trees.labelled(Label.PREPOSITION)
    outer = trees.head[inner]
    nested = trees.is_labelled(outer, Label.PREPOSITION) | (trees.word_class[outer] == ADPOSITION)
    inner, outer = inner[nested], outer[nested]
    beside = has_object[outer]
    moved = beside & ~trees.is_labelled(outer, Label.ROOT)
    trees.head[inner[moved]] = trees.head[outer[moved]]  # from dawn to dusk

    heirs = trees.first_per_head(objects, clauses[~second_half], inner[~beside])  # out of
    is_clause = trees.word_class[heirs] == VERB
    trees.promote(heirs, np.where(is_clause, Label.MARK, Label.CASE))


def _copular(trees: Trees, tokens: Array) -> Array:
    """Return the tokens that depend on a form of "be"."""
    kept: Array = tokens[trees.has(trees.head[tokens], BE)]
    return kept


def _lacking_predicate(trees: Trees, tokens: Array) -> Array:
    """Return the tokens whose "be" has neither "there" nor a clause."""
    complete = trees.governs_label(Label.EXPL, Label.CCOMP, Label.XCOMP)
    kept: Array = tokens[~complete[trees.head[tokens]]]
    return kept


def _promote_predicates(trees: Trees, predicates: Array) -> None:
    """In "the door is locked" and "the task is to cut", the subject of "be" is no agent."""
    verb = trees.word_class[predicates] == VERB
    introduced = trees.governs_label(Label.NSUBJ, Label.NSUBJ_PASS, Label.AUX, Label.MARK)
    bare = verb & ~introduced[predicates]
    passive = bare & trees.has(predicates, PAST_PARTICIPLE | PAST_TENSE)
    clauses = predicates[verb & ~passive & ~(bare & trees.has(predicates, ING_FORM))]
    subjects = trees.labelled(Label.NSUBJ)
    trees.label[subjects[trees.governs(clauses)[trees.head[subjects]]]] = Label.NSUBJ_OUTER
    trees.promote(predicates, np.where(passive, Label.AUX_PASS, Label.COP))


def demote_copulas(trees: Trees) -> None:
    """Make "doctor" the head of "the woman is a doctor". "There is" keeps its verb as head."""
    introducers = trees.labelled(Label.EXPL, Label.NSUBJ)
    introducers = _copular(trees, introducers[trees.listed(introducers, "there")])
    trees.label[introducers] = Label.EXPL
    existential = trees.governs(introducers)
    predicates = _copular(trees, trees.labelled(Label.PREDICATE))
    exists = existential[trees.head[predicates]]
    trees.label[predicates[exists & ~trees.governs_label(Label.CASE)[predicates]]] = Label.NSUBJ

    places = _copular(trees, trees.labelled(Label.PREPOSITION))  # is in the kitchen
    places = _lacking_predicate(trees, np.append(places[places > trees.head[places]], places))
    _promote_predicates(trees, trees.first_per_head(predicates[~exists], places))


def demote_copulas_before_adverbs(trees: Trees) -> None:
    """If "be" has no other predicate, promote its adverb: "she is here"."""
    adverbs = _copular(trees, trees.labelled(Label.ADVMOD))
    adverbs = adverbs[(trees.word_class[adverbs] == ADVERB) & (adverbs > trees.head[adverbs])]
    trees.promote(trees.first_per_head(_lacking_predicate(trees, adverbs)), Label.COP)


def replace_interim_labels(trees: Trees) -> None:
    """Give each token that still has an interim label the UD label that its phrase calls for."""
    has_case = trees.governs_label(Label.CASE)
    phrases = trees.labelled(Label.PREPOSITION, Label.PREPOSITION_OBJECT, Label.PREPOSITION_CLAUSE)
    of_noun = ~trees.is_predicative(trees.head[phrases])
    clause = np.where(of_noun, Label.ACL, Label.ADVCL)
    trees.label[phrases] = np.where(trees.word_class[phrases] == VERB, clause, Label.OBL)
    datives = trees.labelled(Label.DATIVE)
    trees.label[datives] = np.where(has_case[datives], Label.OBL, Label.IOBJ)
    predicates = trees.labelled(Label.PREDICATE)
    trees.label[predicates] = np.where(has_case[predicates], Label.OBL, Label.XCOMP)
