"""Vectors with their rows and columns named."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...queries.vectors import feature_names
from ...queries.words import frequencies
from ...schema.errors import UnknownWordError
from ...schema.words import CONTEXT_SEPARATOR
from ...scoring.engine import Engine
from ...scoring.prototypes.settings import PrototypeSettings
from ...scoring.vectors.space import vector_space
from ...scoring.words.resolution import resolve_one


@dataclass(frozen=True)
class LabelledMatrix:
    """`matrix` is a scipy CSR array with columns `relation|filler`, or after an SVD a dense one."""

    matrix: Any
    rows: list[str]
    columns: list[str]

    def __repr__(self) -> str:
        return f"<LabelledMatrix of {len(self.rows):,} words x {len(self.columns):,} features>"


def labelled_matrix(
    engine: Engine, settings: PrototypeSettings, words: Sequence[str] | None
) -> LabelledMatrix:
    """Return the words' vectors: by default, of all words seen at least `min_count` times."""
    space = vector_space(engine, settings)
    if words is None:
        vectors = space.whole
        assert vectors.frequency is not None
        rows = np.flatnonzero((vectors.norms > 0) & (vectors.frequency >= settings.min_count))
    else:
        words = [words] if isinstance(words, str) else list(words)
        known = frequencies(engine.db, words)
        words = [word if word in known else resolve_one(engine.db, word, None) for word in words]
        vectors = space.covering(set(words))
        found = vectors.rows_of(words)
        if lacking := [word for word in words if word not in found]:
            raise UnknownWordError(f"these words have no vector: {', '.join(lacking)}.")
        rows = np.array([found[word] for word in words], np.intp)
    matrix, labels = vectors.matrix[rows], vectors.words.take(rows).to_pylist()
    if vectors.features is None:
        return LabelledMatrix(matrix, labels, [str(n) for n in range(matrix.shape[1])])
    used = np.flatnonzero(np.bincount(matrix.indices))
    names = feature_names(engine.db, settings.space, pa.array(vectors.features[used]))
    columns = pc.binary_join_element_wise(*names.columns, CONTEXT_SEPARATOR)
    order = pc.sort_indices(columns).to_numpy()
    matrix = matrix[:, used[order]]
    matrix.sort_indices()
    return LabelledMatrix(matrix, labels, columns.take(order).to_pylist())
