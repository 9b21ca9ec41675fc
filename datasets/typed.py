"""A user's sheet as a table for SQL."""

import os

import pyarrow as pa

from themafit.datasets.sheets import is_number, read_sheet


def read_typed(path: str | os.PathLike[str]) -> pa.Table:
    """Columns that hold only numbers become numbers. All else stays text, as typed."""
    sheet = read_sheet(path)
    columns = {}
    for name, cells in sheet.cells.items():
        filled = set(cells) - {"", "NA"}
        is_code = any(
            cell[:2].isdigit() and len(cell) > 1 and cell[0] == "0" for cell in filled
        )  # 007
        if filled and all(map(is_number, filled)) and not is_code:
            whole = all(cell.lstrip("-").isdigit() and len(cell) < 16 for cell in filled)
            columns[name] = pa.array(sheet.numbers(name)).cast(
                pa.int64() if whole else pa.float64()
            )
        else:
            columns[name] = pa.array([cell or None for cell in cells], pa.string())
    return pa.table(columns)
