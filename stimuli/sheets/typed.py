"""Finding the numbers in a user's sheet, for SQL and for workbooks."""

import os
import re
from dataclasses import replace

import pyarrow as pa

from ...schema.errors import InputError
from .grids import read_file, read_grid
from .sheet import NO_VALUE, Sheet, is_number, shape_sheet

_CODE = re.compile(r"[-+−]?(0[0-9]|[0-9]{16,}$)")  # 007, or more digits than a float keeps


def _are_numbers(cells: set[str]) -> bool:
    if not cells or not all(map(is_number, cells)) or any(map(_CODE.match, cells)):
        return False
    decimals = [cell for cell in cells if "." in cell]
    return len({cell.rstrip("0") for cell in decimals}) == len(decimals)  # 1.1 beside 1.10


def read_typed(path: str | os.PathLike[str]) -> pa.Table:
    """Read a sheet, with numbers in the columns that hold only numbers. All else stays text."""
    grid = read_grid(*read_file(path), None, None)
    if grid.separator == " " and len(grid.rows[0]) == 1:  # one column, with phrases in it
        grid = replace(grid, rows=[[" ".join(row)] for row in grid.rows], separator="\t")
    sheet = shape_sheet(grid, columns=None, is_header=None)
    columns = {}
    for name, cells in sheet.cells.items():
        if _are_numbers(filled := set(cells) - {"", "NA"}):
            whole = all(cell.lstrip("-").isdigit() for cell in filled)
            columns[name] = pa.array(sheet.numbers(name)).cast(
                pa.int64() if whole else pa.float64()
            )
        else:
            columns[name] = pa.array([cell or None for cell in cells], pa.string())
    return pa.table(columns)


def for_workbook(table: pa.Table) -> pa.Table:
    """Return the table with numbers in the text columns that hold them. `n/a` stays text."""
    return pa.table(list(map(_with_numbers, table.columns)), names=table.column_names)


def _with_numbers(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if not pa.types.is_string(column.type):
        return column
    cells = [cell or "" for cell in column.to_pylist()]
    filled = {cell for cell in cells if cell.lower() not in NO_VALUE}
    if not _are_numbers(filled):
        return column
    sheet = Sheet("", pa.table({}), [0] * len(cells), {"": cells}, separator=",")
    try:
        numbers = sheet.numbers("")
    except InputError:  # 1,234 can be read in two ways
        return column
    kinds = pa.array([int(number is None) for number in numbers], pa.int8())
    texts = pa.array([cell or None for cell in cells], pa.string())
    return pa.UnionArray.from_sparse(kinds, [pa.array(numbers, pa.float64()), texts])
