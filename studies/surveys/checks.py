"""Attention checks and practice trials: rows that are no part of the experiment."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...schema.errors import OptionError
from ...stimuli.headings import TRUTH
from ...stimuli.sheets.sheet import Sheet, is_number
from .answers import Scale
from .columns import NO_LABEL, QUESTION, USUAL_NAMES, find_column, listed, squashed

MOST_CHECKS = 0.3  # of the rows; a larger share is a condition that happens to have such a name
_KINDS = ("condition", "type", "item_type", "trial_type", "label", "task", "category", "block")
_NAMES = (QUESTION, *USUAL_NAMES["item"])
# These match squashed cells. `catch` and `check` alone could be the verb that names an item.
_CHECK = re.compile(
    "q?[0-9]*(att(ention|n)?(checks?|trials?|items?)?[0-9]*|(catch|check|imc|ac)[0-9]+"
    "|catchtrials?[0-9]*|imc)(attention|check|catch)?"
)
_CHECK_AS_KIND = re.compile("(catch|checks?)")
_PRACTICE = re.compile("q?[0-9]*(practi[cs]e|warmup)(trials?|items?)?[0-9]*")
_FLAGS = ("is_attention_check", "is_attention", "attention_check", "is_check", "is_catch")
_ANSWER_COLUMNS = ("expected", "expected_answer", "expected_rating", "correct_answer")
_RANGE = re.compile(r"(.+?)\s*(?:-|–|\.\.|to)\s*(.+)")


@dataclass(frozen=True)
class Check:
    """One rater's answer to an attention check."""

    row: int
    name: str
    failed: bool | None  # None if the right answer is not known


def names_a_check(name: str) -> bool:
    """Whether a question or item has a name such as `attn1` or `attention_check`."""
    return bool(_CHECK.fullmatch(squashed(name)))


def _columns(sheet: Sheet, names: Collection[str]) -> list[list[str]]:
    return [sheet.cells[found] for name in names if (found := find_column(sheet, name))]


def _marked(columns: list[list[str]], pattern: re.Pattern[str]) -> set[int]:
    rows = set()
    for cells in columns:
        marks = {cell for cell in set(cells) if pattern.fullmatch(squashed(cell))}
        found = {row for row, cell in enumerate(cells) if cell in marks}
        rows |= found if len(found) <= MOST_CHECKS * len(cells) else set()
    return rows


def practice_rows(sheet: Sheet) -> set[int]:
    """The rows whose condition, type or name says `practice`."""
    return _marked(_columns(sheet, (*_KINDS, *_NAMES)), _PRACTICE)


def find_checks(
    sheet: Sheet,
    rating: str,
    other_columns: Collection[str],
    answers: Mapping[str, str],
    scale: Scale,
) -> list[Check]:
    """The rows that are checks. `answers` has the right answer by the name of a question or item.

    `other_columns` are the user's own names for columns of items or conditions.
    """
    naming = _columns(sheet, (*_NAMES, *other_columns))
    kinds = _columns(sheet, _KINDS)
    rows = _marked([*naming, *kinds], _CHECK) | _marked(kinds, _CHECK_AS_KIND)
    for cells in _columns(sheet, _FLAGS):
        flagged = {row for row, cell in enumerate(cells) if TRUTH.get(cell.lower())}
        rows |= flagged if len(flagged) <= MOST_CHECKS * len(cells) else set()
    right = {row: cells[row] for cells in _columns(sheet, _ANSWER_COLUMNS) for row in rows}
    for name, answer in answers.items():
        named = _rows_named([*naming, *kinds], name)
        if not named:
            known = sorted({naming[0][row] for row in rows}) if naming else []
            hint = f" The checks found are: {listed(known)}." if known else ""
            raise OptionError(f"no question or item is named {name!r}.{hint}")
        right |= dict.fromkeys(named, str(answer))
    return [
        Check(
            row,
            next((cells[row] for cells in naming if cells[row]), "check"),
            _fails(sheet.cells[rating][row], right.get(row, ""), scale),
        )
        for row in sorted(rows | right.keys())
    ]


def _rows_named(columns: list[list[str]], name: str) -> list[int]:
    for cells in columns:
        spellings = {cell for cell in set(cells) if squashed(cell) == squashed(name)}
        if spellings:
            return [row for row, cell in enumerate(cells) if cell in spellings]
    return []


def _fails(given: str, right: str, scale: Scale) -> bool | None:
    """The right answer is a number, a range such as `6-7`, or a word."""
    if right in NO_LABEL:
        return None
    span = _RANGE.fullmatch(right)
    ends = span.groups() if span and all(map(is_number, span.groups())) else [scale.number(right)]
    texts = [scale.number(given), ends[0], ends[-1]]
    numbers = [float(text.replace(",", ".").replace("−", "-")) for text in texts if text]
    if len(numbers) < len(texts):
        return given.casefold() != right.casefold()
    return not min(numbers[1:]) <= numbers[0] <= max(numbers[1:])
