"""Measures of agreement with human judgements.

A statistic takes a matrix with a row of item weights for each sample, and gives a value for each.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Statistic = Callable[[Array], Array]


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
    """Ranks from 1. Equal values share their mean rank."""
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
    """The mean credit of the pairs."""
    return lambda weights: weights @ credits / weights.sum(axis=1)


def auc(scores: Array, is_plausible: Array) -> Statistic:
    """The area under the ROC curve, or NaN without both kinds of item.

    It is the chance that a plausible item scores above an implausible one. A tie counts half.
    """

    def statistic(weights: Array) -> Array:
        good, bad = weights @ is_plausible, weights @ ~is_plausible
        wins = (weights * _weighted_ranks(scores, weights)) @ is_plausible - good * (good + 1) / 2
        area: Array = wins / np.where(good * bad > 0, good * bad, np.nan)
        return area

    return statistic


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
