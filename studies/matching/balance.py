"""Comparing conditions: how far apart they are in fit, and how alike in everything else."""

import os
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ...outputs.reports.figures import COLOURS, new_figure, save_figure
from ...schema.errors import OptionError
from ..surveys.columns import listed, squashed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CONDITIONS = 24
FIT = ("score", "rating_estimate", "surprisal")
COVARIATES = ("length", "zipf", "filler_zipf", "verb_zipf", "pair_count")
_SUMMARY = {"measure": pa.string(), "condition": pa.string(), "items": pa.int64()}
_SUMMARY |= dict.fromkeys(("mean", "sd", "min", "max", "largest_d", "p"), pa.float64())
_PANELS_ABREAST = 3

# By measure, then by condition: the values of the items that have one.
Groups = dict[str, dict[str, Any]]


def compare_conditions(
    scored: pa.Table, by: Sequence[str], plot: str | os.PathLike[str] | None
) -> pa.Table:
    """The balance table of scored items with covariates. `plot` names a file for its figure."""
    groups = group_by_condition(scored, by, (*FIT, *COVARIATES))
    if plot:
        save_figure(balance_figure(groups), Path(plot).expanduser())
    return balance_table(groups)


def group_by_condition(table: pa.Table, by: Sequence[str], measures: Sequence[str]) -> Groups:
    """Those of the measures that the table has. Several columns of conditions are crossed."""
    spelled = {squashed(name): name for name in reversed(table.column_names)}
    for name in by:
        if squashed(name) not in spelled:
            raise OptionError(f"no column {name!r}. Choose from: {listed(table.column_names)}.")
    columns = (table[spelled[squashed(name)]].to_pylist() for name in by)
    cells = [[("" if cell is None else str(cell)) or "(empty)" for cell in c] for c in columns]
    labels = np.array(list(map(", ".join, zip(*cells, strict=True))), object)
    if len(conditions := dict.fromkeys(labels)) > MOST_CONDITIONS:
        raise OptionError(
            f"{', '.join(by)} gives {len(conditions)} conditions, and at most {MOST_CONDITIONS} "
            "can be compared. Name the column of conditions."
        )
    groups = {}
    for measure in (name for name in measures if name in table.column_names):
        values = np.array(table[measure].to_pylist(), float)
        if not np.isnan(values).all():
            groups[measure] = {c: values[(labels == c) & ~np.isnan(values)] for c in conditions}
    return groups


def balance_table(groups: Groups) -> pa.Table:
    """A row for each measure and condition. `largest_d` and `p` compare all of the conditions."""
    rows = []
    for measure, by_condition in groups.items():
        compared = _compare([values for values in by_condition.values() if len(values)])
        for condition, values in by_condition.items():
            row = {"measure": measure, "condition": condition, "items": len(values), **compared}
            if len(values):
                row |= {"mean": values.mean(), "min": values.min(), "max": values.max()}
            rows.append(row | ({"sd": values.std(ddof=1)} if len(values) > 1 else {}))
    return pa.Table.from_pylist(rows, pa.schema(_SUMMARY))


def _compare(samples: list[Any]) -> dict[str, float]:
    """The Kruskal-Wallis test, and the largest gap between means in pooled standard deviations."""
    from scipy import stats

    if len(samples) < 2:
        return {}
    if not np.ptp(every := np.concatenate(samples)):
        return {"largest_d": 0.0, "p": 1.0}
    found = {"p": float(stats.kruskal(*samples).pvalue)}
    if squares := sum(len(values) * values.var() for values in samples):
        gap = max(abs(first.mean() - second.mean()) for first, second in combinations(samples, 2))
        found["largest_d"] = float(gap / np.sqrt(squares / (len(every) - len(samples))))
    return found


def balance_figure(groups: Groups) -> "Figure":
    """A panel for each measure, with each condition's items and their quartiles."""
    rows = max(-(-len(groups) // _PANELS_ABREAST), 1)
    figure, random = new_figure(8.4, 2.8 * rows), np.random.default_rng(0)
    for number, (measure, by_condition) in enumerate(groups.items(), 1):
        axes = figure.add_subplot(rows, _PANELS_ABREAST, number)
        for place, values in enumerate(by_condition.values()):
            places = place + random.uniform(-0.2, 0.2, len(values))
            axes.scatter(places, values, s=8, alpha=0.5, color=COLOURS[place % len(COLOURS)])
            if len(values):
                axes.boxplot(
                    values,
                    positions=[place],
                    widths=0.6,
                    showfliers=False,
                    medianprops={"color": "black"},
                )
        axes.set_xticks(range(len(by_condition)), list(by_condition), rotation=30, ha="right")
        axes.set_ylabel(measure)
        axes.spines[["top", "right"]].set_visible(False)
    return figure
