"""How far raters agree, when each has rated only some of the items."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import stats

from .arrays import Codes, Reals
from .ratings import Ratings

FEWEST_SHARED_ITEMS = 3


@dataclass(frozen=True)
class _Judgements:
    """One value for each rater and stimulus, for the stimuli that two or more raters saw."""

    raters: Codes
    stimuli: Codes
    values: Reals

    @classmethod
    def of(cls, ratings: Ratings, stimuli: Codes) -> "_Judgements":
        keys = np.column_stack([ratings.raters, stimuli])
        pairs, pair_of_row = np.unique(keys, axis=0, return_inverse=True)
        pair_of_row = pair_of_row.ravel()
        values = np.bincount(pair_of_row, ratings.values) / np.bincount(pair_of_row)
        shared = np.bincount(pairs[:, 1])[pairs[:, 1]] > 1
        renumbered = np.unique(pairs[shared, 1], return_inverse=True)[1]
        return cls(pairs[shared, 0], renumbered, values[shared])


def agreement(ratings: Ratings, stimuli: Codes) -> tuple[pa.Table, pa.Table]:
    """The measures of agreement, and a row for each rater."""
    judgements = _Judgements.of(ratings, stimuli)
    raters = _rater_table(ratings, judgements)
    measures = {}
    if len(set(judgements.stimuli)) > 1 and np.ptp(judgements.values):
        measures = _reliabilities(judgements)
    if correlations := raters["spearman_with_others"].drop_null().to_pylist():
        measures["Mean Spearman's rho of a rater with the others"] = float(np.mean(correlations))
    schema = pa.schema({"measure": pa.string(), "value": pa.float64()})
    return pa.table([list(measures), list(measures.values())], schema=schema), raters


def _reliabilities(judgements: _Judgements) -> dict[str, float]:
    """Alpha is 1 - observed / expected squared disagreement. The ICCs come from a one-way ANOVA:

    ICC(1) = (MSB - MSW) / (MSB + (k - 1) MSW) and ICC(1,k) = (MSB - MSW) / MSB, where k is the
    number of raters of an item, adjusted for unequal numbers.
    """
    values, stimuli = judgements.values, judgements.stimuli
    counts = np.bincount(stimuli)
    means = np.bincount(stimuli, values) / counts
    squares = np.bincount(stimuli, (values - means[stimuli]) ** 2)
    n, items = len(values), len(counts)
    observed = np.sum(squares * counts / (counts - 1)) / n
    between = np.sum(counts * (means - values.mean()) ** 2) / (items - 1)
    within = squares.sum() / (n - items)
    k = (n - np.sum(counts**2) / n) / (items - 1)
    measures = {
        "Krippendorff's alpha (interval)": 1 - observed / values.var(ddof=1),
        "ICC(1): reliability of one rating": (between - within) / (between + (k - 1) * within),
    }
    if between:
        measures["ICC(1,k): reliability of an item's mean"] = (between - within) / between
    return measures


def _rater_table(ratings: Ratings, judgements: _Judgements) -> pa.Table:
    """The raters who agree least with the others come first."""
    values, stimuli = judgements.values, judgements.stimuli
    others = (np.bincount(stimuli, values)[stimuli] - values) / (np.bincount(stimuli)[stimuli] - 1)
    names = ratings.rater_names
    given = [ratings.values[ratings.raters == rater] for rater in range(len(names))]
    judged = (judgements.raters == rater for rater in range(len(names)))
    correlations = [_spearman(values[rows], others[rows]) for rows in judged]
    table = pa.table(
        {
            "rater": names,
            "ratings": [len(each) for each in given],
            "mean": [each.mean() for each in given],
            "sd": pa.array([e.std(ddof=1) if len(e) > 1 else None for e in given], pa.float64()),
            "spearman_with_others": pa.array(correlations, pa.float64()),
        }
    )
    if any(check.failed is not None for checks in ratings.checks.values() for check in checks):
        failed = [sum(bool(c.failed) for c in ratings.checks.get(name, ())) for name in names]
        table = table.append_column("failed_checks", pa.array(failed, pa.int64()))
    # A rater who always gave one answer has no correlation, and deserves a look most of all.
    keys = [-np.inf if rho is None else rho for rho in correlations]
    return table.take(np.argsort(keys, kind="stable"))


def _spearman(own: Reals, others: Reals) -> float | None:
    if len(own) < FEWEST_SHARED_ITEMS or not np.ptp(own) or not np.ptp(others):
        return None
    return float(stats.spearmanr(own, others).statistic)
