"""From the words that a user typed into a sheet of items to the words of the index."""

from collections.abc import Collection
from typing import NamedTuple

from ...schema.database import Database
from ...schema.words import split_word
from ...scoring.words import resolution
from ...scoring.words.cues import ENGLISH
from ...scoring.words.typed_words import read_typed


class Word(NamedTuple):
    """One word of an item, as it is shown, looked up and typed."""

    shown: str  # in the sheet and in prompts
    indexed: str  # what is counted and scored, as lemma-pos
    typed: str

    @staticmethod
    def of(lemma: str, pos: str) -> "Word":
        """A lemma that themafit chose itself."""
        return Word(lemma, f"{lemma}-{pos}", lemma)


def resolve_words(db: Database, texts: Collection[tuple[str, str]]) -> dict[tuple[str, str], Word]:
    """For each (text, part of speech)."""
    columns = {pos: (pos, [text for text, own in texts if own == pos]) for pos in ("n", "v")}
    found = resolution.resolve_words(db, columns)
    return {(text, pos): _word(text, found[pos][text]) for text, pos in texts}


def _word(text: str, found: resolution.Resolved) -> Word:
    lemma, pos = split_word(found.word)
    typed = read_typed(text, "v" if pos == "v" else "n", ENGLISH).core
    # `ice cream` is measured by its head, but `cream` would be another item.
    keep = (found.by_head or found.preposition) and (pos != "v" or typed.startswith(f"{lemma} "))
    return Word(typed if keep else lemma, found.word, typed)
