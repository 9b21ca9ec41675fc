"""Interaction plots."""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from ...outputs.reports.figures import COLOURS, MARKERS, new_figure
from .factors import Layout
from .means import group_means, margin_of_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DODGE = 0.04  # keeps the intervals of neighbouring lines apart
_CROWDED_CHARACTERS = 40


def interaction_plots(layout: Layout) -> Iterator[tuple[str, "Figure"]]:
    """A named plot for each pair of factors, or for the only one."""
    for term in combinations(range(len(layout.factors)), min(2, len(layout.factors))):
        figure = new_figure(5.6, 3.2)
        axes = figure.subplots()
        _draw(axes, Layout(layout.values, [layout.factors[position] for position in term]))
        yield layout.name(term), figure


def _draw(axes: "Axes", layout: Layout) -> None:
    across, *traced = layout.factors
    cells, cell_of_rating = layout.cells()
    counts, means, deviations = group_means(layout.values, cell_of_rating)
    margins = margin_of_error(counts, deviations)
    labels = traced[0].levels if traced else [""]
    lines = []
    for code in range(len(labels)):
        shown = cells[:, 1] == code if traced else np.ones(len(cells), dtype=bool)
        # An empty cell stays NaN, which breaks the line.
        heights, errors = np.full((2, len(across.levels)), np.nan)
        heights[cells[shown, 0]], errors[cells[shown, 0]] = means[shown], margins[shown]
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
