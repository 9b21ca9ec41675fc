"""Mean ratings: of each cell of the design, and of each item."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from scipy import stats

from .arrays import Codes, Reals
from .factors import UNDEFINED, FactorLayout
from .plan import Plan
from .ratings import Ratings


def group_means(values: Reals, groups: Codes) -> tuple[Codes, Reals, Reals]:
    """Each group's count, mean and standard deviation, which is NaN for a single rating."""
    counts = np.bincount(groups)
    means = np.bincount(groups, values) / counts
    squares = np.bincount(groups, (values - means[groups]) ** 2)
    return counts, means, np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan))


def margin_of_error(counts: Codes, deviations: Reals) -> Reals:
    """Half the width of a mean's 95% t interval."""
    return np.asarray(stats.t.ppf(0.975, counts - 1) * deviations / np.sqrt(counts))


def cell_means(layout: FactorLayout) -> pa.Table:
    """A row for each cell that has ratings: its mean, standard deviation and t interval."""
    cells, cell_of_rating = layout.cells()
    counts, means, deviations = group_means(layout.values, cell_of_rating)
    margin = margin_of_error(counts, deviations)
    levels = {
        factor.name: [factor.levels[code] for code in codes]
        for factor, codes in zip(layout.factors, cells.T, strict=True)
    }
    figures = {"ratings": counts, "mean": means, "sd": deviations}
    return _table(levels, figures | {"ci_low": means - margin, "ci_high": means + margin})


def item_means(ratings: Ratings, plan: Plan, stimuli: Codes) -> pa.Table:
    """One row for each item in each condition, fillers included, as `eval` reads it."""
    first_rows = np.unique(stimuli, return_index=True)[1]
    labels = {
        column: [ratings.sheet.cells[column][row] or None for row in first_rows]
        for column in ratings.naming_columns
    }
    for factor in plan.factors:
        codes = factor.codes[first_rows]
        labels[factor.name] = [None if c == UNDEFINED else factor.levels[c] for c in codes]
    counts, means, deviations = group_means(ratings.values, stimuli)
    return _table(labels, {"rating": means, "rating_sd": deviations, "rating_count": counts})


def _table(labels: Mapping[str, Sequence[str | None]], figures: Mapping[str, object]) -> pa.Table:
    """A user's column that has the name of one of ours gets an underscore."""
    columns = {}
    for name, cells in labels.items():
        while name in figures or name in columns:
            name += "_"
        columns[name] = pa.array(cells, pa.string())
    numbers = {name: pa.array(values, from_pandas=True) for name, values in figures.items()}
    return pa.table(columns | numbers)
