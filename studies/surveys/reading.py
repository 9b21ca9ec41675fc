"""Telling which platform wrote a file of ratings, and reading it as one row for each answer."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...stimuli.sheets.frames import sheet_from_memory
from ...stimuli.sheets.grids import Row, read_file, read_grid
from ...stimuli.sheets.sheet import Sheet, shape_sheet
from . import jspsych, mturk, pcibex, wide
from .answers import Scale
from .columns import NO_LABEL, PLATFORM_IDS, QUESTION, USUAL_NAMES, find_column, leave_out, squashed
from .item_sheet import ItemSheet

_FEWEST_QUESTIONS = 3
_TOTALS = {"total", "totals", "sum", "mean", "average"}


def read_answers(
    source: Any,
    names: Mapping[str, str | None],
    encoding: str | None,
    scale: Scale,
    items: ItemSheet | None,
    notes: list[str],
) -> Sheet:
    """`names` holds the user's choice of column, or None, for each of rater, item and rating."""
    sheet = _read(source, names, encoding, notes)
    # Who names a column such as `Answer.rating` wants the file as it is.
    if mturk.is_mturk(sheet) and not any("." in name for name in names.values() if name):
        sheet = mturk.from_mturk(sheet, scale, notes)
    elif jspsych.is_jspsych(sheet, names["rating"]):
        sheet = jspsych.from_jspsych(sheet, names["rating"], scale, notes)
    rater = find_column(sheet, names["rater"]) if names["rater"] else rater_column(sheet)
    if rater:
        is_total = [squashed(cell) in _TOTALS for cell in sheet.cells[rater]]
        sheet = leave_out(sheet, is_total, "Totals and means in place of a rater's answers", notes)
    if not names["rating"] and _is_wide(sheet, rater, items):
        named = items.among(sheet.cells) if items else []
        sheet = wide.from_wide(sheet, rater, scale, named, notes)
        if items is None and not names["item"]:
            return wide.with_items_from_names(sheet, notes)
    elif items is None and list(_naming_columns(sheet)) == [QUESTION]:
        return wide.with_items_from_names(sheet, notes)
    return sheet


def rater_column(sheet: Sheet) -> str | None:
    """The column that names the raters. A platform's id with gaps gives way to one without."""
    found = [column for name in USUAL_NAMES["rater"] if (column := find_column(sheet, name))]
    platforms = set(map(squashed, PLATFORM_IDS))
    for column in found:
        if squashed(column) not in platforms or NO_LABEL.isdisjoint(sheet.cells[column]):
            return column
    # `subject` may be the sentence's. Participants' codes have digits, and nouns have none.
    subject = find_column(sheet, "subject", "subj")
    if subject and all(any(map(str.isdigit, cell)) for cell in set(sheet.cells[subject])):
        return subject
    return found[0] if found else None


def _naming_columns(sheet: Sheet) -> list[str]:
    names = (QUESTION, *USUAL_NAMES["item"], "verb", "sentence", "stimulus")
    return [column for name in names if (column := find_column(sheet, name))]


def _is_wide(sheet: Sheet, rater: str | None, items: ItemSheet | None) -> bool:
    if find_column(sheet, *USUAL_NAMES["rating"]):
        return False
    if wide.is_qualtrics(sheet) and not _naming_columns(sheet):
        return True
    if _naming_columns(sheet) or len(sheet.cells) <= _FEWEST_QUESTIONS:
        return False
    if rater is None:
        return items is not None
    return 2 * len(set(sheet.cells[rater])) > len(sheet.lines)


def _read(
    source: Any, names: Mapping[str, str | None], encoding: str | None, notes: list[str]
) -> Sheet:
    if not isinstance(source, str | os.PathLike):
        return sheet_from_memory(source, None)
    known = {squashed(name) for usual in USUAL_NAMES.values() for name in usual}
    known |= {squashed(name) for name in names.values() if name}
    raters = set(map(squashed, USUAL_NAMES["rater"]))

    def is_header(row: Row) -> bool:
        headings = set(map(squashed, row)) - {""}
        is_wide = len(headings) > _FEWEST_QUESTIONS and not raters.isdisjoint(headings)
        return is_wide or len(known & headings) > 1

    name, data = read_file(source)
    if name.lower().endswith(".json"):
        return replace(sheet_from_memory(jspsych.trials_from_json(name, data), None), source=name)
    grid = read_grid(name, data, encoding, lambda row: is_header(row) or pcibex.is_data_row(row))
    if pcibex.is_pcibex(grid):
        return pcibex.from_pcibex(grid, notes)
    return shape_sheet(grid, columns=None, is_header=is_header)
