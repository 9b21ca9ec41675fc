"""Small operations on arrays, which both building and scoring need."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cache import Arrays

Array = NDArray[Any]
SMALL_PRODUCT = 50_000


def unit(vectors: Array) -> Array:
    """Scale along the last axis to length 1. A vector that is all but zero stays so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Array = vectors / np.maximum(lengths, 1e-6)
    return scaled


def on_grid(vectors: Array) -> Array:
    """Round to multiples of 2^-11, so that dot products of vectors shorter than 2 are exact.

    The order of the terms no longer matters, so a score is the same in any batch of items.
    """
    rounded: Array = np.multiply(vectors, 2048, dtype=np.float32)
    np.rint(rounded, out=rounded)
    rounded /= 2048
    return rounded


def dots(some: Array, others: Array) -> Array:
    """some @ others.T. Small products avoid BLAS's threads, which stall on a busy machine."""
    if len(some) * len(others) > SMALL_PRODUCT:
        products: Array = some @ others.T
    else:
        products = np.vecdot(some[None], others[:, None]).T
    return products


def ridge(inputs: Array, outputs: Array, weights: Array, penalty: float) -> Array:
    """The W that minimises the weighted sum of |x W - y|^2, plus penalty |W|^2."""
    weighted = (inputs * weights[:, None].astype(np.float32)).T
    gram = (weighted @ inputs).astype(np.float64) + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, weighted @ outputs).astype(np.float32)


@dataclass
class Rows:
    """A sparse matrix with a row for each word, its columns in order. Word -1 has an empty row."""

    starts: Array
    columns: Array
    values: Array

    @staticmethod
    def read(arrays: Arrays, name: str) -> "Rows":
        return Rows(*(arrays[f"{name}_{part}"] for part in ("starts", "columns", "values")))

    @staticmethod
    def stored(matrix: Any, name: str) -> Arrays:
        """The arrays of a scipy CSR matrix, as `read` expects them."""
        matrix.sort_indices()
        return {
            f"{name}_starts": matrix.indptr,
            f"{name}_columns": matrix.indices.astype(np.int32, copy=False),
            f"{name}_values": matrix.data.astype(np.float32, copy=False),
        }

    def row(self, word: int) -> tuple[Array, Array]:
        start, end = self.starts[word : word + 2].tolist() if word >= 0 else (0, 0)
        return self.columns[start:end], self.values[start:end]

    def at(self, word: int, wanted: Array) -> Array:
        columns, values = self.row(word)
        if not len(columns):
            return np.zeros(len(wanted), np.float32)
        # With a wider type, numpy would first convert the whole row.
        places = columns[:-1].searchsorted(wanted.astype(columns.dtype))
        found: Array = values[places] * (columns[places] == wanted)
        return found

    def cells(self, words: Array) -> tuple[Array, Array, Array]:
        """The cells of several rows: for each, its place in `words`, its column and its value."""
        starts = self.starts[words]
        lengths = np.where(words >= 0, self.starts[words + 1] - starts, 0)
        owner = np.repeat(np.arange(len(words)), lengths)
        places = np.arange(len(owner)) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
        return owner, self.columns.take(places), self.values.take(places)
