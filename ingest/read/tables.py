"""Large tables as spreadsheets, R and pandas save them, read a block of rows at a time.

Files of counts and tables of tokens are both read here. Their headers are split as sheets are,
by `delimited`. Their millions of rows go to Arrow's reader.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ...schema.errors import InputError
from .delimited import opens_with_lone_quote, split_rows
from .files import Reader

SEPARATORS = "\t,; "
TOP_LINES = 20  # how far down a header may stand
BLOCK_BYTES = 1 << 21
LONGEST_LINE = 8_000_000
_LINES_IN_A_CELL = 100
_QUOTED_CELL = re.compile(r'"[^"\t]+"')
_DOUBLED_QUOTE = re.compile(r'(^|\t)"[^\t]*""[^\t]*"(\t|$)')


@dataclass(frozen=True)
class Dialect:
    """How a table's text is divided into cells, and where its rows begin."""

    separator: str  # a space stands for any white space, unless cells are quoted
    width: int
    lines_above: int = 0
    quoted: bool = False


def split_lines(start: bytes) -> list[str]:
    """Return the lines of a file's first bytes, for finding its header."""
    return re.split("\r\n|\r|\n", start.decode("utf-8-sig", "replace"))


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip().lower() for cell in next(split_rows(line, separator))[1]]


def _first_filled(lines: list[str]) -> str:
    return next((line for line in lines if line.strip(SEPARATORS)), "")


def possible_headers(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Yield (line index, separator, lower-cased cells) for each way to read each top line."""
    for number, line in enumerate(lines[:TOP_LINES]):
        for separator in SEPARATORS:
            if len(names := _cells(line, separator)) > 2:
                below = _cells(_first_filled(lines[number + 1 :]), separator)
                # R's write.table numbers the rows, and leaves that column out of the header.
                numbered = len(below) == len(names) + 1 and below[0].isdigit()
                unnamed = numbered and not any(map(str.isdigit, names))
                yield number, separator, [""] * unnamed + names


def dialect_of(lines: list[str], separator: str, width: int, lines_above: int) -> Dialect:
    """Tell whether quotes enclose cells. Between tabs and spaces, a quote may also be a word."""
    rows = lines[lines_above:]
    quoted = (
        separator in ",;"
        or len(_QUOTED_CELL.findall(_first_filled(rows))) >= 2
        or any(map(_DOUBLED_QUOTE.search, rows))
    )
    return Dialect(separator, width, lines_above, quoted)


def _end_of_rows(text: bytes, quoted: bool) -> int:
    """Return the end of the last whole row: a line break inside quotes does not end one."""
    last = end = text.rfind(b"\n") + 1
    quotes = text.count(b'"', 0, end) if quoted else 0
    for _ in range(_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return end
        earlier = text.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - text.count(b'"', earlier, end), earlier
    return last  # the odd quote stands inside a word


def _blocks(reader: Reader, quoted: bool) -> Iterator[bytes]:
    rest = b""
    while chunk := reader.read(BLOCK_BYTES):
        text = rest + chunk
        if text.count(b"\r", 0, -1) and b"\n" not in chunk and b"\r\n" not in text:
            text = text.replace(b"\r", b"\n")  # Excel's "CSV (Macintosh)"
        end = _end_of_rows(text, quoted)
        if len(rest := text[end:]) > LONGEST_LINE:
            raise InputError(reader.file.name, None, "a line is longer than 8 MB. Is this a table?")
        yield text[:end]
    yield rest


def _single_spaces(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ").replace(b"\r", b"")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def _with_lines(
    name: str, dialect: Dialect, table: pa.Table, ragged: list[Any], first_line: int, lines: int
) -> pa.Table:
    """Add the line on which each row starts. Raise an error for rows that were misread."""
    heights = np.ones(len(table) + len(ragged), np.int64)
    whole = np.delete(np.arange(len(heights)), [row.number - 1 for row in ragged])
    if len(heights) < lines:  # some cells hold line breaks
        heights[whole] += sum(pc.count_substring(cells, "\n").to_numpy() for cells in table.columns)
    starts = np.cumsum(heights) - heights + first_line
    for place in np.flatnonzero(heights[whole] > 1).tolist():
        cells = (column[place].as_py() for column in table.columns)
        if any(opens_with_lone_quote(cell, dialect.separator) for cell in cells):
            problem = 'a lone quote joins this row to the next. Write the word " as four quotes.'
            raise InputError(name, int(starts[whole[place]]), problem)
    for row in ragged:
        if row.text.strip(SEPARATORS):
            problem = f"expected {dialect.width} columns, found {row.actual_columns}."
            raise InputError(name, int(starts[row.number - 1]), f"{problem} Repair this row.")
    return table.append_column("line", pa.array(starts[whole]))


def _parse(name: str, dialect: Dialect, text: bytes, first_line: int) -> pa.Table:
    try:
        text.decode()
    except UnicodeDecodeError as error:
        line = first_line + text.count(b"\n", 0, error.start)
        raise InputError(name, line, "this is not UTF-8. Use --encoding.") from None
    if dialect.separator == " " and not dialect.quoted:
        text = _single_spaces(text)
    ragged: list[Any] = []

    def on_ragged_row(row: Any) -> str:
        ragged.append(row)
        return "skip"

    names = [str(place) for place in range(dialect.width)]
    table = arrow_csv.read_csv(
        io.BytesIO(text),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
        arrow_csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char='"' if dialect.quoted else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged_row,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return _with_lines(name, dialect, table, ragged, first_line, text.count(b"\n", 0, -1) + 1)


def read_table(reader: Reader, dialect: Dialect) -> Iterator[pa.Table]:
    """Yield blocks of rows: every column as text, then `line`, where each row starts."""
    line = 1
    for text in _blocks(reader, dialect.quoted):
        while line <= dialect.lines_above and text:
            text, line = text.partition(b"\n")[2], line + 1
        if text.strip():
            yield _parse(reader.file.name, dialect, text, line)
        line += text.count(b"\n")


def trimmed(table: pa.Table, place: int) -> pa.ChunkedArray:
    """Return a column as text, without the spaces around its cells."""
    return pc.utf8_trim(table.column(place).cast(pa.string()).fill_null(""), " \t\r")
