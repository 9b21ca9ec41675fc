"""Mechanical Turk's batch results: a row per assignment, with `Input.` and `Answer.` columns."""

import re
from collections import defaultdict

from ...stimuli.sheets.sheet import Sheet
from .answers import Scale
from .columns import QUESTION, USUAL_NAMES, find_column, leave_out, take_rows, with_cells

_NUMBERED = re.compile(r"(.*?)[_. -]?([0-9]+)")


def is_mturk(sheet: Sheet) -> bool:
    """Whether the sheet has a worker's id, and answers named as Mechanical Turk names them."""
    return bool(find_column(sheet, "workerid") and _prefixed(sheet, "answer."))


def _prefixed(sheet: Sheet, prefix: str) -> dict[str, list[str]]:
    return {
        name[len(prefix) :]: cells
        for name, cells in sheet.cells.items()
        if name.lower().startswith(prefix)
    }


def from_mturk(sheet: Sheet, scale: Scale, notes: list[str]) -> Sheet:
    """The inputs and answers under their own names, without rejected assignments.

    `Answer.rating3` goes with `Input.verb3` and `Input.filler3`, in a row of its own. Without
    numbered inputs, the result is a wide sheet.
    """
    if status := find_column(sheet, "assignmentstatus"):
        rejected = [cell.lower() == "rejected" for cell in sheet.cells[status]]
        sheet = leave_out(sheet, rejected, "Rejected assignments", notes)
    worker = find_column(sheet, "workerid") or ""
    inputs, answers = _prefixed(sheet, "input."), _prefixed(sheet, "answer.")
    numbered: dict[int, dict[str, list[str]]] = defaultdict(dict)
    shared = {worker: sheet.cells[worker]}
    for name, cells in inputs.items():
        if found := _NUMBERED.fullmatch(name):
            numbered[int(found[2])][found[1] or "item"] = cells
        else:
            shared[name] = cells
    rated = {
        name: int(found[2])
        for name, cells in answers.items()
        if (found := _NUMBERED.fullmatch(name))
        and int(found[2]) in numbered
        and any(scale.numbers(cells))
    }
    if len(rated) < 2 or len(set(rated.values())) < len(rated):
        return _one_rating_or_wide(
            with_cells(sheet, {worker: shared[worker]} | inputs), answers, scale
        )
    others = {name: cells for name, cells in answers.items() if name not in rated}
    places = [(row, name) for row in range(len(sheet.lines)) for name in rated]
    long = take_rows(with_cells(sheet, others | shared), [row for row, _ in places])
    blank = [""] * len(sheet.lines)
    added = {
        stem: [numbered[rated[name]].get(stem, blank)[row] for row, name in places]
        for stem in dict.fromkeys(stem for columns in numbered.values() for stem in columns)
    }
    added["rating"] = [answers[name][row] for row, name in places]
    added.setdefault(QUESTION, [name for _, name in places])
    return with_cells(long, long.cells | added)


def _one_rating_or_wide(sheet: Sheet, answers: dict[str, list[str]], scale: Scale) -> Sheet:
    """If each assignment has one item, its only numeric answer is the rating, whatever its name."""
    sheet = with_cells(sheet, sheet.cells | answers)
    numeric = [name for name, cells in answers.items() if any(scale.numbers(cells))]
    if len(numeric) == 1 and not find_column(sheet, *USUAL_NAMES["rating"]):
        return with_cells(sheet, sheet.cells | {"rating": answers[numeric[0]]})
    return sheet
