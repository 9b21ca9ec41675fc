"""Interaction plots."""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from ...outputs.reports.figures import COLOURS, MARKERS, new_figure
from .factors import FactorLayout
from .means import group_means
from .mixed import MixedModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DODGE = 0.04  # keeps the intervals of neighbouring lines apart
_CROWDED_CHARACTERS = 40


Means = dict[tuple[int, ...], tuple[float, float]]  # by cell: the mean, and its margin of error


def interaction_plots(
    layout: FactorLayout, model: MixedModel | None
) -> Iterator[tuple[str, "Figure"]]:
    """A named plot for each pair of factors, or for the only one."""
    layout = model.layout if model else layout
    for term in combinations(range(len(layout.factors)), min(2, len(layout.factors)) or 1):
        shown = FactorLayout(layout.values, [layout.factors[position] for position in term])
        figure = new_figure(5.6, 3.2)
        _draw(figure.subplots(), shown, _means(shown, model))
        yield layout.name(term), figure


def _means(layout: FactorLayout, model: MixedModel | None) -> Means:
    """The model's means, and in cells for which it has none, plain ones without an interval."""
    cells, cell_of_rating = layout.cells()
    plain = group_means(layout.values, cell_of_rating)[1]
    means = {tuple(cell): (mean, np.nan) for cell, mean in zip(cells.tolist(), plain, strict=True)}
    for cell, found in (model.means(layout.factors) if model else {}).items():
        means[cell] = found["estimate"], found["ci_high"] - found["estimate"]
    return means


def _draw(axes: "Axes", layout: FactorLayout, means: Means) -> None:
    across, *traced = layout.factors
    labels = traced[0].levels if traced else [""]
    lines = []
    for code in range(len(labels)):
        cells = [(level, code) if traced else (level,) for level in range(len(across.levels))]
        # An empty cell is NaN, which breaks the line.
        heights, errors = np.array([means.get(cell, (np.nan, np.nan)) for cell in cells]).T
        places = np.arange(len(across.levels)) + _DODGE * (code - (len(labels) - 1) / 2)
        colour, marker = COLOURS[code % len(COLOURS)], MARKERS[code % (len(MARKERS) - 1)]
        lines.append(axes.errorbar(places, heights, errors, color=colour, marker=marker, capsize=3))
    axes.set_xticks(range(len(across.levels)), across.levels)
    if sum(map(len, across.levels)) > _CROWDED_CHARACTERS:
        axes.tick_params("x", labelrotation=90)
    axes.set(xlabel=across.name, ylabel="mean rating", xlim=(-0.4, len(across.levels) - 0.6))
    # Every plot spans all the ratings, so that a small effect looks small.
    axes.update_datalim([(0, layout.values.min()), (0, layout.values.max())])
    axes.autoscale_view(scalex=False)
    axes.spines[["top", "right"]].set_visible(False)
    if traced:
        title = traced[0].name
        axes.legend(
            lines, labels, title=title, frameon=False, loc="upper left", bbox_to_anchor=(1, 1)
        )
