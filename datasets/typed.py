"""Finding the numbers in a user's sheet, for SQL and for workbooks."""

import os
import re

import pyarrow as pa

from themafit.datasets.sheets import NO_VALUE, Sheet, is_number, read_sheet
from themafit.schema.errors import InputError

_CODE = re.compile(r"[-+−]?(0[0-9]|[0-9]{16,}$)")  # 007, or more digits than a float keeps


def _are_numbers(cells: set[str]) -> bool:
    return bool(cells) and all(map(is_number, cells)) and not any(map(_CODE.match, cells))


def read_typed(path: str | os.PathLike[str]) -> pa.Table:
    """Columns that hold only numbers become numbers. All else stays text, as typed."""
    sheet = read_sheet(path)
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
    """With numbers in the text columns that hold them. A mark such as `n/a` stays beside them."""
    return pa.table(list(map(_with_numbers, table.columns)), names=table.column_names)


def _with_numbers(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if not pa.types.is_string(column.type):
        return column
    cells = [cell or "" for cell in column.to_pylist()]
    filled = {cell for cell in cells if cell.lower() not in NO_VALUE}
    decimals = [cell for cell in filled if "." in cell]
    # Labels such as 1.1 and 1.10 would become one.
    if not _are_numbers(filled) or len({cell.rstrip("0") for cell in decimals}) < len(decimals):
        return column
    sheet = Sheet("", pa.table({}), [0] * len(cells), {"": cells}, separator=",")
    try:
        numbers = sheet.numbers("")
    except InputError:  # 1,234 can be read in two ways
        return column
    kinds = pa.array([int(number is None) for number in numbers], pa.int8())
    texts = pa.array([cell or None for cell in cells], pa.string())
    return pa.UnionArray.from_sparse(kinds, [pa.array(numbers, pa.float64()), texts])
