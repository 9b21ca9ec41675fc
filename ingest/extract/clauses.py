"""What holds of each token as the head of a clause: its voice, polarity and arguments."""

from dataclasses import dataclass

from ..arrays import Array, marked
from .labels import Label
from .tags import FINITE, NEGATION, PASSIVE, PAST_PARTICIPLE, VERB
from .trees import Trees

SUBJECTS = (Label.NSUBJ, Label.NSUBJ_PASS)


@dataclass
class Clauses:
    """Each array has one truth value per token. The rules update them as they add links."""

    passive: Array
    negated: Array
    has_subject: Array
    has_object: Array
    has_auxiliary: Array
    has_marker: Array  # such as "to" or "because"
    has_particle: Array
    has_complement: Array  # a ccomp or an xcomp


def _negated(trees: Trees, verbs: Array) -> Array:
    negations = trees.labelled(Label.ADVMOD, Label.AUX, Label.AUX_PASS, Label.COP)
    negations = negations[
        trees.has(negations, NEGATION) | trees.listed(negations, "negative_adverbs")
    ]
    same_clause = trees.head[negations + 1] == trees.head[negations]
    not_only = trees.listed(negations + 1, "only") & same_clause
    negated = trees.governs(negations[~not_only])
    negated[verbs[trees.has(verbs, NEGATION)]] = True
    return negated


def _bare_passives(trees: Trees, clauses: Clauses, verbs: Array) -> Array:
    """Return the past participles that are passive although they have no auxiliary."""
    verbs = verbs[trees.has(verbs, PAST_PARTICIPLE) & ~trees.has(verbs, FINITE)]
    verbs = verbs[~(clauses.has_auxiliary[verbs] | clauses.has_object[verbs])]
    markers = trees.labelled(Label.MARK)
    absolute = trees.governs(markers[trees.listed(markers, "absolute_markers")])[verbs]
    small_clause = trees.is_labelled(verbs, Label.CCOMP) & trees.listed(
        trees.head[verbs], "small_clause_verbs"
    )
    # "She had her hair cut", in either analysis, and "This done, he left". Elsewhere a bare
    # participle with a subject is mostly a past tense that the tagger mistook.
    unmarked = small_clause | trees.is_labelled(verbs, Label.XCOMP, Label.ADVCL)
    found: Array = verbs[absolute | (unmarked & ~clauses.has_marker[verbs])]
    return found


def make_passive(trees: Trees, clauses: Clauses, verbs: Array) -> None:
    """Mark verbs as passive, except those that have no passive: "he is gone"."""
    intransitive = trees.listed(verbs, "intransitive_verbs") & ~clauses.has_particle[verbs]
    clauses.passive[verbs[(trees.word_class[verbs] == VERB) & ~intransitive]] = True


def describe_clauses(trees: Trees, verbs: Array) -> Clauses:
    """Read each clause's voice, polarity and arguments off its labels and features."""
    clauses = Clauses(
        passive=marked(trees.size, verbs[:0]),
        negated=_negated(trees, verbs),
        has_subject=trees.governs_label(*SUBJECTS, Label.CSUBJ, Label.EXPL),
        has_object=trees.governs_label(Label.OBJ),
        has_auxiliary=trees.governs_label(Label.AUX, Label.AUX_PASS, Label.COP),
        has_marker=trees.governs_label(Label.MARK),
        has_particle=trees.governs_label(Label.COMPOUND_PRT),
        has_complement=trees.governs_label(Label.CCOMP, Label.XCOMP),
    )
    signs = trees.labelled(Label.AUX_PASS, Label.NSUBJ_PASS, Label.OBL_AGENT, Label.EXPL_PASS)
    make_passive(trees, clauses, trees.head[signs])
    if "passive_auxiliaries" in trees.language.lemmas:
        auxiliaries = trees.labelled(Label.AUX)
        auxiliaries = auxiliaries[trees.listed(auxiliaries, "passive_auxiliaries")]
        make_passive(trees, clauses, trees.head[auxiliaries])
    # A passive form with both a subject and an object is a deponent, which is active in meaning.
    inflected = verbs[trees.has(verbs, PASSIVE)]
    transitive = clauses.has_subject[inflected] & clauses.has_object[inflected]
    make_passive(trees, clauses, inflected[~transitive])
    make_passive(trees, clauses, _bare_passives(trees, clauses, verbs))
    return clauses
