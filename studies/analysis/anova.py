"""Factorial ANOVA with Type II tests and the HC3 covariance, as car::Anova(white.adjust = "hc3").

The full model has one mean for each cell that holds ratings, and those means are independent. So a
term's Wald statistic is the rise in their weighted residual sum of squares when the term leaves
the model. Unlike statsmodels' anova_lm, this stays right when cells are empty: the term only loses
degrees of freedom.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import stats
from statsmodels.regression.linear_model import OLS

from .arrays import Codes, Reals
from .factors import FactorLayout, Term

ANOVA = pa.schema(
    {
        "term": pa.string(),
        "df": pa.int64(),
        "df_residual": pa.int64(),
        "F": pa.float64(),
        "p": pa.float64(),
        "partial_eta_squared": pa.float64(),
        "correction": pa.string(),
    }
)


def anova(layout: FactorLayout) -> list[dict[str, Any]]:
    """One row for each term. F is missing where the term cannot be tested.

    Partial eta squared is SS(term) / (SS(term) + SS(residual)), from Type II sums of squares.
    HC3 is undefined when a cell's ratings are all alike; the correction is then `none`.
    """
    cells, cell_of_rating = layout.cells()
    counts = np.bincount(cell_of_rating)
    df_residual = len(layout.values) - len(cells)
    varied = [np.ptp(layout.values[cell_of_rating == cell]) > 0 for cell in range(len(cells))]
    rows: list[dict[str, Any]] = [
        {"term": layout.name(term), "df_residual": df_residual} for term in layout.terms()
    ]
    if not any(varied):
        return rows
    fit = OLS(layout.values, np.eye(len(cells))[cell_of_rating]).fit()
    variances = fit.HC3_se**2 if all(varied) else fit.scale / counts
    for term, row in zip(layout.terms(), rows, strict=True):
        rivals = [other for other in layout.terms() if not set(term) <= set(other)]
        models = _indicators(cells, rivals), _indicators(cells, [*rivals, term])
        row["df"] = df = int(np.linalg.matrix_rank(models[1]) - np.linalg.matrix_rank(models[0]))
        if df:
            row["F"] = _gain(fit.params, 1 / variances, *models) / df
            row["p"] = stats.f.sf(row["F"], df, df_residual)
            sum_of_squares = _gain(fit.params, counts.astype(float), *models)
            row["partial_eta_squared"] = sum_of_squares / (sum_of_squares + fit.ssr)
            row["correction"] = "HC3" if all(varied) else "none"
    return rows


def follow_ups(layout: FactorLayout) -> list[dict[str, Any]]:
    """The ANOVA again at each level of each factor."""
    return [
        {"held": label, **row} for label, held in layout.holding_each_level() for row in anova(held)
    ]


def _indicators(cells: Codes, terms: Sequence[Term]) -> Reals:
    """A design matrix over the cells: an intercept, and a column for each level of each term."""
    columns = [np.ones((len(cells), 1))]
    for term in terms:
        levels, codes = np.unique(cells[:, term], axis=0, return_inverse=True)
        columns.append(np.eye(len(levels))[codes.ravel()])
    return np.hstack(columns)


def _gain(means: Reals, weights: Reals, smaller: Reals, larger: Reals) -> float:
    """How much more of the means' weighted sum of squares the larger model explains."""
    root = np.sqrt(weights)

    def fitted(model: Reals) -> Reals:
        weighted = model * root[:, None]
        return np.asarray(weighted @ np.linalg.lstsq(weighted, means * root, rcond=1e-10)[0])

    return float(np.sum((fitted(larger) - fitted(smaller)) ** 2))
