"""Joining a sheet that describes the items to the ratings, by the name of each question."""

import os
import re
from collections.abc import Iterable
from typing import Any

from ...schema.errors import InputError
from ...stimuli.sheets.frames import sheet_from_memory
from ...stimuli.sheets.sheet import Sheet, read_sheet
from .columns import QUESTION, USUAL_NAMES, find_column, listed, squashed, with_cells

_QUESTION_NAMES = (QUESTION, "question_name", "question_id", "qid")


def _key(name: str) -> str:
    """`Q12_Good`, `q12-good` and `12 good` are one name. `Q1_2` is not `Q12`."""
    parts = re.split(r"[\W_]+", re.sub(r"^([0-9]+)\.0\b", r"\1", name.casefold()))
    return re.sub("^q(?=[0-9])", "", "_".join(filter(None, parts)))


class ItemSheet:
    """A row for each question, named by `question`, by `item`, or by `item` and `condition`."""

    def __init__(self, source: Any, encoding: str | None) -> None:
        known = set(map(squashed, (*_QUESTION_NAMES, *USUAL_NAMES["item"])))
        if isinstance(source, str | os.PathLike):
            self.sheet = sheet = read_sheet(
                source,
                encoding=encoding,
                is_header=lambda row: len(row) > 1 and not known.isdisjoint(map(squashed, row)),
            )
        else:
            self.sheet = sheet = sheet_from_memory(source, None)
        self._rows: dict[str, list[int]] = {}
        for names in _names_of_rows(sheet):
            for row, name in enumerate(names):
                if _key(name) and row not in self._rows.setdefault(_key(name), []):
                    self._rows[_key(name)].append(row)
        if not self._rows:
            message = "no column `question` or `item`. Add one, with the names of the questions."
            raise InputError(sheet.source, sheet.header_line, message)

    def row_of(self, name: str) -> int | None:
        """The row that has this name. Qualtrics adds `_1` to the name of a slider."""
        rows = self._rows.get(_key(name)) or self._rows.get(_key(name).removesuffix("_1"), [])
        return rows[0] if len(rows) == 1 else None

    def among(self, names: Iterable[str]) -> list[str]:
        """Those of the names that have a row. It is an error if none has, or one has several."""
        distinct = list(dict.fromkeys(names))
        for name in distinct:
            if len(rows := self._rows.get(_key(name), [])) > 1:
                message = f"{name!r} also names line {self.sheet.lines[rows[0]]}."
                raise self.sheet.error(rows[1], f"{message} Give each question one row.")
        if not (found := [name for name in distinct if self.row_of(name) is not None]):
            raise InputError(
                self.sheet.source,
                None,
                f"no row is named like a question of the survey ({listed(distinct[-5:])}). "
                "Put the questions' names in a column `question`.",
            )
        return found

    def join(self, ratings: Sheet, notes: list[str]) -> tuple[Sheet, list[bool]]:
        """The ratings with this sheet's other columns, and for each whether it has no row here."""
        choices = _names_of_rows(ratings)
        if not choices:
            message = "no column `question` or `item`, by which to join the sheet of items."
            raise InputError(ratings.source, ratings.header_line, message)
        names = max(choices, key=lambda some: sum(self.row_of(n) is not None for n in set(some)))
        known = {name: self.row_of(name) for name in self.among(names)}
        rows = [known.get(name) for name in names]
        if unrated := sorted(set(range(len(self.sheet.lines))).difference(rows)):
            line = self.sheet.lines[unrated[0]]
            notes.append(
                f"Rows of the sheet of items have no rating: {len(unrated)}, from line {line}."
            )
        added = {
            name: ["" if row is None else cells[row] for row in rows]
            for name, cells in self.sheet.cells.items()
            if not find_column(ratings, name)
        }
        return with_cells(ratings, ratings.cells | added), [row is None for row in rows]


def _names_of_rows(sheet: Sheet) -> list[list[str]]:
    """Each way of naming the sheet's rows."""
    question, item = find_column(sheet, *_QUESTION_NAMES), find_column(sheet, *USUAL_NAMES["item"])
    ways = [sheet.cells[question]] if question else []
    if item and (condition := find_column(sheet, "condition")):
        pairs = zip(sheet.cells[item], sheet.cells[condition], strict=True)
        ways.append([f"{number} {level}" for number, level in pairs])
    if item and not (question and set(sheet.cells[question]) >= {*sheet.cells[item]}):
        ways.append(sheet.cells[item])
    return ways
