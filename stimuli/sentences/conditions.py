"""An item's conditions as evidence: sentences that differ only in content words parse alike."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from .english import can_be_adjective, can_be_noun, verb_lemma, verb_tags
from .tagging import is_open_class
from .tree import Token, Tree

MAX_DIFFERENCES = 3


def like_sentences(
    trees: Mapping[str, Tree], conditions: Iterable[Sequence[str]]
) -> dict[str, list[str]]:
    """For each sentence, the other conditions of its item that differ in a few words only."""
    alike = defaultdict(list)
    for sentences in conditions:
        for own, other in permutations(dict.fromkeys(sentences), 2):
            if _differ_little(trees[own], trees[other]):
                alike[own].append(other)
    return alike


def in_conflict(trees: Mapping[str, Tree], alike: Mapping[str, list[str]]) -> list[str]:
    """The sentences that have no faults, but a like sentence with another faultless parse."""

    def conflicts(tree: Tree, other: Tree) -> bool:
        if tree.faults or other.faults or _same_structure(tree, other):
            return False
        return _fits(tree, other) or _fits(other, tree)

    return [s for s, others in alike.items() if any(conflicts(trees[s], trees[o]) for o in others)]


def _differ_little(tree: Tree, other: Tree) -> bool:
    if len(tree.tokens) != len(other.tokens):
        return False
    differences = sum(a.lower != b.lower for a, b in zip(tree, other, strict=True))
    return differences <= MAX_DIFFERENCES and 2 * differences <= len(tree.tokens)


def _fits(tree: Tree, other: Tree) -> bool:
    """Whether `tree` could have the structure of `other`, with a few content words exchanged."""
    pairs = zip(tree, other, strict=True)
    return all(own.lower == theirs.lower or _can_replace(own, theirs) for own, theirs in pairs)


def _same_structure(tree: Tree, other: Tree) -> bool:
    """Whether the nouns and verbs of two like sentences have the same heads and labels."""
    pairs = zip(tree, other, strict=True)
    return all(
        (a.head, a.label) == (b.head, b.label)
        for a, b in pairs
        if (a.is_noun or a.is_verb) and not {a.label, b.label} <= {"compound", "amod", "nmod"}
    )


def borrow_structure(tree: Tree, others: Iterable[Tree]) -> Tree:
    """The sentence with the parse of a like sentence that has no faults, if there is one."""
    model = next((other for other in others if not other.faults and _fits(tree, other)), None)
    if model is None:
        return tree
    tokens = []
    for own, theirs in zip(tree, model, strict=True):
        lemma = theirs.lemma if own.lower == theirs.lower else own.lemma
        if theirs.pos == "VERB":
            lemma = verb_lemma(own.lower, theirs.tag)
        tokens.append(replace(theirs, start=own.start, text=own.text, lower=own.lower, lemma=lemma))
    return Tree(tokens)


def _can_replace(own: Token, theirs: Token) -> bool:
    if theirs.pos == "PROPN":
        return own.text[0].isupper()
    if not is_open_class(own):
        return False
    if theirs.pos == "VERB":
        return {"VBN": "VBD", "VBP": "VB"}.get(theirs.tag, theirs.tag) in verb_tags(own.lower)
    if theirs.pos == "ADJ":
        return can_be_adjective(own.lower)
    return theirs.pos == "NOUN" and (own.is_noun or can_be_noun(own.lower))
