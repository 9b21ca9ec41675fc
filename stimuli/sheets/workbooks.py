"""The cells of an xlsx, xls or ods workbook, as text."""

import io
import re
import warnings
from typing import TYPE_CHECKING, Any

from ...schema.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

Worksheets = dict[str, list[list[str]]]
MAX_CELLS = 10_000_000

_OLD_EXCEL, _ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
# calamine reports neither of these, so the workbook's XML is searched for them.
_FORMULA_WITHOUT_RESULT = re.compile(rb'<c(?![^>]*t="str")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>|</c>)')
_ROWS_MERGED_IN_ODS = re.compile(
    rb'<table:table-cell(?![^>]*columns-spanned="(?!1"))[^>]*rows-spanned="(?!1")'
)


def is_workbook(data: bytes) -> bool:
    """Whether a file's content begins as a workbook's does."""
    return data.startswith((_OLD_EXCEL, _ZIP))


def worksheets(source: str, data: bytes, max_bytes: int) -> Worksheets:
    """Return the rows of each visible worksheet, from row 1 on, by its title."""
    from python_calamine import PasswordError

    try:
        xml = _unpacked(source, data, max_bytes) if data.startswith(_ZIP) else b""
        if _ROWS_MERGED_IN_ODS.search(xml):
            message = "cells are merged over several rows. Unmerge them, or save the file as xlsx."
            raise InputError(source, None, message)
        sheets = _read_workbook(source, data, is_ods=b"<office:spreadsheet" in xml)
        if b"<f>" in xml and _FORMULA_WITHOUT_RESULT.search(xml):
            _restore_formulas(sheets, data)
        return sheets
    except PasswordError as error:
        raise InputError(source, None, "it has a password. Save a copy without one.") from error
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile and openpyxl raise many kinds for a damaged file
        message = f"not a readable xlsx, xls or ods workbook ({error}). Save it as xlsx or CSV."
        raise InputError(source, None, message) from error


def _unpacked(source: str, data: bytes, max_bytes: int) -> bytes:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > max_bytes:
            message = f"over {max_bytes // 10**6} MB when unpacked. Save it as CSV."
            raise InputError(source, None, message)
        return b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".xml"))


def _read_workbook(source: str, data: bytes, *, is_ods: bool) -> Worksheets:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = {}
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in book.sheets_metadata:
        if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
            sheets[about.name] = rows = _rows(source, sheet)
            for (top, left), (bottom, right) in [] if is_ods else sheet.merged_cell_ranges:
                if left == right:
                    _fill_down(rows[top : bottom + 1], left)
    return sheets


def _rows(source: str, sheet: "CalamineSheet") -> list[list[str]]:
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height * width > MAX_CELLS:
        raise InputError(
            source,
            None,
            f"over {MAX_CELLS:,} cells: {sheet.name!r} reaches row {height:,}, column {width:,}. "
            "Clear any stray cells, or split the sheet.",
        )
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [list(map(_text, row)) for row in values]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):  # as all of a workbook's numbers are
        return str(value).removesuffix(".0")
    return str(getattr(value, "value", value))  # an error, such as #N/A, has its text in `value`


def _restore_formulas(sheets: Worksheets, data: bytes) -> None:
    """Put back what was typed where a script stored a word like `=sum` as a formula."""
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
        book = load_workbook(io.BytesIO(data), read_only=True)
        for title, rows in sheets.items():
            book[title].reset_dimensions()  # some programs record a wrong size
            for cell in (cell for row in book[title].rows for cell in row if cell.data_type == "f"):
                rows += ([] for _ in range(cell.row - len(rows)))
                row = rows[cell.row - 1]
                row += [""] * (cell.column - len(row))
                row[cell.column - 1] = row[cell.column - 1] or str(cell.value)


def _fill_down(rows: list[list[str]], column: int) -> None:
    """Copy a merged cell, which is stored only in its first row, into its other rows."""
    for row in filter(any, rows):
        if column < len(row):
            row[column] = rows[0][column]
