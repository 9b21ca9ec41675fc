"""Splitting CSV, TSV and similar text into rows, with the csv module.

Left to itself, the module lets a stray quote, which is a common token in corpora, swallow the
rows after it. So it reads one row at a time, and in a row that it cannot read, quotes are text.
"""

import csv
import re
from collections.abc import Iterable, Iterator

Row = list[str]

csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))  # surveys put recordings in cells


def opens_with_lone_quote(cell: str, separator: str) -> bool:
    """Tell whether the quote before this cell was more likely a word in a cell of its own."""
    swallowed_a_row = "\n" in cell and separator in cell and cell[0] in (separator, "\n")
    return swallowed_a_row or cell.startswith("\t")


def _read_row(lines: Iterable[str], separator: str, escape: str | None) -> tuple[Row, int] | None:
    """Return the first row and the number of lines that it takes, if its quotes are in order."""
    reader = csv.reader(
        lines,
        delimiter=separator,
        escapechar=escape,
        doublequote=not escape,
        skipinitialspace=True,
        strict=True,
    )
    try:
        row = next(reader)
    except csv.Error:
        return None
    is_doubtful = reader.line_num > 1 or separator == "\t"
    if is_doubtful and any(opens_with_lone_quote(cell, separator) for cell in row):
        return None
    return row, reader.line_num


def _quoted_row(lines: list[str], start: int, separator: str) -> tuple[Row, int] | None:
    rest = (lines[at] + "\n" for at in range(start, len(lines)))
    if found := _read_row(rest, separator, None):
        return found
    line = re.sub(rf'" +(?={re.escape(separator)})', '"', lines[start])  # spaces after a cell
    line = line if separator == " " else line.rstrip(" ")
    return _read_row([line], separator, "\\" if '\\"' in line else None)  # R's write.table has \"


def split_rows(text: str, separator: str) -> Iterator[tuple[int, Row]]:
    """Yield each row with the line on which it starts. A space stands for any run of spaces."""
    lines, at = text.split("\n"), 0
    while at < len(lines):
        quoted = _quoted_row(lines, at, separator) if '"' in lines[at] else None
        row, height = quoted or (lines[at].split(separator.strip(" ") or None), 1)
        if quoted and separator == " " and lines[at + height - 1].endswith(" "):
            row.pop()  # spaces at the end of a line are no empty cell
        yield at + 1, row
        at += height
