"""Fitting a table of scores to the width of the screen."""

import shutil
import sys

import pyarrow as pa

from ...outputs.tables import display, text_width

ROWS_TO_MEASURE = 1000
# What a reader can best do without comes first. Warnings and the user's own columns always stay.
_DETAILS = ("direct_share", "slot_frequency", "association", "resolved", "surprisal")
_IF_EMPTY = ("missing", "check", "recipient", "instrument", "location", "time", "agent", "patient")


def _width(table: pa.Table) -> int:
    shown = table.slice(0, ROWS_TO_MEASURE)
    cells = (
        [name, *map(display, column.to_pylist())]
        for name, column in zip(shown.column_names, shown.columns, strict=True)
    )
    return sum(max(map(text_width, texts)) + 2 for texts in cells) - 2


def fit_to_screen(table: pa.Table) -> tuple[pa.Table, list[str]]:
    """Return the table without as many details as it takes, and their names. Pipes get all."""
    screen = shutil.get_terminal_size(fallback=(sys.maxsize, 0)).columns
    if screen == sys.maxsize or _width(table) <= screen:
        return table, []
    names = table.column_names
    empty = [n for n in _IF_EMPTY if names.count(n) == 1 and not any(table[n].to_pylist())]
    table, left_out = table.drop_columns(empty), []
    for name in _DETAILS:
        if name in names and _width(table) > screen:
            table = table.drop_columns(name)
            left_out.append(name)
    return table, left_out
