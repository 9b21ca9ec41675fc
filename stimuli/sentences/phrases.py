"""How a verb or a participant is written in a role column."""

from ..inflection import english_lemmas
from .clauses import Clause
from .english import IDIOMS, QUANTITY_NOUNS, is_only_noun, verb_tags
from .names import NAMES_LIKE_NOUNS
from .tree import Token, Tree


def noun_text(tree: Tree, noun: Token) -> str:
    """The noun with the nouns that it is compounded with: `police officer`, `hot dog`."""
    if _may_open_as_name(noun) or (noun.pos == "PROPN" and noun.text[0].isupper()):
        return noun.text
    first = noun.place
    while _is_compounded(tree[first - 1]):
        first -= 1
    if f"{tree[first - 1].lower} {noun.lemma}" in IDIOMS:
        first -= 1
    return " ".join(map(_as_written, tree.tokens[first : noun.place + 1]))


def _may_open_as_name(noun: Token) -> bool:
    """The parser takes many a name for a noun at the start of a sentence."""
    if noun.place != 0 or not noun.text.istitle():
        return False
    is_new_word = not (noun.lower.endswith("s") or english_lemmas(noun.lower, "n"))
    return (noun.pos == "NOUN" and is_new_word) or noun.text in NAMES_LIKE_NOUNS


def _is_compounded(token: Token) -> bool:
    if token.label == "amod":
        return token.pos == "NOUN" or is_only_noun(token.lower)
    return token.label == "compound" and (token.pos == "NOUN" or token.tag == "VBG")


def _as_written(token: Token) -> str:
    """A capital that only opens the sentence would pass for a name's."""
    return token.lower if token.place == 0 and token.text != "I" else token.text


def verb_text(tree: Tree, clause: Clause, preposition: str, last: int) -> str:
    """The verb with its particle, if that comes no later than `last`, and its preposition."""
    verb = clause.verb
    # Standing alone, `found` and `saw` could be verbs of their own.
    ambiguous = "VB" in verb_tags(verb.lower) and verb.lemma != verb.lower
    particles = [t.lower for t in tree.children(verb, "prt")[:1] if t.place <= last]
    if not clause.word.startswith(verb.lemma.lower()):
        return clause.word.removesuffix("-v")  # a particle that joins its verb: aufmachen
    words = [verb.lemma if ambiguous else verb.lower, *particles, preposition]
    return " ".join(dict.fromkeys(filter(None, words)))


def quantified_noun(tree: Tree, noun: Token) -> Token:
    """The coffee of "a cup of coffee". Any other noun is returned as it is."""
    following = tree[noun.place + 1]
    if following.lower == "of" and noun.lemma.lower() in QUANTITY_NOUNS:
        return tree.child(following, "pobj") or noun
    return noun
