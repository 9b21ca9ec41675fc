"""Finding and rearranging the columns of a sheet of ratings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rapidfuzz import process

from ...schema.errors import InputError
from ...stimuli.sheets.sheet import Sheet, text_table

# Ids that a platform gave, with those of the person before those of one visit.
PLATFORM_IDS = ("prolific_pid", "prolific_id", "workerid", "responseid", "run_id", "assignmentid")
# What the columns are usually called, in order of preference.
USUAL_NAMES = {
    "rater": (
        *("rater", "rater_id", "participant", "participant_id", "subject_id", "subj_id"),
        *("respondent", "respondent_id", *PLATFORM_IDS),
    ),
    "item": ("item", "item_id", "item_number"),
    "rating": ("rating", "response", "responses", "answer"),
}
QUESTION = "question"  # the column that holds the heading that a rating had in a wide sheet
NO_LABEL = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "undefined"}


def squashed(name: str) -> str:
    """One spelling for `ResponseId`, `Response ID` and `response_id`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_column(sheet: Sheet, *names: str) -> str | None:
    """The column with the first of these names, whatever its letter case and punctuation."""
    spelled = {squashed(column): column for column in reversed(sheet.cells)}
    for name in names:
        if found := (name if name in sheet.cells else spelled.get(squashed(name) or name)):
            return found
    return None


def require_column(sheet: Sheet, name: str) -> str:
    """The column that the user named, or an error that suggests one."""
    if column := find_column(sheet, name):
        return column
    closest = process.extractOne(name, list(sheet.cells), score_cutoff=75)
    hint = f"Did you mean {closest[0]!r}?" if closest else f"Choose from: {listed(sheet.cells)}."
    raise InputError(sheet.source, sheet.header_line, f"no column {name!r}. {hint}")


def listed(names: Iterable[str], most: int = 20) -> str:
    """The first few names, for a message."""
    every = list(names)
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if every[most:] else "")


def labels(cells: Sequence[str]) -> list[str]:
    """The cells, with the commonest spelling of each label in place of its other spellings.

    `Good` and `good.` are `good`. `1.0` is `1`, as pandas writes it in a column that has a gap.
    """
    spellings: dict[str, str] = {}
    usual = {
        cell: spellings.setdefault(_label_key(cell), cell)
        for cell, _ in Counter(cells).most_common()
    }
    return [usual[cell] for cell in cells]


def _label_key(cell: str) -> str:
    text = re.sub(r"^(-?[0-9]+)\.0$", r"\1", unicodedata.normalize("NFKC", cell))
    # In `AB`, `Ab`, `aB` and `ab`, and in a platform's ids, letter case has a meaning.
    is_code = len(text) <= 2 and text.isalpha()
    if is_code or cell in NO_LABEL or text not in (text.lower(), text.upper(), text.capitalize()):
        return text
    return text.casefold().removesuffix(".") or text


def with_cells(sheet: Sheet, cells: Mapping[str, list[str]]) -> Sheet:
    """The same rows, with exactly these columns."""
    return replace(sheet, cells=dict(cells), table=text_table(dict(cells)))


def take_rows(sheet: Sheet, rows: Sequence[int]) -> Sheet:
    """These rows, which may repeat. Each keeps its line in the file."""
    cells = {name: [column[row] for row in rows] for name, column in sheet.cells.items()}
    return with_cells(replace(sheet, lines=[sheet.lines[row] for row in rows]), cells)


def leave_out(sheet: Sheet, unwanted: Sequence[bool], what: str, notes: list[str]) -> Sheet:
    """The sheet without the marked rows, and a note that counts them."""
    if not any(unwanted):
        return sheet
    if all(unwanted):
        message = f"there is nothing to analyse: it has only {what[0].lower()}{what[1:]}."
        raise InputError(sheet.source, None, message)
    first = sheet.lines[list(unwanted).index(True)]
    notes.append(f"{what} are left out: {sum(unwanted)}, from line {first}.")
    return take_rows(sheet, [row for row, is_unwanted in enumerate(unwanted) if not is_unwanted])
