"""Recognise sentences in a user's file: the columns that hold them, or one on each line."""

import re
from collections.abc import Sequence

from ...schema.errors import InputError
from ..headings import TRUTH, spelling
from ..sheets.grids import TOP_ROWS, Grid, HeaderTest, text_of
from ..sheets.sheet import Sheet, is_number, text_table

# In each, the earlier name wins.
_SENTENCE_HEADINGS = ("sentence", "sentences", "stimulus", "stimuli", "stim", "text", "sent")
_TARGET_SENTENCE_HEADINGS = ("target_sentence", "critical_sentence", "test_sentence")
_CRITICAL_HEADINGS = (
    *("critical_word", "criticalword", "critical_words", "crit_word", "cw", "critical"),
    *("critical_region", "target_word", "targetword", "target"),
    *("final_word", "last_word", "sentence_final_word", "ending", "completion", "continuation"),
)
# A sheet may have several of these, and then none says which word to score.
_CRITICAL_CLASS_HEADING = re.compile(r"(?:critical|crit|target)_?(?:noun|verb|np|object)")
_ITEM_HEADINGS = (
    *("item", "item_id", "itemid", "item_number", "itemnumber", "item_no", "itemno", "item_nr"),
    *("itemnr", "item_num", "itemnum", "set", "pair", "pair_id"),
)
# A separator of cells, and no punctuation: a comma in prose has a space or digits around it.
_SEPARATOR = re.compile(r"\t|[,;](?![ \"'”]|\d{3}\b|$)|\"[,;]|[,;]\"\w")
_PHRASE = re.compile(r"\S[\s_|/]+\S|[\u3040-\u9fff]{3}")  # Chinese and Japanese have no spaces
_PROSE = re.compile(r"[.!?…。][\"'”’*)|/ ]*$|\b(?:the|an?) \S+ \S|\*\w+\*", re.IGNORECASE)


def is_sentence_header(row: Sequence[str]) -> bool:
    """Whether a row of several cells is the header of a sheet of sentences."""
    if sum(map(bool, row)) < 2 or any(is_number(cell) or cell.lower() in TRUTH for cell in row):
        return False
    headings = (*_SENTENCE_HEADINGS[:2], *_TARGET_SENTENCE_HEADINGS)
    return any(spelling(cell) in headings for cell in row)


def sentence_column(sheet: Sheet) -> str | None:
    """The column of sentences. One that only numbers them does not count."""
    texts = [column for column, cells in sheet.cells.items() if _holds_phrases(cells)]
    if named := _first_named(texts, (*_SENTENCE_HEADINGS, *_TARGET_SENTENCE_HEADINGS)):
        return named
    related = [
        column for column in texts if set(spelling(column).split("_")) & {"sentence", "text"}
    ]
    return related[0] if len(related) == 1 else None


def critical_column(sheet: Sheet) -> str | None:
    """The column of critical words. One of positions or of flags has to be named in full."""
    columns = [
        column
        for column, cells in sheet.cells.items()
        if spelling(column) == "critical_word"
        or not all(is_number(cell) or cell.lower() in TRUTH for cell in cells if cell)
    ]
    by_class = [column for column in columns if _CRITICAL_CLASS_HEADING.fullmatch(spelling(column))]
    return _first_named(columns, _CRITICAL_HEADINGS) or (
        by_class[0] if len(by_class) == 1 else None
    )


def item_column(sheet: Sheet) -> str | None:
    """The column whose value an item's conditions share."""
    return _first_named(list(sheet.cells), _ITEM_HEADINGS)


def sheet_of_lines(
    source: str, data: bytes, encoding: str | None, is_header: HeaderTest
) -> Sheet | None:
    """A text with a sentence on each line as a sheet, or None if it is something else."""
    text = text_of(source, data, encoding)
    if text is None:
        return None
    numbered = [(n, line.strip().rstrip(",;\t")) for n, line in enumerate(text.split("\n"), 1)]
    numbered = [(number, _unquoted(line)) for number, line in numbered if line]
    top = [line for _, line in numbered[:TOP_ROWS]]
    if 2 * sum(bool(_SEPARATOR.search(line)) for line in top) > len(top):
        return None
    if any(is_header(re.split(r"\"? *[\t,;|] *\"?", line)) for line in top):
        return None
    return _one_column(source, numbered)


def sheet_of_column(grid: Grid) -> Sheet | None:
    """A workbook with nothing but a column of sentences as a sheet, or else None."""
    if grid.separator is not None or any(sum(map(bool, row)) > 1 for row in grid.rows):
        return None
    return _one_column(grid.source, list(zip(grid.lines, map("".join, grid.rows), strict=True)))


def _one_column(source: str, numbered: list[tuple[int, str]]) -> Sheet | None:
    top = [spelling(line) for _, line in numbered[:TOP_ROWS]]
    headings = [at for at, line in enumerate(top) if line in _SENTENCE_HEADINGS]
    header_line, name = numbered[headings[-1]] if headings else (None, "sentence")
    numbered = numbered[headings[-1] + 1 :] if headings else numbered
    lines = [line for _, line in numbered]
    if headings and not lines:
        raise InputError(source, header_line, "no sentences follow the header.")
    if not (headings or _is_prose(lines[:TOP_ROWS])):
        return None
    cells = {name: lines}
    return Sheet(source, text_table(cells), [number for number, _ in numbered], cells, header_line)


def _is_prose(lines: list[str]) -> bool:
    prose = sum(bool(_PHRASE.search(line) and _PROSE.search(line)) for line in lines)
    last_words = [line.rpartition(" ")[2].lower() for line in lines]
    rated = sum(is_number(word.rstrip(".")) or word in TRUTH for word in last_words)
    return 2 * prose > len(lines) >= 2 * rated


def _unquoted(line: str) -> str:
    """A line of a one-column CSV file, without the quotes that protect its commas."""
    inner = line[1:-1]
    is_quoted = len(line) > 1 and line[0] == line[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else line


def _holds_phrases(cells: list[str]) -> bool:
    filled = [cell for cell in cells[: 20 * TOP_ROWS] if cell]
    return 2 * sum(bool(_PHRASE.search(cell)) for cell in filled) >= max(len(filled), 1)


def _first_named(columns: list[str], headings: Sequence[str]) -> str | None:
    spelled = {spelling(column): column for column in reversed(columns)}
    return next((spelled[heading] for heading in headings if heading in spelled), None)
