"""Coordination: what a conjunct shares with the conjuncts before it."""

import numpy as np

from ..arrays import Array, join, run_starts, where
from .clauses import Clauses, make_passive
from .labels import Label
from .links import Links
from .tags import ACTIVE, FINITE, INFINITIVE, ING_FORM, PASSIVE, PAST_PARTICIPLE, PENN_TAG, VERB
from .trees import Trees


def flatten_coordinations(trees: Trees) -> Array:
    """Attach every conjunct to the first one, and return the conjuncts."""
    conjuncts = trees.labelled(Label.CONJ)
    chained = conjuncts[trees.is_labelled(trees.head[conjuncts], Label.CONJ)]
    while len(chained):  # each round halves the chains
        trees.head[chained] = trees.head[trees.head[chained]]
        chained = chained[trees.is_labelled(trees.head[chained], Label.CONJ)]
    return conjuncts


def spread_to_conjuncts(trees: Trees, links: Links, conjuncts: Array, clauses: Clauses) -> Links:
    """Give a conjunct the link of the first one, if it is of its kind: "cut bread and cheese"."""
    first = trees.head[conjuncts]
    nominal = ~trees.is_predicative(conjuncts)
    alike = nominal == ~trees.is_predicative(first)
    own_clause = nominal & clauses.has_subject[conjuncts] & ~clauses.has_subject[first]
    conjuncts = conjuncts[alike & ~own_clause]
    coordinated = links.select(trees.governs(conjuncts)[links.phrase])
    # The conjuncts of a relative pronoun's noun are outside the clause, so they get no link.
    coordinated = coordinated.select(trees.head[coordinated.phrase] == coordinated.head)
    which, link = join(trees.head[conjuncts], coordinated.phrase)
    conjuncts = conjuncts[which]
    own_preposition = trees.governs_label(Label.CASE)[conjuncts]
    phrase = np.where(own_preposition, conjuncts, coordinated.phrase[link])
    return Links(coordinated.head[link], coordinated.label[link], conjuncts, phrase)


def _share_auxiliaries(trees: Trees, clauses: Clauses, takers: Array, donors: Array) -> None:
    """Share voice ("was caught and jailed") and negation ("did not eat or drink")."""
    bare = ~clauses.has_auxiliary[takers] & (trees.word_class[takers] == VERB)
    takers, donors = takers[bare], donors[bare]
    known_form = PENN_TAG | FINITE | INFINITIVE | ING_FORM | ACTIVE
    may_be_participle = ~trees.has(takers, known_form) & ~clauses.has_object[takers]
    # Only an auxiliary can be shared: a passive ending belongs to its own verb.
    may_be_participle &= trees.governs_label(Label.AUX_PASS)[donors]
    participle = trees.has(takers, PAST_PARTICIPLE) & ~trees.has(takers, ACTIVE)
    make_passive(trees, clauses, takers[clauses.passive[donors] & (participle | may_be_participle)])
    after_copula = trees.governs_label(Label.COP)[donors]  # were large and built of stone
    make_passive(trees, clauses, takers[after_copula & participle & ~clauses.has_object[takers]])

    joiners = trees.labelled(Label.CC)
    joiners = joiners[trees.listed(joiners, "or")]
    joined_by_or = trees.governs(joiners)
    in_scope = (joined_by_or[takers] | joined_by_or[donors]) & ~trees.has(takers, FINITE)
    clauses.negated[takers[in_scope & clauses.negated[donors]]] = True


def share_between_clauses(trees: Trees, conjuncts: Array, clauses: Clauses) -> tuple[Array, Array]:
    """Return the conjuncts that lack a subject, and the conjunct whose subject each one takes.

    That is the nearest earlier conjunct with a subject, or else the first. Voice and negation
    are shared on the way.
    """
    firsts = where(trees.governs(conjuncts))
    members = np.concatenate([firsts, conjuncts])
    group = np.concatenate([firsts, trees.head[conjuncts]])
    order = np.argsort(group, kind="stable")
    members, opens_group = members[order], run_starts(group[order])

    def nearest_with(marks: Array) -> Array:
        """Return the last marked member up to each one, or else the first of its group."""
        places = np.where(marks | opens_group, np.arange(len(members)), 0)
        found: Array = members[np.maximum.accumulate(places)]
        return found

    has_subject, has_auxiliary = clauses.has_subject[members], clauses.has_auxiliary[members]
    donors, voices = nearest_with(has_subject), nearest_with(has_subject | has_auxiliary)
    # A noun or an adjective takes a verb's subject only if an auxiliary makes it a clause.
    takes = (trees.word_class[donors] != VERB) | (trees.word_class[members] == VERB) | has_auxiliary
    takes &= donors != members
    if not trees.language.penn_tags:  # a passive with an object is impersonal, as in Finnish
        takes &= ~(trees.has(members, PASSIVE) & clauses.has_object[members])
    _share_auxiliaries(trees, clauses, members[takes], voices[takes])
    return members[takes], donors[takes]
