"""The cells of an xlsx workbook, as text."""

import io
import re
import warnings
from typing import Any

from ...schema.errors import InputError

MAX_CELLS = 10_000_000

_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def worksheets(source: str, data: bytes, max_bytes: int) -> dict[str, list[list[str]]]:
    """The rows of each visible worksheet by its title, from row 1 on."""
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                message = f"over {max_bytes // 10**6} MB when unpacked. Save it as CSV."
                raise InputError(source, None, message)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
            return _read_workbook(source, data)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no exception of its own for a damaged file
        message = f"not a readable xlsx workbook ({error}). Save it again as xlsx or CSV."
        raise InputError(source, None, message) from error


def _read_workbook(source: str, data: bytes) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    sheets = {}
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        if sheet.sheet_state != "visible":
            continue
        with sheet._get_source() as file:  # the streaming reader has no public way to merges
            xml = file.read()
        rows = _rows(source, sheet)
        if b"<f>" in xml:
            typed = load_workbook(io.BytesIO(data), read_only=True)[sheet.title]
            _restore_uncomputed(rows, sheet, typed)
        for reference in _MERGED_RANGE.findall(xml):
            _fill_down(rows, reference.decode())
        sheets[sheet.title] = rows
    return sheets


def _rows(source: str, sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    rows, cells = [], 0
    for values in sheet.iter_rows(values_only=True):
        cells += len(values) or 1
        if cells > MAX_CELLS:
            raise InputError(source, None, f"over {MAX_CELLS:,} cells. Split the sheet.")
        rows.append([_text(value) for value in values])
    return rows


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)


def _restore_uncomputed(rows: list[list[str]], computed: Any, typed: Any) -> None:
    """Scripts store a word like `=sum` as a formula with no result. Keep what was typed."""
    typed.reset_dimensions()
    for row, results, formulas in zip(rows, computed.rows, typed.values, strict=True):
        for position, (result, formula) in enumerate(zip(results, formulas, strict=True)):
            if result.value is None and result.data_type == "n":
                row[position] = _text(formula)


def _fill_down(rows: list[list[str]], reference: str) -> None:
    """A verb merged over several rows belongs to each, but is stored only in the first."""
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(reference)
    if left != right or top > len(rows) or left > len(rows[top - 1]):
        return
    for row in rows[top:bottom]:
        if any(row):
            row.extend([""] * (left - len(row)))
            row[left - 1] = rows[top - 1][left - 1]
