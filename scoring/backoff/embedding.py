"""Dense vectors for words: one space for how they are used, and one for what they go with."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ...schema.database import Database
from ...schema.progress import Meter
from ..cache import Arrays
from ..vectors.pretrained import Pretrained
from ..vectors.space import reciprocal, row_norms
from ..vectors.svd import project_by_svd
from . import classes
from .arrays import Array, CountMatrix, from_bytes, ridge, to_bytes, unit, unit_parts
from .counts import fetch_counts
from .lexicon import PARTS_OF_SPEECH, Lexicon, with_pretrained
from .weights import SIZES

STEPS = 4
WIDTHS = {"syntax": 160, "topic": 200, "pretrained": 300}
BASIS_WORDS = 30_000  # decide the dimensions; the others are projected onto them
OWN_RELATIONS = 63  # the rarer ones count as one
MOST_CELLS = {"syntax": 19_000_000, "topic": 16_000_000}
SINGULAR_POWER = {"syntax": 0.1, "topic": 0.2}
CONTEXT_SMOOTHING, COUNT_POWER = 0.75, 0.3
# A word with this many links takes half of its vector from the pretrained one.
HALF_TRUSTED_LINKS = 100


def row_of_cells(matrix: Any) -> Array:
    """Return the row of each stored cell of a CSR matrix."""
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


def _cooccurrence_counts(counts: Arrays) -> Any:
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
    frequent = np.argsort(-links, kind="stable")[:BASIS_WORDS]
    project_by_svd(matrix, frequent, out, power=SINGULAR_POWER[space], cutoff=1e-2)
    out[:] = unit(out)


def _classes(words: pa.Array, links: Array, vectors: Array, split: int) -> Arrays:
    """Return the `classes` and their `classifier`. A small or foreign corpus has no classes."""
    examples = classes.examples().values()
    labels = np.repeat(np.arange(len(examples)), [len(some) for some in examples])
    wanted = pa.array([word for some in examples for word in some])
    rows = pc.index_in(wanted, words).fill_null(-1).to_numpy()
    known = rows >= 0
    if known.mean() < classes.LEAST_SHARE_KNOWN or links.sum() < SIZES["medium"]:
        classifier = np.zeros((vectors.shape[1], 0), np.float32)
    else:
        classifier = classes.fit_classifier(from_bytes(vectors[rows[known]]), labels[known], split)
    blocks = np.array_split(vectors, len(vectors) // BASIS_WORDS + 1)
    found = [classes.classify(from_bytes(block), classifier) for block in blocks]
    return {"classes": np.concatenate(found), "classifier": classifier}


def build_lexicon(db: Database, most_words: Mapping[str, int], meter: Meter) -> Arrays:
    """Return the arrays of a Lexicon."""
    counts = fetch_counts(db, most_words)
    meter.advance()
    words, links = counts["words"], counts["links"]
    # With a dimension for each word, no word would be like any other.
    most = max(int(np.sqrt(len(counts["triple_count"])) / 2), 4)
    split = min(most, WIDTHS["syntax"])
    vectors = np.zeros((len(words), split + min(most, WIDTHS["topic"])), np.float32)
    cooccurrences = sparse.csr_array((len(words), len(words)))
    if len(words):
        _embed(_syntax_counts(counts), "syntax", links, vectors[:, :split])
        meter.advance()
        cooccurrences = _cooccurrence_counts(counts)
        _embed(cooccurrences, "topic", links, vectors[:, split:])
        meter.advance()
    stored = to_bytes(vectors)
    return {
        **{name: counts[name] for name in ("words", "links", "pos_ends")},
        "vectors": stored,
        "split": np.array([split]),
        **_classes(words, links, stored, split),
        "cooccurrence_totals": cooccurrences.sum(axis=1, dtype=np.float64),
        # The matrix is symmetric, so half of it is enough.
        **CountMatrix.stored(sparse.triu(cooccurrences, format="csr")),
    }


def _whitening(vectors: Array) -> tuple[Array, Array]:
    """Return a centre, and a map that evens out the variances: a few only tell frequency."""
    centre = vectors.mean(axis=0) * np.float32(len(vectors) / (len(vectors) + 100))
    deviations = vectors - centre
    # A few words cannot tell which directions matter, so the prior holds that all do.
    prior = np.eye(vectors.shape[1]) * 100 / vectors.shape[1]
    variances, axes = np.linalg.eigh(deviations.T @ deviations + prior)
    mapping = (axes * variances**-0.35)[:, ::-1][:, : WIDTHS["pretrained"]]
    return centre, mapping.astype(np.float32)


def add_pretrained(lexicon: Lexicon, pretrained: Pretrained) -> Arrays:
    """Return the arrays that a file of vectors changes, and maps that place words only it has."""
    own, links, split = from_bytes(lexicon.vectors), lexicon.links, lexicon.split
    rows = pretrained.rows_of(lexicon.words.to_pylist())
    found, lacking = np.flatnonzero(rows >= 0), np.flatnonzero(rows < 0)
    frequent = found[np.argsort(-links[found], kind="stable")[:BASIS_WORDS]]
    sample = pretrained.matrix[rows[frequent] if len(found) else slice(BASIS_WORDS)]
    centre, whitening = _whitening(unit(sample))
    theirs = np.zeros((len(own), whitening.shape[1]), np.float32)
    theirs[found] = unit((unit(pretrained.matrix[rows[found]]) - centre) @ whitening)
    # A small corpus cannot teach a good map from the file's vectors, so its own count for more.
    trust = (links / (links + HALF_TRUSTED_LINKS * split / WIDTHS["syntax"])).astype(np.float32)
    theirs[lacking] = unit(
        own[lacking] @ ridge(own[frequent], theirs[frequent], trust[frequent], 1)
    )
    # A map for each part of speech, since the file has one vector for the noun and the verb.
    maps = []
    for span in map(lexicon.span, PARTS_OF_SPEECH):
        training, words = (
            some[(some >= span.start) & (some < span.stop)] for some in (frequent, found)
        )
        maps.append(ridge(theirs[training], own[training], trust[training], 1))
        predicted, share = unit_parts(theirs[words] @ maps[-1], split), trust[words, None]
        own[words] = unit_parts(share * own[words] + (1 - share) * predicted, split)
    vectors = to_bytes(with_pretrained(own, theirs, split))
    return {
        "vectors": vectors,
        **_classes(lexicon.words, links, vectors, split),
        "centre": centre,
        "whitening": whitening,
        "maps": np.stack(maps),
    }
