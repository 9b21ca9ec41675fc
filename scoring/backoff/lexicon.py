"""The words that the model knows, with their vectors."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schema.words import split_word
from ..cache import Arrays
from ..vectors.pretrained import Pretrained
from .arrays import Array, Rows, on_grid, unit
from .counts import MOST_WORDS

FULL_WIDTH = 300
SLOT_VOCABULARY = 20_000
CLASSES = tuple(MOST_WORDS)


@dataclass
class Words:
    """Some words: their rows in the lexicon, -1 for those that it lacks, and their vectors."""

    rows: Array
    vectors: Array  # words x spaces x dimensions

    def __getitem__(self, which: Array | slice | list[int]) -> "Words":
        return Words(self.rows[which], self.vectors[which])

    @cached_property
    def flat(self) -> Array:
        return flat(self.vectors)

    def pick(self, values: Array, otherwise: float) -> Array:
        """From an array with an entry for each word of the lexicon."""
        return np.where(self.rows >= 0, values[self.rows], otherwise)


def flat(vectors: Array) -> Array:
    """The spaces side by side."""
    return vectors.reshape(*vectors.shape[:-2], vectors.shape[-2] * vectors.shape[-1])


class Lexicon:
    """Words come by part of speech, and then from the most linked down."""

    def __init__(self, arrays: Arrays, added: Arrays, pretrained: Pretrained | None) -> None:
        self.arrays, self.pretrained = arrays | added, pretrained
        self.words: pa.Array = arrays["words"]
        self.links: Array = arrays["links"]
        self.vectors: Array = self.arrays["vectors"]
        # Cosines in few dimensions are large by chance, and come from a corpus that says little.
        self.reliability = float(arrays["vectors"].shape[2] / FULL_WIDTH) ** 0.5
        widths = [arrays["vectors"].shape[2]] * 2 + [self.vectors.shape[2]] * bool(pretrained)
        self.space_reliability = np.sqrt(np.array(widths)[:, None] / FULL_WIDTH)

    @cached_property
    def company(self) -> Rows:
        return Rows.read(self.arrays, "company")

    @cached_property
    def company_shares(self) -> Array:
        totals: Array = self.arrays["company_totals"]
        return (totals / max(totals.sum(), 1)).astype(np.float32)

    def span(self, first: str, last: str | None = None) -> slice:
        """The rows of a part of speech, or of a run of them."""
        ends = [0, *self.arrays["class_ends"].tolist()]
        return slice(ends[CLASSES.index(first)], ends[CLASSES.index(last or first) + 1])

    def vocabulary(self, pos: str) -> slice:
        """The rows over which a slot's probabilities sum to 1."""
        rows = self.span(pos)
        return slice(rows.start, min(rows.stop, rows.start + SLOT_VOCABULARY))

    def take(self, rows: slice) -> Words:
        return Words(np.arange(rows.start, rows.stop), self.vectors[rows])

    def _from_pretrained(self, words: list[str]) -> dict[str, Array]:
        if self.pretrained is None or not words:
            return {}
        found, raw = self.pretrained.vectors_of(words)
        placed = unit((unit(raw) - self.arrays["centre"]) @ self.arrays["whitening"])
        vectors = {}
        for word, vector in zip(found, placed, strict=True):
            mapping = self.arrays["maps"][CLASSES.index(split_word(word)[1] or "n")]
            vectors[word] = np.vstack([unit((vector @ mapping).reshape(2, -1)), vector])
        return vectors

    def find(self, wanted: Collection[str]) -> tuple[dict[str, int], Words]:
        """Those of the words that have a vector, and the place of each among them."""
        among = pc.is_in(self.words, pa.array(list(wanted), pa.string()))
        rows = np.flatnonzero(among.to_numpy(zero_copy_only=False))
        names = self.words.take(rows).to_pylist()
        lacking = sorted(set(wanted).difference(names))
        extra = self._from_pretrained(lacking)
        if rare_names := [word for word in lacking if word.endswith("-p") and word not in extra]:
            some_name = unit(self.vectors[self.span("p")][-1000:].sum(axis=0))
            extra |= dict.fromkeys(rare_names, some_name)
        vectors = np.concatenate([self.vectors[rows], *(one[None] for one in extra.values())])
        places = {word: at for at, word in enumerate([*names, *extra])}
        return places, Words(np.append(rows, np.full(len(extra), -1)), on_grid(vectors))
