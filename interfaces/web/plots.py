"""Where to draw things. The templates draw them as SVG, in the page's own colours."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

MOST_DOTS = 300  # for each condition
MAP_WIDTH, MAP_HEIGHT = 560, 440
_MAP_MARGINS = np.array([56, 28])
_LETTER_WIDTH, _LINE_HEIGHT = 7.4, 14
_STRETCH = 1.5  # the weight of ranks on the map, against 1 for distances
_GOLDEN_RATIO = 0.618034  # its multiples, modulo 1, spread evenly


@dataclass(frozen=True)
class Strip:
    """One condition's items along an axis. Places are percentages of the plot."""

    condition: str
    items: int
    mean: float | None
    mean_place: float
    dots: list[tuple[float, float]]


def _ticks(low: float, high: float) -> list[float]:
    """Return about six round numbers that span a range."""
    rough = (high - low) / 6 or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def strip_plot(
    by_condition: Mapping[str, Any], span: tuple[float, float] | None = None
) -> tuple[list[Strip], list[tuple[str, float]]]:
    """Return a strip for each condition, and the ticks of the axis with their places."""
    every = np.concatenate(list(by_condition.values()))
    ticks = _ticks(*(span or (every.min(), every.max())))

    def place(value: float) -> float:
        return round(float(2 + 96 * (value - ticks[0]) / (ticks[-1] - ticks[0])), 2)

    strips = []
    for condition, values in by_condition.items():
        shown = values[:: -(-len(values) // MOST_DOTS) or 1]
        dots = [
            (place(v), round(25 + 50 * (n * _GOLDEN_RATIO % 1))) for n, v in enumerate(shown, 1)
        ]
        mean = float(values.mean()) if len(values) else None
        strips.append(Strip(condition, len(values), mean, place(mean or 0), list(dots)))
    return strips, [(f"{tick:g}", place(tick)) for tick in ticks]


def _spread(values: Any, fillers: int) -> Any:
    """Stretch an axis where the fillers crowd, so that their labels have room. The order stays."""
    ranks = np.interp(values, np.sort(values[:fillers]), np.linspace(0, 1, fillers))
    return values + _STRETCH * np.ptp(values[:fillers]) * ranks


def plane_places(matrix: Any, fillers: int) -> Any:
    """Return (x, y) on the map for each row of a matrix of vectors.

    The plane is that of the first two principal components of the first `fillers` rows, at unit
    length. The other rows are projected on it, so adding a candidate does not rearrange the rest.
    """
    products = matrix @ matrix.T
    products = np.array(products.toarray() if hasattr(products, "toarray") else products, float)
    lengths = np.sqrt(np.diag(products)).clip(1e-12)
    cosines = (products / np.outer(lengths, lengths))[:, :fillers]
    centred = cosines - cosines[:fillers].mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    sizes, axes = np.linalg.eigh(centred[:fillers])
    points = np.zeros((len(cosines), 2))
    for n, (size, axis) in enumerate(zip(sizes[::-1][:2], axes.T[::-1][:2], strict=True)):
        if size > 1e-9:
            points[:, n] = centred @ axis / np.sqrt(size) * (-1 if axis[0] > 0 else 1)
    points = np.column_stack([_spread(values, fillers) for values in points.T])
    middle, extent = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0)
    canvas = np.array([MAP_WIDTH, MAP_HEIGHT])
    return canvas / 2 + (points - middle) / extent.clip(1e-9) * (canvas - 2 * _MAP_MARGINS)


def label_places(points: Any, labels: Sequence[str]) -> list[tuple[float, float]]:
    """Return the centre of each label: the nearest place to its point that is still free."""
    taken = [(x, y, 4.0, 4.0) for x, y in points.tolist()]  # centres, and half of each size
    for (x, y), label in zip(points.tolist(), labels, strict=True):
        half_width, half_height = len(label) * _LETTER_WIDTH / 2 + 2, _LINE_HEIGHT / 2
        shifts = [
            (side * (half_width + 7) * far, line * _LINE_HEIGHT)
            for line in range(-12, 13)
            for side in (1, -1, 0)
            for far in (1, 2.2)
        ]
        shifts.sort(key=lambda s: math.hypot(max(abs(s[0]) - half_width, 0), s[1]))
        free = (
            (x + dx, y + dy)
            for dx, dy in shifts
            if half_width <= x + dx <= MAP_WIDTH - half_width
            and half_height <= y + dy <= MAP_HEIGHT - half_height
            and not any(
                abs(x + dx - a) < half_width + w and abs(y + dy - b) < half_height + h
                for a, b, w, h in taken
            )
        )
        taken.append((*next(free, (x, y - _LINE_HEIGHT)), half_width, half_height))
    return [(x, y) for x, y, _, _ in taken[len(labels) :]]
