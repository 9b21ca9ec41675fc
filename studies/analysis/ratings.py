"""A rating study's results: who rated which item, and how."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...schema.errors import InputError
from ...stimuli.headings import Vocabulary
from ...stimuli.sheets.sheet import Sheet
from ..surveys.answers import Scale
from ..surveys.checks import Check, find_checks, practice_rows
from ..surveys.columns import (
    NO_LABEL,
    PLATFORM_IDS,
    QUESTION,
    USUAL_NAMES,
    find_column,
    labels,
    leave_out,
    listed,
    require_column,
    squashed,
    take_rows,
    with_cells,
)
from ..surveys.item_sheet import ItemSheet
from ..surveys.reading import rater_column, read_answers
from .arrays import Codes, Mask, Reals, encode

_NOT_WORDS = ("rating", "pair", "plausible")
_TEXT_COLUMNS = ("sentence", "critical_word", "preposition")  # `eval` needs these too
_STRAY_DEVIATIONS = 10
_OWN_CODE = re.compile(r"[^\W\d]{0,12}[-_ ]?[0-9]{1,4}(\.0)?")  # p7 or 12 identifies no one


@dataclass(frozen=True)
class Ratings:
    """The sheet's rated rows. Each array has one entry for each of them."""

    sheet: Sheet  # with the raters' codes in place of their ids
    columns: dict[str, str]  # the sheet's own names for rater, rating and, if it has one, item
    word_columns: dict[str, str]  # and for verb, role, filler, the given roles and the sentence
    values: Reals
    raters: Codes
    items: Codes
    rater_ids: dict[str, list[str]]  # for each rater's code, the ids that the file had
    checks: dict[str, list[Check]]  # by rater's code

    @property
    def naming_columns(self) -> list[str]:
        """The columns that say what was rated."""
        item = [self.columns["item"]] if "item" in self.columns else []
        return list(dict.fromkeys([*item, *self.word_columns.values()]))

    @property
    def rater_names(self) -> list[str]:
        """The raters' codes, in the order of their numbers in `raters`."""
        return list(dict.fromkeys(self.sheet.cells[self.columns["rater"]]))

    def only(self, rows: Mask) -> "Ratings":
        """These ratings, with the raters and items numbered again."""
        return replace(
            self,
            sheet=take_rows(self.sheet, np.flatnonzero(rows).tolist()),
            values=self.values[rows],
            raters=encode(self.raters[rows]),
            items=encode(self.items[rows]),
        )


def read_ratings(
    source: Any,
    *,
    names: Mapping[str, str | None] | None = None,
    items: Any = None,
    scale: Sequence[str] = (),
    checks: Mapping[str, str] | None = None,
    factors: Sequence[str] = (),
    encoding: str | None = None,
    notes: list[str],
) -> Ratings:
    """Read a sheet or an export, and set aside its checks. See `analyse` for the arguments."""
    names, points = names or dict.fromkeys(USUAL_NAMES), Scale(scale)
    described = None if items is None else ItemSheet(items, encoding)
    sheet = read_answers(source, names, encoding, points, described, notes)
    sheet, undescribed = described.join(sheet, notes) if described else (sheet, [])
    columns = _key_columns(sheet, names)
    sheet, rater_ids = _with_rater_codes(sheet, columns["rater"], notes)
    own_names = [name for name in (columns.get("item"), *factors) if name]
    found = find_checks(sheet, columns["rating"], own_names, checks or {}, points)
    by_rater = defaultdict(list)
    for check in found:
        by_rater[sheet.cells[columns["rater"]][check.row]].append(check)
    sheet = _experimental_trials(sheet, found, undescribed, notes)
    sheet = _rated_rows(sheet, columns["rating"], points, notes)
    values = np.array(sheet.numbers(columns["rating"]), dtype=float)
    _note_strays(sheet, values, notes)
    raters = sheet.cells[columns["rater"]]
    if "" in raters:
        message = f"a rating has no {columns['rater']!r}. Fill in the cell, or remove the row."
        raise sheet.error(raters.index(""), message)
    words = _word_columns(sheet, columns)
    if not words and "item" not in columns and (other := find_column(sheet, "stimulus", QUESTION)):
        columns["item"] = other
    if "item" in columns:
        item = columns["item"]
        sheet = replace(sheet, cells=sheet.cells | {item: labels(sheet.cells[item])})
    codes = _item_codes(sheet, columns.get("item"), list(words.values()))
    return Ratings(sheet, columns, words, values, encode(raters), codes, rater_ids, dict(by_rater))


def _key_columns(sheet: Sheet, names: Mapping[str, str | None]) -> dict[str, str]:
    columns = {}
    for meaning, usual in USUAL_NAMES.items():
        found = rater_column(sheet) if meaning == "rater" else find_column(sheet, *usual)
        if name := names[meaning]:
            columns[meaning] = require_column(sheet, name)
        elif found:
            columns[meaning] = found
        elif meaning != "item":
            raise InputError(
                sheet.source,
                sheet.header_line,
                f"no column {meaning!r}. The sheet needs a header, and one row for each rater and "
                f"item. Add the column, or give --{meaning} one of: {listed(sheet.cells)}.",
            )
    if len(set(columns.values())) < len(columns):
        message = "the rater, item and rating share a column. Give each its own."
        raise InputError(sheet.source, sheet.header_line, message)
    return columns


def _with_rater_codes(
    sheet: Sheet, column: str, notes: list[str]
) -> tuple[Sheet, dict[str, list[str]]]:
    """The sheet without ids that could identify a person, and the ids behind each code."""
    raters = labels(sheet.cells[column])
    for mark in sorted(NO_LABEL.intersection(raters) - {""}):  # NA may be someone's initials
        notes.append(
            f"The ratings by {mark!r} count as one rater's: {raters.count(mark)}, from line "
            f"{sheet.lines[raters.index(mark)]}. If the rater is unknown, remove the rows."
        )
    distinct = [rater for rater in dict.fromkeys(raters) if rater]
    codes = {rater: rater for rater in ("", *distinct)}
    is_platforms = squashed(column) in map(squashed, PLATFORM_IDS)
    if is_platforms or not all(map(_OWN_CODE.fullmatch, distinct)):
        digits = len(str(len(distinct)))
        codes |= {rater: f"rater{n:0{digits}}" for n, rater in enumerate(distinct, 1)}
    ids: dict[str, dict[str, None]] = {codes[rater]: {rater: None} for rater in distinct}
    others = [c for name in PLATFORM_IDS if (c := find_column(sheet, name)) and c != column]
    for other in others:
        for rater, cell in zip(raters, sheet.cells[other], strict=True):
            if rater and cell:
                ids[codes[rater]][cell] = None
    cells = {name: cells for name, cells in sheet.cells.items() if name not in others}
    cells[column] = [codes[rater] for rater in raters]
    return with_cells(sheet, cells), {code: list(some) for code, some in ids.items()}


def _experimental_trials(
    sheet: Sheet, checks: Sequence[Check], undescribed: Sequence[bool], notes: list[str]
) -> Sheet:
    if checks:
        names = listed(dict.fromkeys(check.name for check in checks), 6)
        notes.append(
            f"Attention checks are no condition, and are left out of the analysis: {names}."
        )
    kinds = dict.fromkeys(
        np.flatnonzero(undescribed).tolist(), "Ratings that the sheet of items lacks"
    )
    kinds |= dict.fromkeys(practice_rows(sheet), "Practice trials")
    set_aside = {check.row for check in checks}
    rows = [row for row in range(len(sheet.lines)) if row not in set_aside]
    sheet = take_rows(sheet, rows) if checks else sheet
    for kind in dict.fromkeys(kinds.values()):
        sheet = leave_out(sheet, [kinds.get(row) == kind for row in rows], kind, notes)
        rows = [row for row in rows if kinds.get(row) != kind]
    return sheet


def _rated_rows(sheet: Sheet, column: str, scale: Scale, notes: list[str]) -> Sheet:
    answers = sheet.cells[column]
    numbers = scale.numbers(answers)
    if None in numbers:
        row = numbers.index(None)
        place = sheet.cells[QUESTION][row] if QUESTION in sheet.cells else column
        raise sheet.error(
            row,
            f"{answers[row]!r} in column {place!r} is not a number. Write one, empty the cell, or "
            "give the scale's labels in order, as in --scale never,sometimes,always.",
        )
    sheet = replace(sheet, cells=sheet.cells | {column: [number or "" for number in numbers]})
    if len(values := set(sheet.numbers(column)) - {None}) < 2:
        problem = "holds the same rating throughout" if values else "is empty"
        message = f"column {column!r} {problem}. Fill in the ratings, or name another by --rating."
        raise InputError(sheet.source, sheet.header_line, message)
    return leave_out(sheet, [not number for number in numbers], "Rows without a rating", notes)


def _note_strays(sheet: Sheet, values: Reals, notes: list[str]) -> None:
    """Catch a slip such as 77 for 7, or 99 for no answer."""
    distances = np.abs(values - np.median(values))
    usual = np.quantile(distances, 0.75)
    row = int(distances.argmax())
    if usual and distances[row] > _STRAY_DEVIATIONS * usual:
        notes.append(
            f"The rating {values[row]:g} on line {sheet.lines[row]} lies far from the rest, and "
            "was used as it is. If it stands for no answer, empty the cell."
        )


def _word_columns(sheet: Sheet, columns: dict[str, str]) -> dict[str, str]:
    cells = {name: column for name, column in sheet.cells.items() if name != columns["rater"]}
    cells["rating"] = cells.pop(columns["rating"])
    meanings = Vocabulary().columns(replace(sheet, cells=cells))
    meanings |= {name: found for name in _TEXT_COLUMNS if (found := find_column(sheet, name))}
    return {meaning: name for meaning, name in meanings.items() if meaning not in _NOT_WORDS}


def _item_codes(sheet: Sheet, item: str | None, words: Sequence[str]) -> Codes:
    """An item is known by its `item` cell or, without one, by its words."""
    if item is None and not words:
        message = "nothing says which item was rated. Add a column `item`, or name one by --item."
        raise InputError(sheet.source, sheet.header_line, message)
    keys: list[Hashable] = []
    for row in range(len(sheet.lines)):
        label = sheet.cells[item][row] if item else ""
        wording = tuple(sheet.cells[column][row] for column in words)
        if label in NO_LABEL and NO_LABEL.issuperset(wording):
            raise sheet.error(row, "a rating has no item. Fill in the cell, or remove the row.")
        keys.append(wording if label in NO_LABEL else label)
    return encode(keys)
