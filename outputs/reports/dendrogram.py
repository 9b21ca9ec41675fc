"""A slot's fillers as a tree, coloured by cluster."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ...schema.words import printable, split_word
from ...scoring.prototypes.clustering import Array, dendrogram
from .figures import COLOURS, new_figure, save_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BETWEEN_CLUSTERS = "#a0a7b0"
_LONGEST_LABEL = 40
_INCHES_PER_FILLER = 0.2


def save_dendrogram(table: pa.Table, gram: Array, title: str, path: Path) -> None:
    """Write the figure in the format that the file's suffix names."""
    save_figure(dendrogram_figure(table, gram, title), path)


def dendrogram_figure(table: pa.Table, gram: Array, title: str) -> "Figure":
    """Draw how a slot's fillers cluster.

    `table` has cluster, rank and filler. `gram` has their vectors' dot products, by rank.
    """
    fillers = table.sort_by("rank").to_pylist()
    merges = dendrogram(gram) if len(fillers) > 1 else np.zeros((0, 4))
    order = _leaf_order(merges, len(fillers))
    # Colours go down the page, so that neighbours differ even when the palette repeats.
    clusters = list(dict.fromkeys(fillers[leaf]["cluster"] for leaf in order))
    colours = [COLOURS[clusters.index(row["cluster"]) % len(COLOURS)] for row in fillers]

    figure = new_figure(5.2, 1.1 + _INCHES_PER_FILLER * max(len(fillers), 2))
    axes = figure.subplots()
    _draw_branches(axes, merges, order, [row["cluster"] for row in fillers], colours)
    labels = [f"{_label(fillers[n]['filler'])} ({fillers[n]['cluster']})" for n in order]
    axes.set_yticks(range(len(order)), labels)
    for label, leaf in zip(axes.get_yticklabels(), order, strict=True):
        label.set_color(colours[leaf])
    axes.set(title=_shortened(title), xlabel="mean cosine distance")
    axes.set(xlim=(0, 1.02 * merges[:, 2].max(initial=1)), ylim=(len(order) - 0.4, -0.6))
    axes.tick_params("y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    return figure


def _shortened(text: str) -> str:
    shown = printable(text)
    return shown if len(shown) <= _LONGEST_LABEL else shown[: _LONGEST_LABEL - 1] + "…"


def _label(word: str) -> str:
    return _shortened(split_word(word)[0])


def _leaf_order(merges: Array, size: int) -> list[int]:
    """Return the leaves from top to bottom. The branch with the better filler comes first."""
    leaves = [[leaf] for leaf in range(size)]
    for left, right, *_ in merges:
        upper, lower = sorted((leaves[int(left)], leaves[int(right)]), key=min)
        leaves.append(upper + lower)
    return leaves[-1]


def _draw_branches(
    axes: "Axes", merges: Array, order: list[int], clusters: list[int], colours: list[str]
) -> None:
    # A node is its distance, its place down the page, and a leaf if it lies within one cluster.
    nodes: list[tuple[float, float, int | None]] = [
        (0.0, order.index(leaf), leaf) for leaf in range(len(order))
    ]
    for left, right, distance, _ in merges:
        children = nodes[int(left)], nodes[int(right)]
        (_, top, one), (_, bottom, other) = children
        together = one is not None and other is not None and clusters[one] == clusters[other]
        for start, place, leaf in children:
            colour = _BETWEEN_CLUSTERS if leaf is None else colours[leaf]
            axes.plot([start, distance], [place, place], color=colour, linewidth=1.2)
        colour = colours[one] if together and one is not None else _BETWEEN_CLUSTERS
        axes.plot([distance, distance], [top, bottom], color=colour, linewidth=1.2)
        nodes.append((distance, (top + bottom) / 2, one if together else None))
