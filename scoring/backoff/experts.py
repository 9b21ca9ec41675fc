"""What each given word says about a slot: a distribution over its words, and a fit for each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, dots, on_grid, unit
from .lexicon import Lexicon, Words, flat
from .model import Slot, Table
from .weights import CONCENTRATION, DISCOUNT, FLATTENING, SPACES, weights_of

Weights = Mapping[str, float]
# A word seen with this many different fillers relies half on them, and half on similar words.
HALF_TRUSTED_FILLERS = 3
PRIOR_LINKS = 20
_CHANCE = 0.5  # added to observed and expected counts alike


def _power_mean(sums: Array, power: int) -> Array:
    means: Array = sums.astype(np.float64) ** (1 / power)
    return means


@dataclass
class Estimate:
    """For one given word and some candidates."""

    log_ratio: Array  # ln(P(candidate | given word, slot) / P(candidate | slot))
    direct: Array  # the share of that probability that comes from the candidate's own count
    count: Array
    company: Array  # ln(O / E) of the two words together, in any way
    log_base: Array


class Experts:
    """Several given words in one role. They are handled together, to batch the matrix products."""

    def __init__(self, lexicon: Lexicon, slot: Slot, table: Table, given: Words) -> None:
        self.lexicon, self.slot, self.table, self.given = lexicon, slot, table, given
        self.rows: list[int] = given.rows.tolist()
        self.spaces = SPACES[: given.vectors.shape[1]]
        self._backoff, self._fit_weights = weights_of(table.kind, bool(lexicon.pretrained))
        # The less the vectors can be relied on, the more is left to the counts and the base rate.
        self._discount = DISCOUNT * lexicon.reliability**0.25
        self._concentration = 1 + CONCENTRATION * lexicon.reliability**6
        self._flattening = FLATTENING * lexicon.reliability
        self.frequency = [float(table.counts.row(row)[1].sum(dtype=float)) for row in self.rows]

    # Directions in the space, a row for each given word.

    @cached_property
    def _guess(self) -> Array:
        return unit(self.given.flat.astype(np.float64) @ self.table.guess)

    @cached_property
    def _centroid(self) -> Array:
        vectors, centroids = flat(self.lexicon.vectors), self._guess.copy()
        for at, row in enumerate(self.rows):
            fillers, weights = self.table.typical.row(row)
            own = len(fillers) / (len(fillers) + HALF_TRUSTED_FILLERS)
            mean = np.einsum("i,ij->j", weights, vectors[fillers])
            centroids[at] = own * unit(mean) + (1 - own) * centroids[at]
        return unit(centroids.reshape(self.given.vectors.shape))

    @cached_property
    def _contrast(self) -> Array:
        """The centroid, with what all of the slot's fillers have in common played down."""
        return unit(flat(self._centroid) @ self.slot.precision)

    def direction(self, weights: Weights) -> tuple[Array, Array]:
        """The weighted sum of the directions, as unit vectors and their lengths."""

        def by_space(name: str) -> Array:
            return np.array([[weights.get(f"{name}_{space}", 0.0)] for space in self.spaces])

        total = flat(
            self._centroid * by_space("centroid") + self.given.vectors * by_space("cosine")
        )
        total += weights.get("guess", 0) * self._guess + weights.get("contrast", 0) * self._contrast
        total = flat(total.reshape(self._centroid.shape) * self.lexicon.space_reliability)
        return on_grid(unit(total)), np.linalg.norm(total, axis=1)

    # The distribution.

    def _company_by_chance(self, row: int, shares: Array) -> Array:
        total = float(self.lexicon.arrays["company_totals"][row]) if row >= 0 else 0.0
        return total * shares + _CHANCE

    def _pull(self, together: Array, by_chance: Array) -> Array:
        """The log of the factor by which being seen together, in any way, raises a probability."""
        pull: Array = self._backoff["company"] * np.log1p(together / by_chance)
        return pull

    @cached_property
    def _tilt(self) -> tuple[Array, Array]:
        directions, lengths = self.direction(self._backoff)
        # In a small corpus the vectors repeat the very counts that they are meant to smooth.
        return directions, (lengths * self.lexicon.reliability).astype(np.float32)

    def _in_vocabulary(self, columns: Array, values: Array) -> tuple[Array, Array]:
        span = self.slot.vocabulary
        inside = slice(*columns.searchsorted(np.array([span.start, span.stop], columns.dtype)))
        return np.subtract(columns[inside], span.start, dtype=np.intp), values[inside]

    @cached_property
    def _distributions(self) -> tuple[Array, Array, Array]:
        """P / base rate over the vocabulary; and what scales the back-off, and the counts."""
        span, (directions, lengths) = self.slot.vocabulary, self._tilt
        base, shares = self.slot.base[span], self.lexicon.company_shares[span]
        ratios = directions @ flat(self.lexicon.vectors)[span].T
        flattened = np.float32(-self._flattening) * np.log(base)
        scales, totals = np.zeros(len(ratios)), np.zeros(len(ratios))
        for at, (row, ratio) in enumerate(zip(self.rows, ratios, strict=True)):
            ratio *= lengths[at]
            ratio += flattened
            partners, together = self._in_vocabulary(*self.lexicon.company.row(row))
            ratio[partners] += self._pull(together, self._company_by_chance(row, shares[partners]))
            np.exp(ratio, out=ratio)
            fillers, counts = self._in_vocabulary(*self.table.counts.row(row))
            totals[at] = counts.sum(dtype=float) + self._concentration
            left_over = (self._concentration + self._discount * len(counts)) / totals[at]
            scales[at] = left_over / (ratio * base).sum(dtype=float)
            ratio *= np.float32(scales[at])
            ratio[fillers] += (counts - self._discount) / totals[at] / base[fillers]
        return ratios, scales, totals

    def ratios(self, at: int) -> Array:
        """P(word | given word, slot) / P(word | slot), for the whole vocabulary."""
        ratios: Array = self._distributions[0][at]
        return ratios

    def estimate(self, at: int, candidates: Words) -> Estimate:
        """The same formula for any word, in the vocabulary or not."""
        row, (directions, lengths) = self.rows[at], self._tilt
        _, scales, totals = self._distributions
        together = self.lexicon.company.at(row, candidates.rows)
        base = self.slot.base_of(candidates)
        by_chance = self._company_by_chance(row, candidates.pick(self.lexicon.company_shares, 0))
        log_base = np.log(base)
        tilt = (
            np.vecdot(candidates.flat, directions[at]) * lengths[at] - self._flattening * log_base
        )
        tilt += self._pull(together, by_chance)
        count = self.table.counts.at(row, candidates.rows).astype(np.float64)
        direct = np.maximum(count - self._discount, 0) / totals[at] / base
        ratio = direct + np.exp(tilt, dtype=np.float64) * scales[at]
        company = np.log((together + _CHANCE) / by_chance, dtype=np.float64)
        return Estimate(np.log(ratio), direct / ratio, count, company, log_base)

    # The fit.

    @cached_property
    def _likeness(self) -> Array:
        cosines = self.given.flat @ self.table.landmarks.T / np.float32(len(self.spaces))
        squares: Array = np.square(np.maximum(cosines, 0, out=cosines), out=cosines)
        return squares

    def nearness(self, at: int, candidates: Words) -> tuple[Array, Array, Array]:
        """The typical fillers, their weights, and each candidate's cosine with each, from 0 up."""
        fillers, weights = self.table.typical.row(self.rows[at])
        cosines = dots(candidates.flat, flat(self.lexicon.vectors)[fillers])
        return fillers, weights, np.maximum(cosines, 0, order="C") / np.float32(len(self.spaces))

    def evidence(self, at: int, candidates: Words, estimate: Estimate) -> dict[str, Array | float]:
        """The terms of the fit, besides the directions."""
        reliability = self.lexicon.reliability
        _, weights, cosines = self.nearness(at, candidates)
        squares = cosines * cosines
        owner, landmark, weight = self.table.givers.cells(candidates.rows)
        likeness, size = self._likeness[at].take(landmark), len(candidates.rows)
        weighted = weight * likeness
        borrowed = np.bincount(owner, weighted, size)
        borrowed_closely = np.bincount(owner, weighted * likeness, size)
        return {
            "association": estimate.log_ratio,
            "count": np.log1p(estimate.count),
            "company": estimate.company,
            "like_fillers": reliability * _power_mean((squares * weights).sum(axis=1), 2),
            "like_one_filler": _power_mean((squares * squares * weights).sum(axis=1), 4),
            "like_givers": reliability * _power_mean(borrowed, 2),
            "like_one_giver": _power_mean(borrowed_closely, 4),
            "base_rate": reliability**2 * estimate.log_base,
            "affinity": reliability**2 * candidates.pick(self.slot.affinity, 0),
            "slot_share": self._slot_share(at),
        }

    def fit(self, at: int, candidates: Words, estimate: Estimate) -> Array:
        weights, row = self._fit_weights, self.rows[at]
        directions, lengths = self._fit_directions
        total: Array = np.vecdot(candidates.flat, directions[at]) * lengths[at]
        for name, values in self.evidence(at, candidates, estimate).items():
            total += weights.get(name, 0) * values
        if row >= 0:  # that a butcher is just like a butcher does not make him a likely patient
            total[candidates.rows == row] -= self._fit_of_identity
        return total

    @cached_property
    def _fit_directions(self) -> tuple[Array, Array]:
        return self.direction(self._fit_weights)

    @cached_property
    def _fit_of_identity(self) -> float:
        weights = [self._fit_weights.get(f"cosine_{space}", 0) for space in self.spaces]
        return float(weights @ self.lexicon.space_reliability[:, 0])

    def _slot_share(self, at: int) -> float:
        """The log of the share of the given word's links that lead to this slot."""
        links = self.lexicon.links[self.rows[at]] if self.rows[at] >= 0 else 0
        return math.log((self.frequency[at] + 1) / (links + PRIOR_LINKS))
