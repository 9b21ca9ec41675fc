"""Reading a file as rows of cells. Nothing here knows which row is the header."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ...ingest.read.delimited import split_rows
from ...schema.errors import InputError, OptionError
from ...schema.notes import note
from .workbooks import is_workbook, worksheets

Row = list[str]
HeaderTest = Callable[[Row], bool]

MAX_BYTES = 50_000_000
TOP_ROWS = 50  # the separator and the header are looked for among these

# In order of preference: a comma is the likeliest to be part of a cell.
_SEPARATORS = "\t;|,"
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\n"])"?[\t;, ]*(?=\n|$)', re.IGNORECASE)
_QUOTED_OR_DECIMAL = re.compile(r'"[^"\t]*"(?![^\t;|, ])|(?<=[\t;| ])-?\d+,\d+(?![^\t;| ])')


@dataclass(frozen=True)
class Grid:
    """The rows that hold anything, with stripped cells, and the line on which each starts."""

    source: str
    rows: list[Row]
    lines: list[int]
    separator: str | None = None  # None in a workbook
    quotes_first_cells: bool = False


def read_file(path: str | os.PathLike[str]) -> tuple[str, bytes]:
    """Return the name to use in messages, and the content. "-" is standard input."""
    source = os.fspath(path)
    try:
        if source == "-":
            source, data = "<stdin>", sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with open(os.path.expanduser(source), "rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(source, None, f"{error.strerror}. Give a sheet's path.") from error
    if len(data) > MAX_BYTES:
        raise InputError(source, None, f"over {MAX_BYTES // 10**6} MB. Split the sheet.")
    return source, data


def read_grid(source: str, data: bytes, encoding: str | None, is_header: HeaderTest | None) -> Grid:
    """Return the rows of a workbook or text. `is_header` helps to choose worksheet or separator."""
    if is_workbook(data):
        grid = _workbook_grid(source, data, is_header)
    else:
        grid = _text_grid(source, _decode(source, data, encoding), is_header)
    if not grid.rows:
        raise InputError(source, None, "the sheet is empty. Check that it was saved.")
    return grid


def text_of(source: str, data: bytes, encoding: str | None) -> str | None:
    """Return the text of a file, or None if it is a workbook."""
    return None if is_workbook(data) else _decode(source, data, encoding)


def _workbook_grid(source: str, data: bytes, is_header: HeaderTest | None) -> Grid:
    grids = {
        title: Grid(source, *_filled(enumerate(rows, 1)))
        for title, rows in worksheets(source, data, MAX_BYTES).items()
    }
    titles = [title for title, grid in grids.items() if grid.rows]
    if not titles:
        return Grid(source, [], [])
    headed = (t for t in titles if is_header and any(map(is_header, grids[t].rows[:TOP_ROWS])))
    chosen = next(headed, titles[0])
    if len(titles) > 1:
        note("%s: read only the worksheet %r, of %s.", source, chosen, ", ".join(titles))
    return grids[chosen]


def _decode(source: str, data: bytes, encoding: str | None) -> str:
    remedy = "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
    try:
        text = data.decode(encoding or "utf-8-sig")
    except LookupError as error:
        raise OptionError(f"unknown encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from error
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        raise InputError(source, line, f"not {encoding or 'UTF-8'} text. {remedy}") from error
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(source, line, f"holds a zero byte, so it is not plain text. {remedy}")
    return text.removesuffix("\x1a")  # the end-of-file mark of DOS


def _text_grid(source: str, text: str, is_header: HeaderTest | None) -> Grid:
    if declared := _DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text, is_header)
    grid = Grid(source, *_filled(split_rows(text, separator)), separator, '\n"' in text)
    if '"' in text:
        _note_swallowed_rows(grid, separator)
    return grid


def _note_swallowed_rows(grid: Grid, separator: str) -> None:
    """Warn of a cell of several lines that may really be rows between two stray quotes."""
    for row, line in zip(grid.rows, grid.lines, strict=True):
        if "\n" in (whole := "".join(row)) and whole.count(separator) >= len(row) - 1 > 0:
            note(
                "%s:%d: a quote joins %d lines into one row. If they are rows, remove it.",
                *(grid.source, line, whole.count("\n") + 1),
            )


def _filled(rows: Iterable[tuple[int, Row]]) -> tuple[list[Row], list[int]]:
    kept, lines = [], []
    for line, row in rows:
        cells = list(map(str.strip, row))
        if any(cells):
            kept.append(cells)
            lines.append(line)
    return kept, lines


def _find_separator(text: str, is_header: HeaderTest | None) -> str:
    """Return the separator that gives a header, or else the most lines of equal width."""
    top = [line for line in text[:200_000].split("\n") if line.strip()][:TOP_ROWS]
    bare = [_QUOTED_OR_DECIMAL.sub("_", line) for line in top]

    def even_lines(separator: str) -> int:
        widths = Counter(len(line.split(separator.strip(" ") or None)) for line in bare)
        return max((lines for width, lines in widths.items() if width > 1), default=0)

    def gives_header(separator: str) -> bool:
        rows, _ = _filled(split_rows("\n".join(top), separator))
        return is_header is not None and any(len(row) > 1 and is_header(row) for row in rows)

    if headed := [separator for separator in _SEPARATORS if gives_header(separator)]:
        return max(headed, key=even_lines)
    best = max(_SEPARATORS, key=even_lines)
    if even_lines(best) >= even_lines(" "):
        return best
    is_common = 2 * sum(best in line for line in bare) > len(bare)
    return best if is_common and not gives_header(" ") else " "
