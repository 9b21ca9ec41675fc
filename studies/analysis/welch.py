"""Welch's t-tests between pairs of levels, with Cohen's d."""

from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
from statsmodels.stats.weightstats import ttest_ind

from .factors import Layout
from .ratings import Reals

WELCH = pa.schema(
    dict.fromkeys(("held", "factor", "a", "b"), pa.string())
    | dict.fromkeys(("mean_a", "mean_b", "t", "df", "p", "p_holm", "cohens_d"), pa.float64())
)


def welch_tests(layout: Layout) -> list[dict[str, Any]]:
    """Each pair of a factor's levels: over all ratings, then at each level of another factor."""
    rows: list[dict[str, Any]] = [
        {"held": label, "factor": factor.name, "a": factor.levels[a], "b": factor.levels[b]}
        | _compare(part.values[factor.codes == a], part.values[factor.codes == b])
        for label, part in [(None, layout), *layout.holding_each_level()]
        for factor in part.factors
        for a, b in combinations(range(len(factor.levels)), 2)
    ]
    if tested := [row for row in rows if "p" in row]:
        adjusted = _holm(np.array([row["p"] for row in tested]))
        for row, p in zip(tested, adjusted, strict=True):
            row["p_holm"] = p
    return rows


def _holm(p: Reals) -> Reals:
    # statsmodels' multipletests runs the garbage collector, which costs more than all the tests.
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def _compare(a: Reals, b: Reals) -> dict[str, Any]:
    """Cohen's d is (mean a - mean b) over the pooled standard deviation."""
    means = {"mean_a": a.mean(), "mean_b": b.mean()}
    if min(len(a), len(b)) < 2 or np.ptp(a) == np.ptp(b) == 0:
        return means
    t, p, df = ttest_ind(a, b, usevar="unequal")
    pooled = np.sqrt((len(a) * a.var() + len(b) * b.var()) / (len(a) + len(b) - 2))
    return means | {"t": t, "df": df, "p": p, "cohens_d": (a.mean() - b.mean()) / pooled}
