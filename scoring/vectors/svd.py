"""Reducing sparse vectors to dense ones, by a truncated singular value decomposition."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
_COLUMNS_AT_ONCE, _DIMENSIONS_AT_ONCE = 100_000, 50


def truncated_svd(matrix: Any, dimensions: int, *, rounds: int = 2) -> tuple[Array, Array]:
    """Return U and the singular values, by seeded subspace iteration (Halko et al. 2011)."""
    rows = matrix.shape[0]
    basis = np.random.default_rng(0).standard_normal((rows, min(dimensions + 20, rows)), np.float32)
    # By blocks of columns, so that nothing as large as columns x dimensions is ever held.
    columns = sparse.csr_array(matrix.T, dtype=np.float32)
    starts = range(0, columns.shape[0], _COLUMNS_AT_ONCE)
    blocks = [columns[start : start + _COLUMNS_AT_ONCE] for start in starts]

    def times_gram(vectors: Array) -> Array:
        product = np.zeros_like(vectors)
        for block in blocks:
            product += block.T @ (block @ vectors)
        return product

    for _ in range(rounds):
        basis = np.ascontiguousarray(np.linalg.qr(times_gram(basis))[0])
    values, rotation = np.linalg.eigh((basis.T @ times_gram(basis)).astype(np.float64))
    top = np.argsort(-values)[:dimensions]
    return basis @ rotation[:, top].astype(np.float32), np.sqrt(np.maximum(values[top], 0))


def project_by_svd(
    matrix: Any, basis_rows: Array, out: Array, *, power: float, cutoff: float
) -> None:
    """Write into `out` each row's projection onto the main directions of the `basis_rows`.

    If those rows are U S V', every row x becomes x V S^(power - 1), which for them is U S^power
    (Levy, Goldberg & Dagan 2015). A dimension is left 0 if its singular value is below `cutoff`
    times the largest.
    """
    sample = matrix[basis_rows]
    basis, values = truncated_svd(sample, out.shape[1])
    usable = values > values[0] * cutoff
    scale = np.divide(1, values ** (2 - power), out=np.zeros(len(values)), where=usable)
    basis *= scale.astype(np.float32)
    for start in range(0, basis.shape[1], _DIMENSIONS_AT_ONCE):
        part = basis[:, start : start + _DIMENSIONS_AT_ONCE]
        out[:, start : start + part.shape[1]] = matrix @ (sample.T @ part)
