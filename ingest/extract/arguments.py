"""From trees of any scheme, once in UD's shape, to the links that are counted.

These rules undo what grammar does to who-did-what: relative clauses, coordination, passives.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, follow, join, marked, run_starts, where
from .labels import Label
from .lexicon import (
    ADPOSITION,
    ADVERBIAL_NOUN,
    BY,
    ING_FORM,
    NOMINALS,
    OTHER_NOMINAL,
    PAST_PARTICIPLE,
    PENN_TAG,
    RELATIVE,
    VERB,
    WH_WORD,
    WORD_CLASSES,
)
from .trees import Trees

SUBJECTS = (Label.NSUBJ, Label.NSUBJ_PASS)
OBLIQUES = (Label.OBL, Label.NMOD, Label.OBL_AGENT)


@dataclass
class Links:
    """Links between tokens. `phrase` is the token whose prepositions name an oblique."""

    head: Array
    label: Array
    dependent: Array
    phrase: Array

    def select(self, which: Array) -> "Links":
        at = where(which)
        return Links(*(column.take(at) for column in vars(self).values()))

    def __add__(self, other: "Links") -> "Links":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Links(*map(np.concatenate, pairs))

    def is_labelled(self, *labels: Label) -> Array:
        mask: Array = np.logical_or.reduce([self.label == int(label) for label in labels])
        return mask


def _links(head: Array, label: Label, dependent: Array) -> Links:
    return Links(head, np.full(len(head), label, np.uint8), dependent, dependent)


@dataclass
class Clauses:
    """What holds of each token as the head of a clause."""

    passive: Array
    has_subject: Array
    has_object: Array
    has_auxiliary: Array


def _clauses(trees: Trees) -> Clauses:
    passive = trees.governs_label(Label.AUX_PASS, Label.NSUBJ_PASS, Label.OBL_AGENT)
    return Clauses(
        passive=passive & (trees.word_class == VERB),
        has_subject=trees.governs_label(*SUBJECTS, Label.CSUBJ, Label.EXPL),
        has_object=trees.governs_label(Label.OBJ),
        has_auxiliary=trees.governs_label(Label.AUX, Label.AUX_PASS, Label.COP),
    )


def flatten_coordinations(trees: Trees) -> Array:
    """Hang every conjunct on the first one, and return them."""
    conjuncts = trees.labelled(Label.CONJ)
    first = np.arange(trees.size)
    first[conjuncts] = trees.head[conjuncts]
    follow(first, conjuncts)
    trees.head[conjuncts] = first[conjuncts]
    return conjuncts


def _resolve_relative_pronouns(trees: Trees, links: Links) -> None:
    """The chef who cut: "who" stands for the chef."""
    at = where(trees.has(links.dependent, RELATIVE))
    at = at[trees.word_class[links.dependent[at]] >= WORD_CLASSES]
    at = at[links.dependent[at] < links.head[at]]  # not: people who say that
    clause = links.head[at]
    clause = np.where(trees.is_labelled(clause, Label.CONJ), trees.head[clause], clause)
    is_argument = trees.is_labelled(
        links.dependent[at], *SUBJECTS, Label.OBJ, Label.IOBJ, *OBLIQUES
    )
    # Some treebanks have only `acl`. In English ones, that is "the question who came".
    unsure = trees.is_labelled(clause, Label.ACL) & ~trees.has(clause, PENN_TAG)
    relative = (trees.is_labelled(clause, Label.ACL_RELCL) | unsure) & is_argument
    links.dependent[at[relative]] = trees.head[clause[relative]]


def _bare_relatives(trees: Trees, clauses: Clauses) -> Links:
    """The bread the chef cut: the noun is the missing object."""
    cued = where(trees.cues & (RELATIVE | WH_WORD) > 0)
    pronouns = cued[~trees.is_labelled(cued, Label.MARK, Label.DET)]
    owned = trees.head[pronouns[trees.is_labelled(pronouns, Label.NMOD_POSS, *OBLIQUES)]]
    owned = owned[trees.word_class[owned] != VERB]  # whose dog, many of whom
    obliques = trees.labelled(Label.OBL)
    stranded = obliques[trees.word_class[obliques] == ADPOSITION]  # the knife he cut with
    others = trees.labelled(Label.CCOMP, Label.XCOMP)
    complete = trees.governs(np.concatenate([pronouns, owned, stranded, others]))
    verbs = trees.labelled(Label.ACL_RELCL)
    verbs = verbs[(trees.word_class[verbs] == VERB) & clauses.has_subject[verbs]]
    verbs = verbs[~(complete[verbs] | clauses.has_object[verbs] | clauses.passive[verbs])]
    verbs = verbs[~trees.has(trees.head[verbs], ADVERBIAL_NOUN)]
    clauses.has_object[verbs] = True
    return _links(verbs, Label.OBJ, trees.head[verbs])


def _reduced_relatives(trees: Trees, clauses: Clauses) -> Links:
    """The bread cut by the chef, the chef cutting bread: the noun is the missing subject."""
    verbs = trees.labelled(Label.ACL, Label.ACL_RELCL)
    verbs = verbs[trees.has(verbs, PAST_PARTICIPLE | ING_FORM) | clauses.passive[verbs]]
    introduced = trees.governs_label(Label.MARK, Label.CASE)[verbs]
    verbs = verbs[~(introduced | clauses.has_subject[verbs] | clauses.has_auxiliary[verbs])]
    clauses.passive[verbs[trees.has(verbs, PAST_PARTICIPLE)]] = True
    clauses.has_subject[verbs] = True
    return _links(verbs, Label.NSUBJ, trees.head[verbs])


def _spread_to_conjuncts(trees: Trees, links: Links, conjuncts: Array, clauses: Clauses) -> Links:
    """Cut bread and cheese: a conjunct gets the links of the first one, if it is of its kind."""
    first = trees.head[conjuncts]
    nominal = ~trees.is_predicative(conjuncts)
    alike = nominal == ~trees.is_predicative(first)
    own_clause = nominal & clauses.has_subject[conjuncts] & ~clauses.has_subject[first]
    conjuncts = conjuncts[alike & ~own_clause]
    coordinated = links.select(trees.governs(conjuncts)[links.phrase])
    # A relative pronoun's conjuncts are its own; its antecedent's are not in the clause.
    coordinated = coordinated.select(trees.head[coordinated.phrase] == coordinated.head)
    which, link = join(trees.head[conjuncts], coordinated.phrase)
    conjuncts = conjuncts[which]
    own_preposition = trees.governs_label(Label.CASE)[conjuncts]
    phrase = np.where(own_preposition, conjuncts, coordinated.phrase[link])
    return Links(coordinated.head[link], coordinated.label[link], conjuncts, phrase)


def _share_subjects(trees: Trees, links: Links, conjuncts: Array, clauses: Clauses) -> Links:
    """The chef cut and ate: a verb without a subject takes that of the nearest conjunct before."""
    firsts = where(trees.governs(conjuncts) & clauses.has_subject)
    members = np.concatenate([firsts, conjuncts])
    group = np.concatenate([firsts, trees.head[conjuncts]])
    order = np.argsort(group, kind="stable")
    members, group = members[order], group[order]

    def latest(marks: Array) -> Array:
        places = np.where(marks[members] | run_starts(group), np.arange(len(members)), 0)
        found: Array = members[np.maximum.accumulate(places)]
        return found

    donors, voices = (
        latest(clauses.has_subject),
        latest(clauses.has_subject | clauses.has_auxiliary),
    )
    takes = (donors != members) & clauses.has_subject[donors]
    takers, donors, voices = members[takes], donors[takes], voices[takes]
    # Only like can share with like, unless an auxiliary or a verb makes it a clause.
    like = (trees.word_class[donors] != VERB) | (trees.word_class[takers] == VERB)
    like |= clauses.has_auxiliary[takers]
    takers, donors, voices = takers[like], donors[like], voices[like]

    # Was arrested and charged: the nearest auxiliary is shared too.
    untagged = ~trees.has(takers, PENN_TAG) & ~clauses.has_object[takers]
    participle = trees.has(takers, PAST_PARTICIPLE) | untagged
    shares_voice = clauses.passive[voices] & participle & ~clauses.has_auxiliary[takers]
    clauses.passive[takers[shares_voice & (trees.word_class[takers] == VERB)]] = True

    subjects = links.select(links.is_labelled(*SUBJECTS) & marked(trees.size, donors)[links.head])
    which, link = join(donors, subjects.head)
    return _links(takers[which], Label.NSUBJ, subjects.dependent[link])


def _fold_passives(trees: Trees, links: Links, clauses: Clauses, labels_agents: bool) -> None:
    """The bread was cut by the chef: as if the chef cut the bread."""
    at = clauses.passive.take(links.head)
    passive = links.select(at)
    label = passive.label.copy()
    subject = passive.is_labelled(*SUBJECTS)
    # He was given a book: the object's place is taken.
    label[subject] = np.where(clauses.has_object[passive.head[subject]], Label.IOBJ, Label.OBJ)
    agent = passive.is_labelled(Label.OBL_AGENT)
    if not labels_agents:
        markers = trees.labelled(Label.CASE)
        by = trees.governs(markers[trees.has(markers, BY)])
        agent |= passive.is_labelled(*OBLIQUES) & by[passive.phrase]
    label[agent] = Label.NSUBJ
    links.label[at] = label
    links.label[links.is_labelled(Label.NSUBJ_PASS)] = Label.NSUBJ


def find_links(trees: Trees, *, labels_agents: bool) -> tuple[Links, Clauses]:
    """The links between words of the index."""
    conjuncts = flatten_coordinations(trees)
    clauses = _clauses(trees)
    is_word = trees.word_class < WORD_CLASSES
    # Numbers and the like are no words, but they may be relative pronouns or have conjuncts.
    tokens = where(is_word | (trees.word_class == OTHER_NOMINAL) | (trees.cues & RELATIVE > 0))
    links = Links(trees.head[tokens], trees.label[tokens], tokens.copy(), tokens)
    _resolve_relative_pronouns(trees, links)
    spread = _spread_to_conjuncts(trees, links, conjuncts, clauses)
    implied = spread + _bare_relatives(trees, clauses) + _reduced_relatives(trees, clauses)
    subjects = links.select(links.is_labelled(*SUBJECTS)) + implied
    links += implied + _share_subjects(trees, subjects, conjuncts, clauses)
    links = links.select(is_word.take(links.head) & is_word.take(links.dependent))
    _fold_passives(trees, links, clauses, labels_agents)

    # Whether a phrase is `obl` or `nmod` follows from its head, in every scheme alike.
    at = where(links.is_labelled(*OBLIQUES))
    of_noun = trees.word_class[links.head[at]] < NOMINALS
    links.label[at] = np.where(of_noun, Label.NMOD, Label.OBL)
    return links, clauses
