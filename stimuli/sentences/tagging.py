"""Correct the tags that English word order rules out.

A tagger trained on ordinary text lets meaning overrule grammar: in "which guard the prisoner had
attacked" it takes "guard" for a verb. These rules look only at the neighbouring words and at what
the dictionary allows.
"""

from .english import (
    FUNCTION_WORDS,
    NAMED_DAYS,
    TIME_NOUNS,
    can_be_adjective,
    can_be_adverb,
    can_be_noun,
    is_only_noun,
    verb_lemma,
    verb_tags,
)
from .tree import Token, Tree

FINITE_TAGS = ("VBD", "VBZ", "VBP", "MD")
_ARTICLES = {"the", "a", "an", "every", "another", "my", "your", "its", "our", "their", "whose"}
_PHRASE_OPENERS = _ARTICLES | {"his", "her", "him", "them", "me", "us", "which", "what", "some"}
_BE = {"be", "am", "is", "are", "was", "were", "been", "being", "get", "gets", "got"}
_HAVE = {"have", "has", "had", "having", "'ve"}
_DO = {"do", "does", "did"}


def retag(token: Token, tag: str) -> None:
    """Give a token a noun's, a verb's or an adjective's tag."""
    token.tag, token.features = tag, ""
    token.pos = {"N": "NOUN", "V": "VERB", "J": "ADJ"}[tag[0]]
    if token.is_verb:
        token.lemma = verb_lemma(token.lower, tag)
    elif tag != "NNS":
        token.lemma = token.lower


def noun_tag(token: Token) -> str:
    """The tag that the token has as a common noun."""
    return "NNS" if token.lower.endswith("s") and not token.lower.endswith("ss") else "NN"


def finite_tag(token: Token) -> str | None:
    """The tag that the token has as a finite verb, if it can be one."""
    tags = verb_tags(token.lower)
    return next((tag for tag in ("VBD", "VBZ") if tag in tags), "VBP" if "VB" in tags else None)


def is_open_class(token: Token) -> bool:
    """Whether the token is a word whose tag may be in doubt: no function word, and no name."""
    is_name = token.place > 0 and token.text[:1].isupper()
    return token.text[:1].isalpha() and not (is_name or token.lower in FUNCTION_WORDS)


def correct_tags(tree: Tree) -> bool:
    """Apply the rules from left to right. Returns whether any tag changed."""
    changed = False
    for token in tree:
        if not is_open_class(token):
            continue
        tag = _in_noun_phrase(tree, token) or _after_auxiliary(tree, token)
        tag = tag or _after_subject(tree, token)
        tag = tag or _as_common_noun(tree, token)
        if token.pos == "AUX" and token.tag[0] == "V" and token.lemma not in ("get", "need"):
            tag, token.tag = token.tag, ""  # the real auxiliaries are all function words
        if tag and tag != token.tag:
            retag(token, tag)
            changed = True
    return _supply_finite_verb(tree) or _supply_verb_of_question(tree) or changed


def breaks_tagging_rules(tree: Tree) -> bool:
    """Whether a verb stands where only a noun can, straight after a determiner."""
    return any(t.tag in FINITE_TAGS and _is_determiner(tree, tree[t.place - 1]) for t in tree)


def _before(tree: Tree, token: Token) -> Token:
    """The nearest earlier token that is no adverb."""
    place = token.place - 1
    while tree[place].tag == "RB":
        place -= 1
    return tree[place]


def _is_determiner(tree: Tree, token: Token) -> bool:
    if token.lower in ("which", "what"):  # not "the letter which arrived"
        before, after = tree[token.place - 1], tree[token.place + 2]
        opens_clause = after.lower in _PHRASE_OPENERS or after.is_verb or after.is_nominal
        asks = (
            before.is_verb
            or token.place == 0
            or (token.label == "det" and tree[token.head].is_noun)
        )
        return asks and opens_clause and (token.lower == "which" or token.label == "det")
    return token.lower in _ARTICLES or token.lower == "his" or token.tag == "POS"


def _in_noun_phrase(tree: Tree, token: Token) -> str | None:
    """A determiner is followed by adjectives and then a noun."""
    place = token.place - 1
    while tree[place].tag in ("JJ", "JJR", "JJS"):
        place -= 1
    if token.is_noun or token.tag == "CD" or not _is_determiner(tree, tree[place]):
        return None
    after = tree[token.place + 1]
    goes_on = after.is_noun or after.tag in ("JJ", "JJR", "JJS", "CD", "CC", ",", "HYPH", "VBG")
    if token.tag in ("VB", "VBP", "VBZ", "MD", "IN", "UH", "FW"):
        return noun_tag(token) if can_be_noun(token.lower) or place == token.place - 1 else None
    if token.tag == "RB" and can_be_adverb(token.lower):
        return None
    if goes_on and after.lower not in TIME_NOUNS:
        return "JJ" if token.tag == "VBD" else None
    if (goes_on and after.lower not in NAMED_DAYS) or token.tag == "JJS":
        return None
    # In "the old battered car", the noun is still to come.
    noun_follows = tree[token.place + 2].is_noun and not can_be_noun(token.lower)
    may_be_noun = is_open_class(after) and can_be_noun(after.lower) and after.tag != "VBD"
    if token.pos == "ADJ" and is_open_class(after) and (noun_follows or may_be_noun):
        ends_phrase = tree[token.place + 2].lower in _PHRASE_OPENERS and can_be_noun(token.lower)
        return noun_tag(token) if ends_phrase and after.tag in ("VBZ", "VBN") else None
    return noun_tag(token)


def _after_auxiliary(tree: Tree, token: Token) -> str | None:
    """An auxiliary is followed by the form of the verb that it asks for."""
    before, after, tags = _before(tree, token), tree[token.place + 1], verb_tags(token.lower)
    has_object = after.lower in _PHRASE_OPENERS
    if before.lower in _HAVE and "VBD" in tags and not token.is_verb and not after.is_noun:
        return "VBN" if has_object or not can_be_noun(token.lower) or after.pos != "NOUN" else None
    modifies = after.pos == "NOUN" and token.pos == "ADJ"
    if before.lower in _BE and tags & {"VBG", "VBD"} and not (token.is_verb or modifies):
        return "VBG" if "VBG" in tags else "VBN"
    negated_do = before.lower in _DO and tree[before.place + 1].lower in ("not", "n't")
    if (before.tag == "MD" or negated_do) and "VB" in tags and not token.is_verb:
        is_question = not any(earlier.is_nominal for earlier in tree.tokens[: before.place])
        return None if is_question or token.tag == "RB" else "VB"
    if before.lower == "to" and has_object and "VB" in tags and token.is_noun:
        return None if tree[token.place + 2].lower in TIME_NOUNS else "VB"
    return None


def _after_subject(tree: Tree, token: Token) -> str | None:
    """A past form between a noun and a new phrase is a verb, and so is one that is no noun."""
    before, after = _before(tree, token), tree[token.place + 1]
    if token.is_verb or not before.is_nominal:
        return None
    if before.lower in ("i", "he", "she", "we", "they", "who") and token.tag != "RB":
        inverted = tree[before.place - 1].pos == "AUX"
        return None if inverted else finite_tag(token)
    if "VBD" not in verb_tags(token.lower):
        return None
    if any(earlier.is_verb for earlier in tree.tokens[: token.place]):
        is_only_verb = not (can_be_noun(token.lower) or can_be_adjective(token.lower))
        return "VBD" if is_only_verb and not after.is_noun else None
    return "VBD" if after.lower in _PHRASE_OPENERS or not can_be_noun(token.lower) else None


def _as_common_noun(tree: Tree, token: Token) -> str | None:
    """A name has a capital, and an adjective is in the dictionary as one."""
    if token.pos == "PROPN" and token.text.islower():
        return noun_tag(token) if can_be_noun(token.lower) else None
    modifies = tree[token.place + 1].is_noun and token.place > 0
    if token.tag == "JJ" and is_only_noun(token.lower) and not modifies:
        return noun_tag(token) if token.label != "acomp" else None
    return None


def _ends_subject(tree: Tree, token: Token) -> bool:
    """Whether a verb could follow: the token is a noun, or the "general" of "the general"."""
    after_determiner = _is_determiner(tree, tree[token.place - 1])
    return token.is_nominal or (
        token.pos == "ADJ" and after_determiner and can_be_noun(token.lower)
    )


def _supply_finite_verb(tree: Tree) -> bool:
    """A sentence without a finite verb has one among the words that follow a noun."""
    if any(token.tag in FINITE_TAGS for token in tree) or any(
        t.tag == "VB" and not tree[t.place - 1].is_nominal and t.label == "ROOT" for t in tree
    ):
        return False

    def likelihood(token: Token) -> tuple[bool, ...]:
        tag, plural = finite_tag(token), _before(tree, token).tag in ("NNS", "NNPS")
        agrees = tag == "VBD" or (tag == "VBP") == plural
        has_object = tree[token.place + 1].lower in _PHRASE_OPENERS
        return agrees, has_object, token.is_verb, tag == "VBD"

    candidates = [
        token
        for token in tree
        if is_open_class(token)
        and finite_tag(token)
        and _ends_subject(tree, _before(tree, token))
        and not (token.tag == "VBN" and tree[token.place + 1].lower == "by")
    ]
    if not candidates:
        return False
    verb = max(candidates, key=likelihood)
    if not likelihood(verb)[0] and not likelihood(verb)[1]:
        return False
    _make_main_verb(tree, verb, finite_tag(verb) or "VBD")
    return True


def _make_main_verb(tree: Tree, verb: Token, tag: str) -> None:
    retag(verb, tag)
    if not (subject := _before(tree, verb)).is_nominal:
        retag(subject, noun_tag(subject))


def _supply_verb_of_question(tree: Tree) -> bool:
    """In "Which nail is the carpenter hammering?", a main verb follows the subject."""
    if tree.tokens[-1].text != "?" or any(t.pos == "VERB" and t.lower not in _DO for t in tree):
        return False
    auxiliary = next((t for t in tree if t.tag == "MD" or t.lower in _DO | _BE | _HAVE), None)
    if auxiliary is None:
        return False
    form = "VBG" if auxiliary.lower in _BE else "VBD" if auxiliary.lower in _HAVE else "VB"
    for token in tree.tokens[auxiliary.place + 2 :]:
        if form in verb_tags(token.lower) and _ends_subject(tree, _before(tree, token)):
            _make_main_verb(tree, token, "VBN" if form == "VBD" else form)
            return True
    return False
