"""Dense vectors for words: one space for how they are used, and one for what they go with."""

from typing import Any

import numpy as np
from scipy import sparse

from ...schema.database import Database
from ...schema.progress import Meter
from ..cache import Arrays
from ..vectors.pretrained import Pretrained
from ..vectors.space import reciprocal, row_norms, truncated_svd
from .arrays import Array, Rows, on_grid, ridge, unit
from .counts import fetch_counts
from .lexicon import FULL_WIDTH

STEPS = 4
BASIS_WORDS = 30_000  # decide the dimensions; the others are projected onto them
OWN_RELATIONS = 63  # the rarer ones count as one
MOST_CELLS = {"syntax": 19_000_000, "topic": 16_000_000}
SINGULAR_POWER = {"syntax": 0.1, "topic": 0.2}
CONTEXT_SMOOTHING, COUNT_POWER = 0.75, 0.3
# A word with this many links takes half of its vector from the pretrained one.
HALF_TRUSTED_LINKS = 100


def row_of_cells(matrix: Any) -> Array:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def _syntax_counts(counts: Arrays) -> Any:
    """Words by (relation, word), inverses included."""
    size = len(counts["words"])
    target, filler = counts["triple_target"], counts["triple_filler"]
    offset = np.minimum(counts["triple_relation"], OWN_RELATIONS).astype(np.int32) * np.int32(size)
    shape = (size, (OWN_RELATIONS + 1) * size)
    halves = [
        sparse.csr_array((counts["triple_count"], (word, offset + other)), shape)
        for word, other in ((target, filler), (filler, target))
    ]
    return sparse.hstack(halves, format="csr")


def _company_counts(counts: Arrays) -> Any:
    """Words by words: how often two were linked, near each other, or arguments of one verb."""
    size = len(counts["words"])
    tables = (("triple", "target", "filler"), ("window", "target", "filler"))
    total = sparse.csr_array((size, size), dtype=np.float32)
    for table, one, other in (*tables, ("pair", "filler1", "filler2")):
        places = counts[f"{table}_{one}"], counts[f"{table}_{other}"]
        total += sparse.csr_array((counts[f"{table}_count"], places), (size, size))
    return sparse.csr_array(total + total.T)


def _shared_columns(matrix: Any, most_cells: int) -> Any:
    """Leave out the columns that the fewest words have, until the matrix is small enough."""
    sharers = np.bincount(matrix.indices, minlength=matrix.shape[1])
    cells = np.bincount(sharers) * np.arange(sharers.max() + 1)
    from_here_up = np.append(cells[::-1].cumsum()[::-1], 0)
    fewest = max(int(np.argmax(from_here_up <= most_cells)), 1)
    return matrix[:, np.flatnonzero(sharers >= fewest)]


def _weigh(matrix: Any) -> None:
    """O^0.3 max(0, ln(O / E)) with smoothed contexts, in rows of unit length."""
    contexts = matrix.sum(axis=0, dtype=np.float64) ** CONTEXT_SMOOTHING
    expected = matrix.sum(axis=1).astype(np.float32)[row_of_cells(matrix)]
    expected *= (contexts / contexts.sum()).astype(np.float32)[matrix.indices]
    matrix.data = np.maximum(np.log(matrix.data / expected), 0) * matrix.data**COUNT_POWER
    matrix.eliminate_zeros()
    matrix.data *= reciprocal(row_norms(matrix)).astype(np.float32)[row_of_cells(matrix)]


def _embed(matrix: Any, space: str, links: Array, out: Array) -> None:
    matrix = _shared_columns(matrix, MOST_CELLS[space])
    _weigh(matrix)
    if not matrix.nnz:
        return
    frequent = matrix[np.argsort(-links, kind="stable")[:BASIS_WORDS]]
    basis, values = truncated_svd(frequent, out.shape[1])
    # X V S^(p - 1), which for the frequent words is U S^p.
    usable = np.where(values > values[0] * 1e-2, values, 0)
    basis *= reciprocal(usable ** (2 - SINGULAR_POWER[space])).astype(np.float32)
    for start in range(0, basis.shape[1], 100):
        part = basis[:, start : start + 100]
        out[:, start : start + part.shape[1]] = matrix @ (frequent.T @ part)
    out[:] = on_grid(unit(out))


def build_lexicon(db: Database, meter: Meter) -> Arrays:
    """The counts, the `company` that words keep, and `vectors`: words x spaces x dimensions."""
    counts = fetch_counts(db)
    meter.advance()
    size = len(counts["words"])
    # With a dimension for each word, no word would be like any other.
    width = int(np.clip(np.sqrt(len(counts["triple_count"])) / 2, 4, FULL_WIDTH))
    vectors = np.zeros((size, 2, width), np.float32)
    if not size:
        return counts | {"vectors": vectors}
    _embed(_syntax_counts(counts), "syntax", counts["links"], vectors[:, 0])
    meter.advance()
    company = _company_counts(counts)
    _embed(company, "topic", counts["links"], vectors[:, 1])
    meter.advance()
    totals = company.sum(axis=1, dtype=np.float64)
    kept = {name: array for name, array in counts.items() if not name.startswith("window")}
    return kept | Rows.stored(company, "company") | {"vectors": vectors, "company_totals": totals}


def _whitening(vectors: Array, width: int) -> tuple[Array, Array]:
    """A centre, and a map that evens out the variances: a few directions only tell frequency."""
    centre = vectors.mean(axis=0) * np.float32(len(vectors) / (len(vectors) + 100))
    deviations = vectors - centre
    # A few words cannot tell which directions matter, so the prior holds that all do.
    prior = np.eye(vectors.shape[1]) * 100 / vectors.shape[1]
    variances, axes = np.linalg.eigh(deviations.T @ deviations + prior)
    kept = min(width, len(variances))
    mapping = np.zeros((len(variances), width), np.float32)
    mapping[:, :kept] = (axes * variances**-0.35)[:, ::-1][:, :kept]
    return centre, mapping


def add_pretrained(lexicon: Arrays, pretrained: Pretrained) -> Arrays:
    """`vectors` with a third space, and the maps that place a word that only the file has."""
    own, links = lexicon["vectors"], lexicon["links"]
    rows = pretrained.rows_of(lexicon["words"].to_pylist())
    found = np.flatnonzero(rows >= 0)
    frequent = found[np.argsort(-links[found], kind="stable")[:BASIS_WORDS]]
    width = max(own.shape[2], min(pretrained.matrix.shape[1], FULL_WIDTH))
    vectors = np.zeros((len(own), 3, width), np.float32)
    vectors[:, :2, : own.shape[2]] = own
    sample = pretrained.matrix[rows[frequent] if len(found) else slice(BASIS_WORDS)]
    centre, whitening = _whitening(unit(sample), width)
    vectors[found, 2] = unit((unit(pretrained.matrix[rows[found]]) - centre) @ whitening)
    # A small corpus cannot teach a good map from the file's vectors, so its own count for more.
    trust = (links / (links + HALF_TRUSTED_LINKS * own.shape[2] / FULL_WIDTH)).astype(np.float32)
    known = vectors[frequent, :2].reshape(len(frequent), 2 * width)
    lacking = np.flatnonzero(rows < 0)
    inward = ridge(known, vectors[frequent, 2], trust[frequent], 1)
    vectors[lacking, 2] = unit(vectors[lacking, :2].reshape(len(lacking), 2 * width) @ inward)
    # A map for each part of speech, since the file has one vector for the noun and the verb.
    maps = []
    for start, end in zip([0, *lexicon["class_ends"]], lexicon["class_ends"], strict=False):
        teachers = (frequent >= start) & (frequent < end)
        chosen = frequent[teachers]
        maps.append(ridge(vectors[chosen, 2], known[teachers], trust[chosen], 1))
        words = found[(found >= start) & (found < end)]
        guess = unit((vectors[words, 2] @ maps[-1]).reshape(len(words), 2, width))
        share = trust[words, None, None]
        vectors[words, :2] = unit(share * vectors[words, :2] + (1 - share) * guess)
    for space in range(3):
        vectors[:, space] = on_grid(vectors[:, space])
    return {"vectors": vectors, "centre": centre, "whitening": whitening, "maps": np.stack(maps)}
