"""How words and relations are spelled, in an index and on a screen."""

import re
import unicodedata
from urllib.parse import quote

PARTS_OF_SPEECH = ("n", "v", "j", "r", "p", "pro")
INVERSE = "-1"
# The relation from a verb's subject to its object.
VERB_LINK = "verb"
# The slot of an item that scores every participant of its event.
EVENT = "event"
# Between a relation and its filler, where a matrix has one name for both.
CONTEXT_SEPARATOR = "|"
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def normalise(text: str) -> str:
    """Return text as the index spells it: in lower case and NFC."""
    return unicodedata.normalize("NFC", text.lower())


def split_word(word: str) -> tuple[str, str | None]:
    """`sun-god-n` gives (`sun-god`, `n`); `sun-god` gives (`sun-god`, None)."""
    lemma, _, pos = word.rpartition("-")
    return (lemma, pos) if lemma and pos in PARTS_OF_SPEECH else (word, None)


def inverse(relation: str) -> str:
    """Return `obj-1` for `obj`, and `obj` for `obj-1`."""
    return relation.removesuffix(INVERSE) if relation.endswith(INVERSE) else relation + INVERSE


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def without_spaces(name: str) -> str:
    """Return `pick up-v` as `pick%20up-v`, for formats that split on white space."""
    return re.sub(r"[\s%]", lambda match: quote(match[0]), name)
