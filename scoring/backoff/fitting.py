"""What is learnt for each slot, and for each way from a given word to a slot."""

from typing import Any

import numpy as np
from scipy import sparse

from ...queries.fillers import Route
from ...schema.words import INVERSE
from ..cache import Arrays
from .arrays import Array, Rows, ridge, unit
from .embedding import row_of_cells
from .lexicon import Lexicon, flat

TYPICAL_FILLERS, TYPICAL_GIVERS = 100, 50
LANDMARKS = 4_000  # the given words that others borrow from
PRIOR_LINKS = 30  # how much a word's vector says about its roles, as a number of links


def _rows_of(lexicon: Lexicon, pos: str) -> slice:
    return lexicon.span("n", "pro") if pos == "n" else lexicon.span(pos)


def _cells(lexicon: Lexicon, route: Route) -> list[tuple[Array, Array, Array]]:
    """Given words, fillers and counts, in several parts."""
    arrays = lexicon.arrays
    numbers = {name: at for at, name in enumerate(arrays["relations"].to_pylist())}

    def among(column: str, relations: tuple[str, ...]) -> Array:
        return np.isin(arrays[column], [numbers[name] for name in relations if name in numbers])

    if route.model == "coargument":
        table, ends = "pair", ("filler1", "filler2")
        forward = among("pair_relation1", route.given) & among("pair_relation2", route.relations)
        backward = among("pair_relation2", route.given) & among("pair_relation1", route.relations)
    else:
        table, ends = "triple", ("target", "filler")
        inverses = tuple(r.removesuffix(INVERSE) for r in route.relations if r.endswith(INVERSE))
        forward = among("triple_relation", route.relations)
        backward = among("triple_relation", inverses)
    one, other, count = (arrays[f"{table}_{name}"] for name in (*ends, "count"))
    return [
        (one[forward], other[forward], count[forward]),
        (other[backward], one[backward], count[backward]),
    ]


def _counts(lexicon: Lexicon, route: Route, given_pos: str) -> Any:
    given, filler, count = map(np.concatenate, zip(*_cells(lexicon, route), strict=True))
    givers, fillers = _rows_of(lexicon, given_pos), _rows_of(lexicon, route.pos[0])
    kept = (given >= givers.start) & (given < givers.stop)
    kept &= (filler >= fillers.start) & (filler < fillers.stop)
    size = len(lexicon.words)
    return sparse.csr_array((count[kept], (given[kept], filler[kept])), (size, size))


def fit_slot(lexicon: Lexicon, route: Route, given_pos: str) -> Arrays:
    """The base rates, and how the slot's fillers are spread in the space."""
    filled = _counts(lexicon, route, given_pos).sum(axis=0, dtype=np.float64)
    vocabulary = lexicon.vocabulary(route.pos[0])
    vectors, links = flat(lexicon.vectors), np.maximum(lexicon.links, 1)
    # Which words are agents, tools or places: the share of a word's links that are in this slot.
    roots = np.sqrt(np.minimum(filled / links, 1))[vocabulary]
    weights = (links / (links + PRIOR_LINKS))[vocabulary]
    usual = (np.average(roots, weights=weights) if roots.any() else 1.0) * np.ones(1, np.float32)
    leaning = ridge(vectors[vocabulary], (roots - usual).astype(np.float32), weights, 1)
    expected = np.maximum(usual + vectors @ leaning, usual / 4) ** 2
    share = (filled + PRIOR_LINKS * expected) / (links + PRIOR_LINKS)
    base = share * links / max((share * links)[vocabulary].sum(), 1e-9)

    mass = base[vocabulary] ** 0.75
    weighted = vectors[vocabulary] * np.sqrt(mass / mass.sum()).astype(np.float32)[:, None]
    moments = (weighted.T @ weighted).astype(np.float64)
    moments += np.eye(len(moments)) * (np.trace(moments) + 1e-3) / len(moments) / 2
    return {
        "frequency": filled.sum(keepdims=True),
        "base": base.astype(np.float32),
        "affinity": np.log(share / usual**2).astype(np.float32),
        "precision": np.linalg.inv(moments),
    }


def _strongest(matrix: Any, most: int) -> Any:
    """The largest cells of each row, the earlier column on a tie, scaled to sum to 1."""
    matrix = sparse.csr_array(matrix, copy=True)
    matrix.sort_indices()
    for row in np.flatnonzero(np.diff(matrix.indptr) > most):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argsort(-values, kind="stable")[most:]] = 0
    matrix.eliminate_zeros()
    matrix.data /= matrix.sum(axis=1)[row_of_cells(matrix)]
    return matrix


def _typicality(counts: Any, fillers: slice) -> Any:
    """sqrt(PLMI), of common nouns rather than names. In a tiny corpus, all that was seen counts."""
    typical = counts.copy()
    typical.data *= (typical.indices >= fillers.start) & (typical.indices < fillers.stop)
    typical.eliminate_zeros()
    given, filled = typical.sum(axis=1), typical.sum(axis=0)
    expected = given[row_of_cells(typical)] * (filled / max(filled.sum(), 1))[typical.indices]
    plmi = typical.data * np.log(typical.data / expected)
    typical.data = np.sqrt(np.maximum(plmi, 1e-4)).astype(np.float32)
    return typical


def fit_route(lexicon: Lexicon, route: Route, given_pos: str) -> Arrays:
    """The counts, each word's typical fillers, a map that guesses them, and the reverse."""
    counts = _counts(lexicon, route, given_pos)
    weights = _typicality(counts, lexicon.span(route.pos[0]))
    typical = _strongest(weights, TYPICAL_FILLERS)
    kinds = np.diff(weights.indptr)
    teachers = np.argsort(-kinds, kind="stable")[: min(3 * LANDMARKS, np.count_nonzero(kinds))]
    vectors = flat(lexicon.vectors)
    trust = np.sqrt(np.minimum(kinds[teachers], 200) / 200)
    guess = ridge(vectors[teachers], unit(typical[teachers] @ vectors), trust, 2)
    landmarks = teachers[:LANDMARKS]
    return {
        **Rows.stored(counts, "counts"),
        **Rows.stored(typical, "typical"),
        **Rows.stored(_strongest(weights[landmarks].T, TYPICAL_GIVERS), "givers"),
        "landmarks": vectors[landmarks],
        "guess": guess.astype(np.float64),
    }
