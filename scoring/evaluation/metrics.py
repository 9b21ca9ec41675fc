"""Agreement with human judgements, and its uncertainty by a bootstrap over verbs.

A statistic takes a matrix with a row of item weights for each resample.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Statistic = Callable[[Array], Array]
RESAMPLES = 1000


def _weighted_ranks(values: Array, weights: Array) -> Array:
    """Each value's mean rank in samples that hold it as often as its weight says."""
    order = np.argsort(values, kind="stable")
    new = np.append(True, values[order][1:] != values[order][:-1])
    group = np.empty(len(values), np.intp)
    group[order] = np.cumsum(new) - 1
    sizes = np.add.reduceat(weights[:, order], np.flatnonzero(new), axis=1)
    ranks: Array = (np.cumsum(sizes, axis=1) - (sizes - 1) / 2)[:, group]
    return ranks


def average_ranks(values: Array) -> Array:
    if not len(values):
        return np.zeros(0)
    ranks: Array = _weighted_ranks(values, np.ones((1, len(values))))[0]
    return ranks


def spearman(scores: Array, ratings: Array) -> Statistic:
    """Pearson's r of the mean ranks. NaN where either side is constant."""

    def statistic(weights: Array) -> Array:
        middle = (weights.sum(axis=1, keepdims=True) + 1) / 2
        x, y = (_weighted_ranks(values, weights) - middle for values in (scores, ratings))
        spread = np.sqrt((weights * x * x).sum(axis=1) * (weights * y * y).sum(axis=1))
        rho: Array = (weights * x * y).sum(axis=1) / np.where(spread > 0, spread, np.nan)
        return rho

    return statistic


def credit(plausible: Array, implausible: Array) -> Array:
    """1 for a pair in the right order, and a half for a tie."""
    credits: Array = (np.sign(plausible - implausible) + 1) / 2
    return credits


def accuracy(credits: Array) -> Statistic:
    return lambda weights: weights @ credits / weights.sum(axis=1)


def bootstrap(statistics: Sequence[Statistic], clusters: Sequence[str]) -> Array:
    """A row for each statistic: its value, then its values on the same seeded resamples."""
    names, cluster = np.unique(np.array(clusters, object), return_inverse=True)
    if len(names) == 1:  # one verb: all that can vary is its items
        names = cluster = np.arange(len(cluster))
    random = np.random.default_rng(0)
    blocks = [[statistic(np.ones((1, len(cluster)))) for statistic in statistics]]
    step = max(1, 200_000 // len(cluster))
    for start in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - start)
        draws = random.integers(len(names), size=(size, len(names)))
        draws += np.arange(size)[:, None] * len(names)
        times = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        weights = times[:, cluster].astype(float)
        blocks.append([statistic(weights) for statistic in statistics])
    return np.hstack([np.array(block) for block in blocks])


def interval(samples: Array) -> tuple[float | None, float | None]:
    """The middle 95%."""
    samples = samples[~np.isnan(samples)]
    if not len(samples):
        return None, None
    low, high = np.quantile(samples, [0.025, 0.975]).tolist()
    return low, high


def p_of_difference(differences: Array) -> float | None:
    """Two-sided: twice the share of resamples on the rarer side of zero."""
    differences = differences[~np.isnan(differences)]
    if not len(differences):
        return None
    rarer = min((differences <= 0).sum(), (differences >= 0).sum())
    return float(min(1.0, 2 * (rarer + 1) / (len(differences) + 1)))


def choice_tests(plausible: Array, implausible: Array) -> dict[str, float]:
    """Against chance, by goodness of fit and as Chersoni et al. did; and between conditions."""
    from scipy import stats

    right, pairs = credit(plausible, implausible).sum(), len(plausible)
    observed = [right, pairs - right]
    constant = np.ptp([plausible, implausible]) == 0
    rank_sum = stats.mannwhitneyu(plausible, implausible, method="asymptotic")
    return {
        "p_chi2": float(stats.chisquare(observed).pvalue),
        "p_chi2_yates": float(stats.chi2_contingency([observed, [pairs / 2] * 2]).pvalue),
        "p_rank_sum": 1.0 if constant else float(rank_sum.pvalue),
    }
