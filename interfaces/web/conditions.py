"""A comparison of conditions for a page. The numbers are those of `score --by`."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
from flask import Response

from ...schema.errors import check_choice
from ...studies.matching import balance
from .plots import Strip, strip_plot
from .responses import send_written, typed

MEASURES = {
    "rating_estimate": "Estimated rating",
    "score": "Score",
    "surprisal": "Surprisal",
    "zipf": "Frequency (Zipf)",
    "length": "Length",
}
_RATING_SCALE = (1.0, 7.0)
_MOST_LIKELY_CONDITIONS = 8


@dataclass(frozen=True)
class Comparison:
    """One measure plotted by condition, and a table of all the measures."""

    measure: str
    measures: dict[str, str]
    strips: list[Strip]
    ticks: list[tuple[str, float]]
    table: pa.Table


def condition_columns(table: pa.Table, names: Sequence[str]) -> list[str]:
    """Return those of the named columns that group the rows into a few conditions."""
    sizes = {name: len(table[name].unique()) for name in names}
    return [
        name
        for name, size in sizes.items()
        if 1 < size <= balance.MOST_CONDITIONS and (size < len(table) or _is_named_so(name))
    ]


def _is_named_so(column: str) -> bool:
    return column.lower().startswith(("cond", "plausib", "typical", "congru"))


def likely_condition(table: pa.Table, columns: Sequence[str]) -> str:
    """Return the column to compare by until the user chooses one, or ""."""
    few = [
        name
        for name in columns
        if len(table[name].unique()) <= _MOST_LIKELY_CONDITIONS
        and not str(table[name][0].as_py()).isdecimal()
    ]
    return next(iter([*filter(_is_named_so, columns), *few]), "")


def compare(scored: pa.Table, by: Sequence[str]) -> Comparison | None:
    """Compare the conditions in the measure that the address names. None if nothing is scored."""
    groups = balance.group_by_condition(scored, by, (*balance.FIT, *balance.COVARIATES))
    if not (measures := {name: label for name, label in MEASURES.items() if name in groups}):
        return None
    measure = typed("measure") if typed("measure") in measures else next(iter(measures))
    span = _RATING_SCALE if measure == "rating_estimate" else None
    strips, ticks = strip_plot(groups[measure], span)
    return Comparison(measure, measures, strips, ticks, balance.balance_table(groups))


def send_figure(scored: pa.Table, by: Sequence[str], format: str) -> Response:
    """Send the figure that `score --by --plot` draws."""
    check_choice("format", format, ("png", "pdf", "svg"))
    return send_written(
        f"conditions.{format}", lambda path: balance.compare_conditions(scored, by, path)
    )
