"""How words and relations are spelled in an index."""

import unicodedata

PARTS_OF_SPEECH = ("n", "v", "j", "r", "p", "pro")
INVERSE = "-1"
# The relation from a verb's subject to its object.
VERB_LINK = "verb"


def normalise(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower())


def split_word(word: str) -> tuple[str, str | None]:
    """`sun-god-n` gives (`sun-god`, `n`); `sun-god` gives (`sun-god`, None)."""
    lemma, _, pos = word.rpartition("-")
    return (lemma, pos) if lemma and pos in PARTS_OF_SPEECH else (word, None)


def inverse(relation: str) -> str:
    return relation.removesuffix(INVERSE) if relation.endswith(INVERSE) else relation + INVERSE
