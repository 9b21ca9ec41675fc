"""How a table's values are written for a reader. The CSV files keep the full precision."""

import math
from dataclasses import dataclass

import pyarrow as pa

SMALLEST_P_SHOWN = 0.001


@dataclass(frozen=True)
class Column:
    """A table's column as text. Numbers are aligned to the right."""

    name: str
    cells: list[str]
    numeric: bool


def display_columns(table: pa.Table, digits: int) -> list[Column]:
    """Return the columns as text, with numbers rounded to `digits` decimals."""
    return [
        _display_column(name, column, digits)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]


def _display_column(name: str, column: pa.ChunkedArray, digits: int) -> Column:
    values = column.to_pylist()
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        is_p_value = name in ("p", "p_value") or name.startswith("p_")
        cells = [
            _p_value(value) if is_p_value and value is not None else _real(value, digits)
            for value in values
        ]
        return Column(name, cells, numeric=True)
    if pa.types.is_integer(column.type):
        return Column(name, [_integer(value) for value in values], numeric=True)
    return Column(name, [display_text(value) for value in values], numeric=False)


def display_text(value: object) -> str:
    """Return a value as text: nothing for None, yes or no for a flag, and a list with commas."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(display_text(part) for part in value)
    return str(value)


def _integer(value: int | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if abs(value) >= 10_000 else str(value)  # a year takes no comma


def _real(value: float | None, digits: int) -> str:
    if value is None or math.isnan(value):
        return ""
    return f"{float(value):z.{digits}f}"


def _p_value(value: float) -> str:
    return f"< {SMALLEST_P_SHOWN}" if value < SMALLEST_P_SHOWN else _real(value, 3)
