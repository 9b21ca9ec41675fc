"""Welch's t-tests between pairs of levels, with Cohen's d."""

from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
from statsmodels.stats.weightstats import ttest_ind

from .arrays import Reals
from .factors import FactorLayout
from .holm import with_holm

WELCH = pa.schema(
    dict.fromkeys(("held", "factor", "a", "b"), pa.string())
    | dict.fromkeys(("mean_a", "mean_b", "t", "df", "p", "p_holm", "cohens_d"), pa.float64())
)


def welch_tests(layout: FactorLayout) -> list[dict[str, Any]]:
    """Each pair of a factor's levels: over all ratings, then at each level of another factor."""
    rows: list[dict[str, Any]] = [
        {"held": label, "factor": factor.name, "a": factor.levels[a], "b": factor.levels[b]}
        | _compare(part.values[factor.codes == a], part.values[factor.codes == b])
        for label, part in [(None, layout), *layout.holding_each_level()]
        for factor in part.factors
        for a, b in combinations(range(len(factor.levels)), 2)
    ]
    return with_holm(rows)


def _compare(a: Reals, b: Reals) -> dict[str, Any]:
    """Cohen's d is (mean a - mean b) over the pooled standard deviation."""
    means = {"mean_a": a.mean(), "mean_b": b.mean()}
    if min(len(a), len(b)) < 2 or np.ptp(a) == np.ptp(b) == 0:
        return means
    t, p, df = ttest_ind(a, b, usevar="unequal")
    pooled = np.sqrt((len(a) * a.var() + len(b) * b.var()) / (len(a) + len(b) - 2))
    return means | {"t": t, "df": df, "p": p, "cohens_d": (a.mean() - b.mean()) / pooled}
