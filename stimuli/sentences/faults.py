"""Signs that a parse of an English sentence is wrong: shapes that no grammatical sentence has."""

from collections.abc import Iterator

from .english import MANNER_NOUNS, TIME_NOUNS
from .tagging import FINITE_TAGS
from .tree import AUXILIARIES, SUBJECTS, Token, Tree

_NOUN_LABELS = ("nsubj", "nsubjpass", "dobj", "pobj", "compound", "appos", "npadvmod", "poss")
_VERB_LABELS = ("ROOT", "relcl", "acl", "ccomp", "advcl", "xcomp", "csubj", "parataxis")
_PAUSES = (",", ":", "``", "''", "-LRB-", "HYPH")


def find_faults(tree: Tree) -> list[tuple[int, str]]:
    """The place of each token that is misparsed, with the cause in a user's words."""
    faults = []
    for token in tree:
        causes = _verb_faults(tree, token) if token.is_verb else _other_faults(tree, token)
        faults += [(token.place, cause) for cause in causes]
    return faults


def is_finite(tree: Tree, verb: Token) -> bool:
    """Whether the verb, or one of its auxiliaries, has a tense."""
    return any(token.tag in FINITE_TAGS for token in (verb, *tree.children(verb, *AUXILIARIES)))


def _pause_between(tree: Tree, first: int, last: int) -> bool:
    return any(token.tag in _PAUSES for token in tree.tokens[first:last])


def _other_faults(tree: Tree, token: Token) -> Iterator[str]:
    head, label = tree[token.head], token.label
    if label == "relcl":
        yield f"{token.text!r} has no clear role"
    elif label == "ROOT":
        if not (tree.is_cut_off and tree.child(token, "relcl", "acl")):
            yield "no main verb was found"
    elif token.is_noun:
        has_place = label not in (*_VERB_LABELS, "dep", "advmod", "acomp", "prep", "intj", "punct")
        if label in ("npadvmod", "appos") and token.lemma.lower() not in TIME_NOUNS | MANNER_NOUNS:
            start = min(t.place for t in (token, *tree.children(token)))
            has_place = tree[start - 1].tag in _PAUSES or not (head.is_verb or head.is_noun)
            has_place |= label == "appos" and token.pos == "PROPN" and start == token.place
        if label in ("nsubj", "nsubjpass", "dobj"):
            has_place = head.is_verb or (label == "nsubj" and head.pos == "ADJ")
        if label == "attr":
            has_place = head.lemma in ("be", "become", "remain", "seem")
        if label in ("compound", "nmod", "amod"):
            has_place = not (head.is_verb or tree.child(token, "det"))
        if not has_place or len(tree.children(token, "det")) > 1:
            yield f"{token.text!r} has no clear role"
    elif (label == "det" and (head.is_verb or head.place < token.place)) or (
        token.lower in ("the", "a", "an") and label not in ("det", "quantmod", "advmod")
    ):
        yield f"{token.text!r} has no noun"


def _verb_faults(tree: Tree, verb: Token) -> Iterator[str]:
    if verb.label in (*AUXILIARIES, "amod"):
        if verb.label != "amod" and verb.pos == "VERB" and verb.lemma not in ("get", "have", "do"):
            yield f"{verb.text!r} was taken for an auxiliary"
        return
    finite, head = is_finite(tree, verb), tree[verb.head]
    subjects = [token for token in tree.children(verb, *SUBJECTS) if token.label != "expl"]
    has_subject = bool(tree.child(verb, *SUBJECTS))
    if verb.label in ("dep", "acomp", "prep") and finite:
        yield f"{verb.text!r} has no clear place in the sentence"
    elif verb.label in _NOUN_LABELS and verb.tag != "VBG":
        yield f"{verb.text!r} was taken for a noun"
    elif finite and not has_subject and not (verb.label == "conj" and head.is_verb):
        yield f"{verb.text!r} has no subject"
    elif verb.label == "ROOT" and not finite and (has_subject or verb.tag != "VB"):
        yield "no main verb was found"
    if (
        verb.label == "ROOT"
        and not tree.is_cut_off
        and tree[0].label == "mark"
        and tree[0].head == verb.place
    ):
        yield "no main clause was found"
    if (
        verb.lemma == "do"
        and verb.label == "ROOT"
        and verb.place < 4
        and tree.tokens[-1].text == "?"
    ):
        yield "no main verb was found"
    if len(subjects) > 1:
        yield f"{verb.text!r} has two subjects"
    if len(tree.children(verb, "dobj")) > 1:
        yield f"{verb.text!r} has two objects"
    if verb.label in ("ccomp", "advcl", "csubj") and verb.place < head.place and finite:
        introduced = any(t.label == "mark" or t.tag[0] == "W" for t in tree.children(verb))
        if not introduced and not _pause_between(tree, verb.place, head.place):
            yield f"the clauses of {verb.text!r} and {head.text!r} run together"
    between = tree.tokens[head.place : verb.place]
    if verb.label == "conj" and not any(token.tag in ("CC", *_PAUSES) for token in between):
        yield f"the clauses of {head.text!r} and {verb.text!r} run together"
    if verb.label == "advcl" and verb.tag == "VBN" and tree[verb.place - 1].is_noun and not finite:
        yield f"{verb.text!r} has no clear place in the sentence"
    if verb.pos == "VERB" and verb.label == "relcl" and finite and not _has_gap(tree, verb):
        yield f"{head.text!r} has no clear role with {verb.text!r}"


def _has_gap(tree: Tree, verb: Token) -> bool:
    """Whether a relative clause has a place for the noun that it modifies."""
    if tree[verb.head].lemma in TIME_NOUNS | {"way", "reason", "place"}:
        return True
    inside = [token for token in tree if verb in tree.ancestors(token)]
    if any(token.tag[0] == "W" and token.label not in ("mark", "dep") for token in inside):
        return True
    stranded = any(token.label == "prep" and not tree.children(token) for token in inside)
    return stranded or not tree.child(verb, "dobj", "nsubjpass")
