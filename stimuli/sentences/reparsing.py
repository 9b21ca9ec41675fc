"""A second try at a sentence that was misparsed, with plain words standing in for its own.

"The hammer nails the carpenter" is hard for a parser, and "The man takes the man" is not. The two
have the same structure, so the parse of the one serves the other.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .english import DOUBLE_OBJECT_VERBS, TIME_NOUNS, can_be_noun, verb_tags
from .tagging import finite_tag, is_open_class, noun_tag, retag
from .tree import Token, Tree

MAX_GUESSES = 8
_VERB_TAGS = ("VB", "VBP", "VBZ", "VBD", "VBN", "VBG")
_STAND_IN_VERBS = {
    kind: dict(zip(_VERB_TAGS, forms.split(), strict=True))
    for kind, forms in {
        "plain": "eat eat eats ate eaten eating",
        "clause": "know know knows knew known knowing",
        "intransitive": "arrive arrive arrives arrived arrived arriving",
        "transfer": "give give gives gave given giving",
    }.items()
}
_STAND_INS = {"NN": "woman", "NNS": "women", "NNP": "John", "NNPS": "Americans", "JJ": "big"}
_OTHER_NOUNS = {"woman": "company", "women": "companies"}
_CLAUSE_OPENERS = ("which", "what", "who", "whom", "whose", "whether", "if", "how", "why", "that")


@dataclass(frozen=True)
class Attempt:
    """The tokens as they are believed to be tagged, and the words to parse in their place."""

    tokens: list[Token]
    words: tuple[str, ...]
    inserted: range = range(0)  # the places of words that the sentence does not have

    def tree(self, parsed: Tree) -> Tree:
        """The sentence's own words with the structure of the stand-ins' parse."""
        theirs = [token for token in parsed if token.place not in self.inserted]
        places = {token.place: place for place, token in enumerate(theirs)}
        tokens = []
        for own, other in zip(self.tokens, theirs, strict=True):
            head = next((a for a in parsed.ancestors(other) if a.place in places), None)
            if head is None and other.head != other.place:  # the inserted word became the root
                return Tree([replace(token) for token in self.tokens])
            token = replace(own, head=places[(head or other).place], label=other.label)
            if not is_open_class(own) and not own.is_noun:
                token.tag, token.pos, token.lemma = other.tag, other.pos, other.lemma
            elif own.pos == other.pos == "VERB" and {own.tag, other.tag} == {"VB", "VBP"}:
                token.tag = other.tag
            tokens.append(token)
        for token in tokens:
            if token.label == "relcl" and token.place == self.inserted.start and token.tag == "VBN":
                token.label = "acl"  # without the words put before it, the clause is a reduced one
        return Tree(tokens)


def first_attempts(tree: Tree) -> list[Attempt]:
    """Stand-ins for the words as they are tagged now: three choices of them."""
    plain = _plain_attempt(tree)
    pairs = zip(tree, plain.words, strict=True)
    own_verbs = tuple(token.text if token.is_verb else word for token, word in pairs)
    other_nouns = tuple(_OTHER_NOUNS.get(word, word) for word in plain.words)
    return [plain, Attempt(tree.tokens, own_verbs), Attempt(tree.tokens, other_nouns)]


def _plain_attempt(tree: Tree) -> Attempt:
    return Attempt(tree.tokens, tuple(_stand_in(tree, token) for token in tree))


def further_attempts(tree: Tree) -> list[Attempt]:
    """Guesses at what else was misread: one tag, or one place where a clause begins."""
    guesses = [*_clause_boundaries(tree), *_other_tags(tree)]
    return guesses[:MAX_GUESSES]


def _stand_in(tree: Tree, token: Token) -> str:
    if token.pos == "PROPN":
        return _STAND_INS.get(token.tag, token.text)
    if not is_open_class(token) or token.lemma.lower() in TIME_NOUNS:
        return token.text
    if token.pos == "VERB" and token.tag in _VERB_TAGS:
        return _stand_in_verb(tree, token)
    modifies = token.tag == "NN" and tree[token.place + 1].pos == "NOUN"
    modifies &= tree[token.place + 1].lemma not in TIME_NOUNS
    word = "big" if modifies else _STAND_INS.get(token.tag, token.text)
    return word.capitalize() if token.place == 0 else word


def _stand_in_verb(tree: Tree, verb: Token) -> str:
    following = tree.tokens[verb.place + 1 :]
    after = tree[verb.place + 1]
    if after.lower in _CLAUSE_OPENERS and tree[verb.place + 2].lower not in TIME_NOUNS:
        return _STAND_IN_VERBS["clause"][verb.tag]
    governs_verb = any(t.tag == "TO" for t in following) or after.tag == "VBG"
    if governs_verb or after.tag == "RP" or verb.lemma in ("get", "say", "think", "let"):
        return verb.text
    kind = "transfer" if verb.lemma in DOUBLE_OBJECT_VERBS and _two_nouns(following) else "plain"
    return _STAND_IN_VERBS[kind][verb.tag]


def _two_nouns(following: list[Token]) -> bool:
    """Whether a second noun phrase starts straight after the first, and no verb follows."""
    for place, token in enumerate(following[:-1]):
        if token.pos in ("ADP", "VERB", "AUX", "PUNCT"):
            break
        if token.is_nominal and following[place + 1].tag in ("DT", "PRP$", "CD"):
            return True
    return False


def _with_tag(tree: Tree, token: Token, tag: str) -> Attempt:
    copy = Tree([replace(each) for each in tree])
    retag(copy[token.place], tag)
    return _plain_attempt(copy)


def _with_words(attempt: Attempt, place: int, *words: str) -> Attempt:
    longer = (*attempt.words[:place], *words, *attempt.words[place:])
    return Attempt(attempt.tokens, longer, range(place, place + len(words)))


def _as_reduced_relative(tree: Tree, verb: Token) -> Attempt:
    """ "The horse [that was] raced past the barn fell": the main verb comes later."""
    copy = Tree([replace(each) for each in tree])
    retag(copy[verb.place], "VBN")
    return _with_words(_with_later_main_verb(copy, verb.place + 1), verb.place, "who", "was")


def _with_later_main_verb(tree: Tree, start: int) -> Attempt:
    """The first past form after `start` that follows a noun or a preposition is the main verb."""
    copy = Tree([replace(each) for each in tree])
    for verb in copy.tokens[start:]:
        before, after = copy[verb.place - 1], copy[verb.place + 1]
        if verb.tag in ("VBD", "VBN") and (before.is_nominal or before.tag in ("IN", "TO")):
            if verb.pos != "VERB" or after.lower == "by":
                break
            retag(verb, "VBD")
            words = list(_plain_attempt(copy).words)
            if after.pos in ("PUNCT", "ADP", "ADV"):
                words[verb.place] = _STAND_IN_VERBS["intransitive"]["VBD"]
            return Attempt(copy.tokens, tuple(words))
    return _plain_attempt(copy)


def _other_tags(tree: Tree) -> Iterator[Attempt]:
    for token in filter(is_open_class, tree):
        before, tag = tree[token.place - 1], finite_tag(token)
        follows_noun = before.is_nominal or before.tag in ("WDT", "RB")
        if token.tag == "VBD" and before.is_noun and tree[token.place + 1].pos == "ADP":
            yield _as_reduced_relative(tree, token)
        elif token.tag == "VBN" and (before.is_nominal or before.tag in ("IN", "TO")):
            yield _with_later_main_verb(tree, token.place)
        elif not token.is_verb and tag and (follows_noun or before.is_verb):
            if tag != "VBP" or before.tag != "NN" or _follows_auxiliary(tree, token):
                yield _with_tag(
                    tree, token, "VB" if _follows_auxiliary(tree, token) and tag == "VBP" else tag
                )
        elif token.is_verb and can_be_noun(token.lower) and "VBD" not in verb_tags(token.lower):
            yield _with_tag(tree, token, noun_tag(token))


def _follows_auxiliary(tree: Tree, token: Token) -> bool:
    return any(t.tag == "MD" or t.lemma == "do" for t in tree.tokens[: token.place])


def _clause_boundaries(tree: Tree) -> Iterator[Attempt]:
    """ "The banker [whom] the barber praised", and "While the man hunted [,] the deer ran"."""
    subordinate = tree[0].pos == "SCONJ" or tree[0].label == "mark"
    for token in tree.tokens[1:]:
        before = tree[token.place - 1]
        if token.tag not in ("DT", "PRP", "PRP$", "NNP") or token.lower == "that":
            continue
        options = []
        if subordinate and (before.pos == "VERB" or before.is_nominal):
            options.append(",")
        if before.pos == "NOUN":
            options.append("whom")
        for word in options:
            yield _with_words(
                _with_later_main_verb(tree, token.place) if word == "," else _plain_attempt(tree),
                token.place,
                word,
            )
