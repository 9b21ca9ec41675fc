"""Rows as text or as a file, a batch at a time. Whatever the format, text stays text."""

import codecs
import csv
import json
import logging
import math
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, TextIO, TypeAlias

import pyarrow as pa

from ..schema.errors import OptionError, check_choice
from ..schema.files import replacing
from ..schema.manifest import check_result_file
from ..schema.result_files import writing_results
from ..schema.words import printable

log = logging.getLogger("themafit")

TableOrStream: TypeAlias = pa.Table | pa.RecordBatchReader
BATCH_ROWS = 10_000
SHEET_ROWS = 1_048_575  # Excel's limit, less the header
CELL_CHARACTERS = 32_767  # Excel's limit

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_EXCEL_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel shows _x0041_ as A
_BREAKS_TSV = re.compile(r"[\t\r\n]")


def _batches(rows: TableOrStream) -> Iterator[list[list[Any]]]:
    """Yield each batch as a list of columns of Python values."""
    for batch in rows.to_batches() if isinstance(rows, pa.Table) else rows:
        for start in range(0, batch.num_rows, BATCH_ROWS):
            yield [_values(column) for column in batch.slice(start, BATCH_ROWS).columns]


def _values(column: pa.Array) -> list[Any]:
    if getattr(column.type, "unit", None) == "ns" and not pa.types.is_duration(column.type):
        column = column.cast(pa.string())  # finer than Python's own times
    values: list[Any] = column.to_pylist()
    if pa.types.is_decimal(column.type):  # what SQL's sum() gives
        number = int if column.type.scale == 0 else float
        return [value if value is None else number(value) for value in values]
    return values


def without_decimals(table: pa.Table) -> pa.Table:
    """Return the table with SQL's decimals, which pandas cannot compute with, as numbers."""

    def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pa.types.is_decimal(column.type):
            return column
        try:  # Arrow's direct cast to a float is not always the nearest
            return column.cast(pa.string()).cast(pa.float64() if column.type.scale else pa.int64())
        except pa.ArrowInvalid:
            raise OptionError("a whole number is over 64 bits. Cast it to DOUBLE.") from None

    return pa.Table.from_arrays(list(map(plain, table.columns)), table.column_names)


def _write_tsv(rows: TableOrStream, out: TextIO) -> None:
    def cells(values: list[Any]) -> list[str]:
        texts = ["" if value is None else str(value) for value in values]
        if not _BREAKS_TSV.search("".join(texts)):
            return texts
        return ['"' + t.replace('"', '""') + '"' if _BREAKS_TSV.search(t) else t for t in texts]

    out.write("\t".join(cells(rows.schema.names)) + "\n")
    for columns in _batches(rows):
        out.write("\n".join(map("\t".join, zip(*map(cells, columns), strict=True))) + "\n")


def _looks_like_formula(value: Any) -> bool:
    return (
        isinstance(value, str)
        and value.startswith(_FORMULA_STARTS)
        and not _NUMBER.fullmatch(value)
    )


def _write_csv(rows: TableOrStream, out: TextIO) -> None:
    """Write CSV, with an apostrophe before any text that a spreadsheet would run as a formula."""
    marked = 0

    def as_text(values: list[Any]) -> list[Any]:
        nonlocal marked
        formulas = list(map(_looks_like_formula, values))
        marked += sum(formulas)
        return [f"'{v}" if formula else v for v, formula in zip(values, formulas, strict=True)]

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(as_text(rows.schema.names))
    for columns in _batches(rows):
        writer.writerows(zip(*map(as_text, columns), strict=True))
    if marked:
        log.warning(
            "Cells that got an apostrophe, so that no spreadsheet runs them as formulas: %d. "
            "TSV and xlsx keep text as it is.",
            marked,
        )


def _finite(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _distinct_names(rows: TableOrStream) -> list[str]:
    """Return the column names, with `_` after a repeated one. JSON and Parquet need that."""
    names: list[str] = []
    for name in rows.schema.names:
        while name in names:
            name += "_"
        names.append(name)
    return names


def _write_json(rows: TableOrStream, out: TextIO) -> None:
    names = _distinct_names(rows)
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    before = "["
    for columns in _batches(rows):
        for row in zip(*columns, strict=True):
            out.write(before + "\n" + encode(dict(zip(names, map(_finite, row), strict=True))))
            before = ","
    out.write("[]\n" if before == "[" else "\n]\n")


def display(value: Any) -> str:
    """Return a value as text for a screen: three decimals, and nothing for a missing one."""
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < abs(value) < 0.0005 else f"{value:.3f}"
    return "" if value is None else printable(str(value))


def text_width(text: str) -> int:
    """Return the number of columns that the text takes in a terminal."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if not unicodedata.combining(c))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in visible)


def _write_aligned(rows: TableOrStream, out: TextIO) -> None:
    """Write a table for a screen. The first batch sets the widths, so a long one starts at once."""
    names = [printable(name) for name in rows.schema.names]
    numeric = [
        pa.types.is_integer(t) or pa.types.is_floating(t) or pa.types.is_decimal(t)
        for t in rows.schema.types
    ]
    batches = ([list(map(display, column)) for column in columns] for columns in _batches(rows))
    empty: list[list[str]] = [[] for _ in names]
    first = next(batches, empty)
    widths = [max(map(text_width, [n, *column])) for n, column in zip(names, first, strict=True)]

    def write(row: Any) -> None:
        padded = (
            " " * (width - text_width(cell)) + cell
            if right
            else cell + " " * (width - text_width(cell))
            for cell, width, right in zip(row, widths, numeric, strict=True)
        )
        out.write("  ".join(padded).rstrip(" ") + "\n")

    write(names)
    write(["-" * width for width in widths])
    for columns in chain([first], batches):
        for row in zip(*columns, strict=True):
            write(row)


def _write_parquet(rows: TableOrStream, path: Path) -> None:
    import pyarrow.parquet as pq

    def plain(part: pa.Table | pa.RecordBatch) -> pa.Table:
        table = part if isinstance(part, pa.Table) else pa.Table.from_batches([part])
        return without_decimals(table).rename_columns(_distinct_names(rows))

    nothing = pa.Table.from_batches([], rows.schema)
    with pq.ParquetWriter(path, plain(nothing).schema, compression="zstd") as writer:
        for part in [rows] if isinstance(rows, pa.Table) else rows:
            writer.write(plain(part))


def _xlsx_text(value: Any, column: str) -> str:
    """Return a value as the text of a cell, with the characters that XML forbids spelled out."""
    text = _NOT_IN_XML.sub(lambda match: ascii(match[0])[1:-1], str(value))
    text = _LIKE_AN_EXCEL_ESCAPE.sub("_x005F_", text)
    if len(text) > CELL_CHARACTERS // 2 and len(text.encode("utf-16-le")) > 2 * CELL_CHARACTERS:
        raise OptionError(
            f"a cell of the column {column[:40]!r} has {len(text):,} characters, and Excel holds "
            f"at most {CELL_CHARACTERS:,}. Write .tsv or .parquet."
        )
    return text


def _write_xlsx(rows: TableOrStream, path: Path) -> None:
    import openpyxl
    from openpyxl.cell.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet, names = book.create_sheet(), rows.schema.names

    def cell(value: Any, column: str) -> Any:
        is_short_integer = isinstance(value, int) and abs(value) < 10**15  # Excel keeps 15 digits
        if value is None or is_short_integer or isinstance(value, float):
            return _finite(value)
        made = WriteOnlyCell(sheet, _xlsx_text(value, column))
        made.data_type = "s"  # or "=sum" is saved as a formula
        return made

    with closing(sheet):
        sheet.append(list(map(cell, names, names)))
        written = 0
        for columns in _batches(rows):
            if (written := written + len(columns[0])) > SHEET_ROWS:
                raise OptionError(
                    f"a sheet holds at most {SHEET_ROWS:,} rows. Write .parquet or .tsv."
                )
            for row in zip(*columns, strict=True):
                sheet.append(list(map(cell, row, names)))
    book.save(path)


TEXT_WRITERS: dict[str, Callable[[TableOrStream, TextIO], None]] = {
    "table": _write_aligned,
    "tsv": _write_tsv,
    "csv": _write_csv,
    "json": _write_json,
}
BINARY_WRITERS = {"parquet": _write_parquet, "xlsx": _write_xlsx}
FORMATS = (*TEXT_WRITERS, *BINARY_WRITERS)
_OTHER_FORMATS = re.compile(
    "gz|bz2|xz|zst|zip|xls|ods|jsonl|ndjson|arrow|feather|pq|rds|rdata|sav|dta|db|duckdb|sqlite3?"
)


def format_of(path: Path) -> str:
    """Return the format that a file's suffix names, or TSV. Refuses one that we cannot write."""
    suffix = path.suffix.lower().lstrip(".")
    if _OTHER_FORMATS.fullmatch(suffix):
        raise OptionError(
            f"cannot write a .{suffix} file. Use .tsv, .csv, .json, .parquet or .xlsx."
        )
    return suffix if suffix in FORMATS else "tsv"


def _is_stream(path: Path) -> bool:
    """Whether the path is a pipe or a device, such as /dev/stdout, and so cannot be replaced."""
    is_descriptor = path.is_symlink() and path.absolute().parts[1] in ("dev", "proc")
    return is_descriptor or path.parent == Path("/dev/fd") or (path.exists() and not path.is_file())


def _mark_as_utf8(path: Path) -> None:
    """Put a byte order mark before text that is not ASCII. Without it, Excel garbles accents."""
    with open(path, "rb") as file:
        if all(chunk.isascii() for chunk in iter(lambda: file.read(1 << 20), b"")):
            return
    with replacing(path) as marked, open(marked, "wb") as out, open(path, "rb") as file:
        out.write(codecs.BOM_UTF8)
        shutil.copyfileobj(file, out)


def write_table(rows: TableOrStream, path: Path | str, format: str | None = None) -> None:
    """Save rows, by default in the format of the file's suffix. A failure keeps the old file."""
    path = Path(path).expanduser()
    format = format or format_of(path)
    check_choice("format", format, FORMATS)

    def write(target: Path) -> None:
        if format in BINARY_WRITERS:
            BINARY_WRITERS[format](rows, target)
        else:
            with open(target, "w", encoding="utf-8", newline="") as out:
                TEXT_WRITERS[format](rows, out)

    if _is_stream(path):
        check_result_file(path)
        write(path)
        return
    with writing_results(path.resolve() if path.is_symlink() else path) as (temporary,):
        write(temporary)
        if format == "csv":
            _mark_as_utf8(temporary)
