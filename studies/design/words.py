"""From the words that a user typed into a sheet of items to the words of the index."""

from collections.abc import Collection
from typing import NamedTuple

from ...schema.database import Database
from ...schema.words import normalise, split_word
from ...scoring.words.resolution import Resolved, resolve_all
from ...scoring.words.typed_words import ARTICLES


class Word(NamedTuple):
    shown: str  # in the sheet and in prompts
    indexed: str  # what is counted and scored, as lemma-pos
    typed: str

    @staticmethod
    def of(lemma: str, pos: str) -> "Word":
        return Word(lemma, f"{lemma}-{pos}", lemma)


def resolve_words(db: Database, texts: Collection[tuple[str, str]]) -> dict[tuple[str, str], Word]:
    """For each (text, part of speech)."""
    return {key: _word(key[0], found) for key, found in resolve_all(db, texts).items()}


def _word(text: str, found: Resolved) -> Word:
    typed = ARTICLES["n"].sub("", " ".join(split_word(normalise(text))[0].split()))
    lemma, pos = split_word(found.word)
    # `ice cream` is measured by its head, but `cream` would be another item.
    keep = found.by_head and (pos != "v" or typed.startswith(f"{lemma} "))
    return Word(typed if keep else lemma, found.word, typed)
