"""A table of text from CSV, TSV, space-separated or xlsx files, however they were saved."""

import math
import os
import re
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest
from statistics import median_high, mode

import pyarrow as pa

from ...schema.errors import InputError
from ...schema.notes import note
from .grids import TOP_ROWS, Grid, HeaderTest, Row, read_file, read_grid
from .workbooks import MAX_CELLS

_NUMBER = re.compile(r"[-+−]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
NO_VALUE = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".", "-", "–", "—"}


@dataclass(frozen=True)
class Sheet:
    """A user's table, with the file and lines that messages about it should name."""

    source: str
    table: pa.Table
    lines: list[int]  # where each row starts in the file
    cells: dict[str, list[str]]  # the table's text by column; "" for an empty cell
    header_line: int | None = None
    separator: str | None = None

    def error(self, row: int, message: str) -> InputError:
        """Return an error that names the file and the line of a row."""
        return InputError(self.source, self.lines[row], message)

    def numbers(self, column: str) -> list[float | None]:
        """Return a column's numbers, read with a decimal point or comma. Empty and NA give None."""
        if column not in self.cells:
            message = f"no column {column!r}. Choose from: {', '.join(self.cells)}."
            raise InputError(self.source, self.header_line, message)
        cells = self.cells[column]
        values: dict[str, float | None] = dict.fromkeys(cells)
        for cell in values:
            if is_number(cell):
                values[cell] = float(cell.replace(",", ".").replace("−", "-"))
            elif cell.lower() not in NO_VALUE:
                raise self.error(
                    cells.index(cell),
                    f"{cell!r} in column {column!r} is not a number. "
                    "Write it like 6.5 or 6,5, or leave the cell empty.",
                )
        if cell := self._perhaps_thousands([c for c, v in values.items() if v is not None]):
            raise self.error(
                cells.index(cell),
                f"{cell!r} in column {column!r} may have a decimal mark or a thousands mark. "
                "Write the column with decimal points and no thousands marks.",
            )
        return [values[cell] for cell in cells]

    def _perhaps_thousands(self, numbers: list[str]) -> str:
        """Return a number like 1,234 if the sheet suggests that its mark is no decimal mark."""
        commas = [number for number in numbers if "," in number]
        points = [number for number in numbers if "." in number]
        if commas and (points or self.separator == ",") and all(map(_THOUSANDS.fullmatch, commas)):
            return commas[0]
        if commas and points and all(map(_THOUSANDS.fullmatch, points)):
            return points[0]
        return ""


def is_number(cell: str) -> bool:
    """Whether a cell is a finite number, with a decimal point or comma."""
    if not _NUMBER.fullmatch(cell):
        return False
    return math.isfinite(float(cell.replace(",", ".").replace("−", "-")))


def read_sheet(
    path: str | os.PathLike[str],
    *,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    is_header: HeaderTest | None = None,
) -> Sheet:
    """Read a sheet; "-" is standard input.

    `columns` names the columns of a file with no header. `is_header` picks the header from among
    the title rows; if it picks none, the header is the first row as wide as the table.
    Any row with content that is left out is logged as a warning.
    """
    grid = read_grid(*read_file(path), encoding, is_header)
    return shape_sheet(grid, columns=columns, is_header=is_header)


def shape_sheet(
    grid: Grid, *, columns: Sequence[str] | None, is_header: HeaderTest | None
) -> Sheet:
    """Find the header and the data in a grid. The options are those of `read_sheet`."""
    header, start = _locate_table(grid, columns, is_header)
    for above in range(start if header is None else header):
        title = " ".join(filter(None, grid.rows[above]))
        note("%s:%d: passed over as a title: %.60s", grid.source, grid.lines[above], title)
    header_line = None if header is None else grid.lines[header]
    heading = [] if header is None else grid.rows[header]
    if heading and columns:
        note("%s:%d: --columns replaces this header.", grid.source, header_line)
    rows, lines = _body(grid, start, heading)
    if heading and _has_row_names(grid, heading, rows):
        heading = ["", *heading]
    _check_widths(grid, rows, lines, len(heading) or _usual_length(rows, columns))
    body = [list(column) for column in zip_longest(*rows, fillvalue="")]
    body += [[""] * len(rows) for _ in heading[len(body) :]]
    names = _names_by_position(grid.source, columns, body) if columns else heading
    named = [
        (name or f"column{position}", column)
        for position, (name, column) in enumerate(zip_longest(names, body), 1)
        if name or any(column)
    ]
    check_distinct(grid.source, header_line, [name for name, _ in named])
    cells = dict(named)
    return Sheet(grid.source, text_table(cells), lines, cells, header_line, grid.separator)


def check_distinct(source: str, line: int | None, names: Sequence[str]) -> None:
    """Refuse a header in which two columns have one name."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(source, line, f"{count} columns are named {name!r}. Rename one.")


def text_table(cells: dict[str, list[str]]) -> pa.Table:
    """Return columns of text as an Arrow table."""
    return pa.Table.from_arrays([text_array(column) for column in cells.values()], list(cells))


def text_array(cells: list[str]) -> pa.Array:
    """Return the cells as an Arrow array."""
    # pa.array would import pandas, which takes longer than reading most sheets.
    text = "".join(cells)
    sizes = map(len, cells if text.isascii() else map(str.encode, cells))
    offsets = array("i", accumulate(sizes, initial=0))
    return pa.StringArray.from_buffers(
        len(cells), pa.py_buffer(offsets), pa.py_buffer(text.encode())
    )


def first_full_row(grid: Grid) -> int:
    """Return the position of the first row that is as wide as the table, and so is no title."""
    top = grid.rows[:TOP_ROWS]
    widths = [extent for extent in map(_extent, top) if extent > 1]
    width = mode(reversed(widths or [1]))  # on a tie, the lower rows win
    for position, row in enumerate(top):
        if grid.separator == " ":  # a title has any number of words
            if len(row) == width:
                return position
        elif _extent(row) >= width and sum(map(bool, row)) >= min(2, width):
            return position
    return 0


def _extent(row: Row) -> int:
    return max(position for position, cell in enumerate(row, 1) if cell)


def _locate_table(
    grid: Grid, columns: Sequence[str] | None, is_header: HeaderTest | None
) -> tuple[int | None, int]:
    """Return the positions of the header, if there is one, and of the first row of data."""
    rows, first = grid.rows, first_full_row(grid)
    if columns:
        given = [name.strip().lower() for name in columns]
        for position, row in enumerate(rows[: first + 1]):
            if [cell.lower() for cell in row if cell] == given or (is_header and is_header(row)):
                return position, position + 1
        while first and grid.separator != " " and sum(map(bool, rows[first - 1])) > 1:
            first -= 1  # data with empty cells at the end
        return None, first
    for position, row in enumerate(rows[:TOP_ROWS]):
        is_prose = grid.separator == " " and position < first and len(rows[first]) != len(row) + 1
        if is_header and is_header(row) and not is_prose:
            below = rows[position + 1 : position + 2]
            if not (below and _extent(below[0]) > _extent(row) and is_header(below[0])):
                return position, position + 1
    if first and _is_short_header(rows[first - 1], rows[first]):
        first -= 1
    return first, first + 1


def _is_short_header(row: Row, below: Row) -> bool:
    """Whether `row` is a header with no name for R's row names or for a column of notes."""
    is_wide = sum(map(bool, row)) > 1 and _extent(below) > _extent(row) > _extent(below) / 2
    return is_wide and any(map(is_number, below)) and not any(map(is_number, row))


def _body(grid: Grid, start: int, heading: Row) -> tuple[list[Row], list[int]]:
    rows, lines = grid.rows[start:], grid.lines[start:]
    if heading in rows:  # as in files joined by cat
        repeats = [line for row, line in zip(rows, lines, strict=True) if row == heading]
        message = "%s:%d: passed over the repeated header (%d in all)."
        note(message, grid.source, repeats[0], len(repeats))
        lines = [line for row, line in zip(rows, lines, strict=True) if row != heading]
        rows = [row for row in rows if row != heading]
    if not rows:
        message = "no rows follow the header. If the file has no header, give --columns."
        raise InputError(grid.source, grid.lines[start - 1], message)
    return rows, lines


def _has_row_names(grid: Grid, heading: Row, rows: list[Row]) -> bool:
    """Whether each row starts with a distinct name that has no heading, as R's write.table does."""
    if any(len(row) != len(heading) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    names = {row[0] for row in rows}
    return len(names) == len(rows) and (grid.quotes_first_cells or all(map(str.isdigit, names)))


def _usual_length(rows: list[Row], columns: Sequence[str] | None) -> int:
    return max(median_high(map(len, rows[:TOP_ROWS])), len(columns or ()))


def _check_widths(grid: Grid, rows: list[Row], lines: list[int], width: int) -> None:
    lengths = set(map(len, rows))
    if max(*lengths, width) * len(rows) > MAX_CELLS:
        raise InputError(grid.source, None, f"over {MAX_CELLS:,} cells. Split the sheet.")
    if grid.separator is None or lengths == {width}:
        return
    for row, line in zip(rows, lines, strict=True):
        # Spaces cannot show which of a short row's cells is the empty one.
        if any(row[width:]) or (grid.separator == " " and len(row) < width):
            raise InputError(
                grid.source,
                line,
                f"expected {width} cells separated by {grid.separator!r}, found {len(row)}. "
                "Give each column a name and each row one cell for it, "
                "with double quotes around a cell that holds the separator.",
            )


def _names_by_position(source: str, columns: Sequence[str], body: list[list[str]]) -> list[str]:
    """Return a name for each column. The user may leave out the empty columns, or the last ones."""
    names = [name.strip() for name in columns]
    if len(names) > len(body):
        message = f"--columns gives {len(names)} names, but the sheet has {len(body)} columns."
        raise InputError(source, None, f"{message} Give one name for each.")
    filled = [any(column) for column in body]
    if len(names) > sum(filled):
        return names
    remaining = iter(names)
    return [next(remaining, "") if is_filled else "" for is_filled in filled]
