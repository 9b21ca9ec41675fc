"""Building prototypes from fillers' vectors, and composing them."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse

from ..scorer import DIGITS
from ..vectors.space import Array, Vectors, dot
from .clustering import Groups
from .methods import METHODS, cosine
from .settings import PrototypeSettings

# For each given word, the fillers of its prototype. Sorted, so that equal recipes tie exactly.
Recipe = tuple[tuple[str, ...], ...]
# Copying more rows than this takes longer than one product with the whole space.
MOST_ROWS_TO_COPY = 5_000
FEATURES_TO_EXPLAIN = 10


@dataclass
class _SparseVector:
    places: Array
    values: Array


class PrototypeBuilder:
    """Builds prototypes in one reused dense array, so each costs only its non-zero entries."""

    def __init__(self, vectors: Vectors, words: set[str], settings: PrototypeSettings) -> None:
        self.vectors, self.settings = vectors, settings
        self.row = vectors.rows_of(words)
        self.method = METHODS[settings.method]
        self.dense = np.zeros(vectors.matrix.shape[1])
        self._centroids: dict[tuple[str, ...], _SparseVector] = {}

    def for_another_thread(self) -> "PrototypeBuilder":
        """Return a builder that shares the vectors, and has its own working array."""
        other = copy.copy(self)
        other.dense, other._centroids = np.zeros(len(self.dense)), {}
        return other

    def _vector(self, word: str) -> _SparseVector:
        row, matrix = self.row[word], self.vectors.matrix
        scale = 1 / self.vectors.norms[row] if self.settings.sum == "unit" else 1
        if not sparse.issparse(matrix):
            return _SparseVector(np.arange(len(self.dense)), matrix[row].astype(float) * scale)
        cells = slice(matrix.indptr[row], matrix.indptr[row + 1])
        return _SparseVector(matrix.indices[cells].astype(np.intp), matrix.data[cells] * scale)

    def add(self, vectors: Sequence[_SparseVector]) -> _SparseVector:
        """Return the sum of the vectors."""
        if len(vectors) == 1:
            return vectors[0]
        new = []
        for vector in vectors:
            before = self.dense.take(vector.places)
            new.append(vector.places.compress(before == 0))  # far quicker than a mask
            self.dense[vector.places] = before + vector.values
        places = np.concatenate(new)
        if not sparse.issparse(self.vectors.matrix):  # values of both signs may cancel
            places = np.unique(places)
        total = _SparseVector(places, self.dense.take(places))
        self.dense[places] = 0
        return total

    def multiply(self, left: _SparseVector, right: _SparseVector) -> _SparseVector:
        """Return the pointwise product of two vectors."""
        self.dense[left.places] = left.values
        values = self.dense.take(right.places) * right.values
        self.dense[left.places] = 0
        return _SparseVector(right.places[values != 0], values[values != 0])

    def gram(self, fillers: Sequence[str]) -> Array:
        """Return the dot products of the fillers' vectors, scaled as they are for summing."""
        vectors = [self._vector(word) for word in fillers]
        gram = np.zeros((len(vectors), len(vectors)))
        for i, vector in enumerate(vectors):
            self.dense[vector.places] = vector.values
            for j, other in enumerate(vectors[: i + 1]):
                gram[i, j] = gram[j, i] = dot(self.dense.take(other.places), other.values)
            self.dense[vector.places] = 0
        return gram

    def groups(self, fillers: Sequence[str]) -> Groups:
        """Group the fillers, by their places in the list, as the method does."""
        return self.method.group(len(fillers), lambda: self.gram(fillers))

    def _sum(self, fillers: tuple[str, ...]) -> _SparseVector:
        if fillers not in self._centroids:
            if len(self._centroids) > 200:
                self._centroids.pop(next(iter(self._centroids)))
            self._centroids[fillers] = self.add([self._vector(word) for word in fillers])
        return self._centroids[fillers]

    def prototypes(self, recipe: Recipe) -> Iterator[_SparseVector]:
        """Yield each given word's prototypes, each composed with the other words' centroids."""
        choices = dict.fromkeys(
            (*recipe[:at], tuple(fillers[member] for member in group), *recipe[at + 1 :])
            for at, fillers in enumerate(recipe)
            for group in self.groups(fillers)
        )
        for choice in choices:
            parts = [self._sum(fillers) for fillers in choice]
            is_product = self.settings.compose == "product"
            composed = reduce(self.multiply, parts) if is_product else self.add(parts)
            if composed.values.any():
                yield composed

    def compare(self, prototype: _SparseVector, rows: Any, norms: Array) -> Array:
        """Return the score of each of the candidates' `rows` against one prototype."""
        self.dense[prototype.places] = prototype.values
        scores = self.method.compare(self.dense, prototype.places, rows, norms, self.settings)
        self.dense[prototype.places] = 0
        return scores

    def best_scores(self, recipe: Recipe, rows: Array) -> Array | None:
        """Each row's score with the prototype that suits it best; None if all are empty."""
        prototypes, vectors = list(self.prototypes(recipe)), self.vectors
        if self.method.compare is cosine and len(prototypes) == 1 and len(rows) > MOST_ROWS_TO_COPY:
            norms = np.where(vectors.norms > 0, vectors.norms, 1)
            scores = [self.compare(prototypes[0], vectors.matrix, norms)[rows]]
        else:
            matrix, norms = vectors.matrix[rows], vectors.norms[rows]
            scores = [self.compare(prototype, matrix, norms) for prototype in prototypes]
        return np.max(scores, axis=0).round(DIGITS) if scores else None

    def recipe(self, lists: list[list[str]], without: str | None = None) -> Recipe:
        """Take from each list the first k fillers that have a vector, other than `without`."""
        usable = ([w for w in fillers if w in self.row and w != without] for fillers in lists)
        return tuple(sorted(tuple(fillers[: self.settings.k]) for fillers in usable))

    def shared_features(self, recipe: Recipe, candidate: str) -> Array:
        """The columns that add most to the candidate's match with its best prototype."""
        rows = [self.row[candidate]]
        matrix, norms = self.vectors.matrix[rows], self.vectors.norms[rows]
        best = max(self.prototypes(recipe), key=lambda p: self.compare(p, matrix, norms)[0])
        shared = self.multiply(best, self._vector(candidate))
        columns: Array = shared.places[
            np.argsort(-shared.values, kind="stable")[:FEATURES_TO_EXPLAIN]
        ]
        return columns
