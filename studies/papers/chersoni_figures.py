"""The two figures of Chersoni et al. (2017)."""

from statistics import mean
from typing import TYPE_CHECKING

from ...outputs.reports.figures import COLOURS, MARKERS, new_figure
from . import published
from .common import Row, all_scored, select

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CONDITIONS = {"bicknell": ("congruent", "incongruent"), "chow": ("normal", "reversed")}
_PUBLISHED_K = 20


def scores_by_condition(items: list[Row]) -> "Figure":
    """The scores of the plausible and the implausible items, for each model."""
    figure = new_figure(7.2, 3.4)
    for axes, (dataset, labels) in zip(figure.subplots(1, 2), _CONDITIONS.items(), strict=True):
        scored = [item for item in select(items, dataset=dataset) if item["score"] is not None]
        scores = [[i["score"] for i in select(scored, plausible=truth)] for truth in ("1", "0")]
        drawn = axes.boxplot(scores, widths=0.5, patch_artist=True, medianprops={"color": "black"})
        for box, colour in zip(drawn["boxes"], COLOURS, strict=False):
            box.set_facecolor((colour, 0.55))
        counted = [f"{label} ({len(some)})" for label, some in zip(labels, scores, strict=True)]
        axes.set_xticks([1, 2], counted)
        axes.set(title=dataset.title(), ylabel="cosine")
        _finish(axes, empty=not scored)
    return figure


def mean_accuracy_by_k(results: list[Row], model: str) -> dict[int, float]:
    """The mean of Accuracy 1 and 2, in percent, for each k that has both."""
    own = select(results, model=model)
    by_k = {k: select(own, k=k) for k in sorted({row["k"] for row in own})}
    return {k: 100 * mean(r["value"] for r in rows) for k, rows in by_k.items() if all_scored(rows)}


def accuracy_by_k(results: list[Row]) -> "Figure":
    """Each model's accuracy by the number of fillers."""
    figure = new_figure(7.2, 3.4)
    axes = figure.subplots()
    axes.axhline(50, color="grey", linestyle=":", label="chance")
    models = sorted({row["model"] for row in results}, key=["deps", "boa", "bow"].index)
    for model, colour, marker in zip(models, COLOURS, MARKERS, strict=False):
        ours = mean_accuracy_by_k(results, model)
        axes.plot(list(ours), list(ours.values()), color=colour, marker=marker, label=model.upper())
        in_paper = mean(published.BICKNELL[model, "sum"].values())
        axes.plot(_PUBLISHED_K, in_paper, color=colour, marker=marker, fillstyle="none", ms=9)
    axes.set_xticks(sorted({row["k"] for row in results}))
    axes.set(xlabel="k, the number of fillers", ylabel="mean accuracy (%)")
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    _finish(axes, empty=not all_scored(results))
    return figure


def _finish(axes: "Axes", *, empty: bool) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    if empty:
        axes.text(0.5, 0.6, "too few items have a score", ha="center", transform=axes.transAxes)
