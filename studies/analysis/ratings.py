"""A rating study's results: who rated which item, and how."""

import os
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process

from ...schema.errors import InputError
from ...stimuli.headings import Vocabulary, spelling
from ...stimuli.sheets.frames import sheet_from_memory
from ...stimuli.sheets.sheet import Sheet, read_sheet

Reals = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]

_USUAL_NAMES = {
    "rater": ("rater", "rater_id", "participant", "participant_id", "workerid", "worker_id"),
    "item": ("item", "item_id"),
    "rating": ("rating", "response"),
}
NO_LABEL = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"}
_NOT_WORDS = ("rating", "pair", "plausible")
_STRAY_DEVIATIONS = 10


@dataclass(frozen=True)
class Ratings:
    """The sheet's rated rows. Each array has one entry for each of them."""

    sheet: Sheet
    columns: dict[str, str]  # the sheet's own names for rater, rating and, if it has one, item
    word_columns: dict[str, str]  # and for verb, role, filler and the given roles
    values: Reals
    raters: Codes
    items: Codes

    @property
    def naming_columns(self) -> list[str]:
        """The columns that say what was rated."""
        item = [self.columns["item"]] if "item" in self.columns else []
        return list(dict.fromkeys([*item, *self.word_columns.values()]))


def encode(keys: Iterable[Hashable]) -> Codes:
    """Number the distinct keys from 0, in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=np.intp)


def labels(cells: Sequence[str]) -> list[str]:
    """`1.0` beside `1` is the same label: pandas writes it so in a column that has a gap."""
    whole = {f"{cell}.0": cell for cell in set(cells) if cell.lstrip("-").isdigit()}
    return [whole.get(cell, cell) for cell in cells]


def find_column(sheet: Sheet, name: str) -> str | None:
    if name in sheet.cells:
        return name
    return next((column for column in sheet.cells if spelling(column) == spelling(name)), None)


def require_column(sheet: Sheet, name: str) -> str:
    if column := find_column(sheet, name):
        return column
    closest = process.extractOne(name, list(sheet.cells), score_cutoff=75)
    hint = f"Did you mean {closest[0]!r}?" if closest else f"Choose from: {', '.join(sheet.cells)}."
    raise InputError(sheet.source, sheet.header_line, f"no column {name!r}. {hint}")


def read_ratings(
    source: Any, names: dict[str, str | None], encoding: str | None, notes: list[str]
) -> Ratings:
    """`names` holds the user's choice of column, or None, for each of rater, item and rating."""
    sheet = _read(source, names, encoding)
    columns = _key_columns(sheet, names)
    sheet = _rated_rows(sheet, columns["rating"], notes)
    values = np.array(sheet.numbers(columns["rating"]), dtype=float)
    _note_strays(sheet, values, notes)
    named = [column for meaning, column in columns.items() if meaning != "rating"]
    sheet = replace(sheet, cells=sheet.cells | {name: labels(sheet.cells[name]) for name in named})
    raters = sheet.cells[columns["rater"]]
    if "" in raters:
        message = f"a rating has no {columns['rater']!r}. Fill in the cell, or remove the row."
        raise sheet.error(raters.index(""), message)
    for mark in sorted(NO_LABEL.intersection(raters)):  # NA may be someone's initials
        notes.append(
            f"The ratings by {mark!r} count as one rater's: {raters.count(mark)}, from line "
            f"{sheet.lines[raters.index(mark)]}. If the rater is unknown, remove the rows."
        )
    words = _word_columns(sheet, columns)
    items = _item_codes(sheet, columns.get("item"), list(words.values()))
    return Ratings(sheet, columns, words, values, encode(raters), items)


def _read(source: Any, names: dict[str, str | None], encoding: str | None) -> Sheet:
    if not isinstance(source, str | os.PathLike):
        return sheet_from_memory(source, None)
    known = {spelling(name) for name in names.values() if name}.union(*_USUAL_NAMES.values())
    return read_sheet(
        source,
        encoding=encoding,
        is_header=lambda row: len(known.intersection(map(spelling, row))) > 1,
    )


def _key_columns(sheet: Sheet, names: dict[str, str | None]) -> dict[str, str]:
    columns = {}
    for meaning, usual in _USUAL_NAMES.items():
        if name := names[meaning]:
            columns[meaning] = require_column(sheet, name)
        elif found := next(filter(None, (find_column(sheet, name) for name in usual)), None):
            columns[meaning] = found
        elif meaning != "item":
            raise InputError(
                sheet.source,
                sheet.header_line,
                f"no column {meaning!r}. The sheet needs a header, and one row for each rater and "
                f"item. Add the column, or give --{meaning} one of: {', '.join(sheet.cells)}.",
            )
    if len(set(columns.values())) < len(columns):
        message = "the rater, item and rating share a column. Give each its own."
        raise InputError(sheet.source, sheet.header_line, message)
    return columns


def _rated_rows(sheet: Sheet, column: str, notes: list[str]) -> Sheet:
    numbers = sheet.numbers(column)
    rated = [row for row, number in enumerate(numbers) if number is not None]
    if len({numbers[row] for row in rated}) < 2:
        problem = "holds the same rating throughout" if rated else "is empty"
        message = f"column {column!r} {problem}. Fill in the ratings, or name another by --rating."
        raise InputError(sheet.source, sheet.header_line, message)
    if len(rated) == len(numbers):
        return sheet
    first = sheet.lines[numbers.index(None)]
    notes.append(
        f"Rows without a rating are left out: {len(numbers) - len(rated)}, from line {first}."
    )
    return replace(
        sheet,
        table=sheet.table.take(rated),
        lines=[sheet.lines[row] for row in rated],
        cells={name: [cells[row] for row in rated] for name, cells in sheet.cells.items()},
    )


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
