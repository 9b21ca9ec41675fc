"""jsPsych's data: a row for each trial of any kind, with a survey's answers as JSON."""

import json
from collections import Counter

from ...schema.errors import InputError
from ...stimuli.sheets.sheet import Sheet
from .answers import Scale
from .columns import (
    NO_LABEL,
    QUESTION,
    USUAL_NAMES,
    find_column,
    leave_out,
    listed,
    take_rows,
    with_cells,
)

_RECORDED = {"trial_type", "trial_index", "time_elapsed", "internal_node_id", "plugin_version"}
_RECORDED |= {"rt", "question_order", "slider_start", "response", "responses"}


def is_jspsych(sheet: Sheet, rating: str | None) -> bool:
    """Whether the ratings are in JSON objects, or beside jsPsych's own columns."""
    column = find_column(sheet, "response", "responses")
    if not column or find_column(sheet, rating or "rating") not in (None, column):
        return False
    has_own_columns = find_column(sheet, "trial_type") and find_column(sheet, "time_elapsed")
    return bool(has_own_columns) or any(cell.startswith("{") for cell in sheet.cells[column])


def from_jspsych(sheet: Sheet, chosen: str | None, scale: Scale, notes: list[str]) -> Sheet:
    """A row for each rating. `chosen` names the question to use, if a trial has several."""
    cells = sheet.cells[find_column(sheet, "response", "responses") or ""]
    answers = [_answers(sheet, row, cell) for row, cell in enumerate(cells)]
    if chosen is not None and not find_column(sheet, chosen):
        answers = [{key: each[key] for key in each if key == chosen} for each in answers]
    item = find_column(sheet, *USUAL_NAMES["item"])
    has_item = [not item or sheet.cells[item][row] not in NO_LABEL for row in range(len(cells))]
    plugins = sheet.cells.get(find_column(sheet, "trial_type") or "", [""] * len(cells))
    uses = Counter[str]()
    for plugin, each, counts in zip(plugins, answers, has_item, strict=True):
        uses[plugin] += counts * sum(map(bool, scale.numbers(list(each.values()))))
    rating_plugin = uses.most_common(1)[0][0]
    is_other = [
        plugin != rating_plugin or not counts or not each
        for plugin, counts, each in zip(plugins, has_item, answers, strict=True)
    ]
    sheet = leave_out(sheet, is_other, "Instructions and other trials that rate no item", notes)
    answers = [each for each, other in zip(answers, is_other, strict=True) if not other]
    if item and (several := [row for row, each in enumerate(answers) if len(each) > 1]):
        keys = listed(answers[several[0]])
        raise sheet.error(
            several[0], f"the item has several answers. Give --rating one of: {keys}."
        )
    given = [(row, key, value) for row, each in enumerate(answers) for key, value in each.items()]
    long = take_rows(sheet, [row for row, _, _ in given])
    kept = {name: column for name, column in long.cells.items() if name.lower() not in _RECORDED}
    if not item and len({key for _, key, _ in given}) > 1:
        kept[QUESTION] = [key for _, key, _ in given]
    return with_cells(long, kept | {chosen or "rating": [value for _, _, value in given]})


def _answers(sheet: Sheet, row: int, cell: str) -> dict[str, str]:
    """By the name of the question. A slider or a button has one answer, without a name."""
    if not cell.startswith("{"):
        return {} if cell in NO_LABEL else {"": cell}
    try:
        found = json.loads(cell)
    except ValueError as error:
        message = f"{cell!r} is not JSON. Use the file as jsPsych saved it."
        raise sheet.error(row, message) from error
    return {key: "" if value is None else str(value).strip() for key, value in found.items()}


def trials_from_json(source: str, data: bytes) -> list[dict[str, str]]:
    """The rows of a JSON export, with cells as in a CSV export."""
    try:
        trials = json.loads(data)
        return [
            {
                key: value if isinstance(value, str) else json.dumps(value)
                for key, value in t.items()
            }
            for t in trials
        ]
    except (ValueError, AttributeError) as error:
        message = "not a JSON list of trials. Use the file as jsPsych saved it, or export CSV."
        raise InputError(source, getattr(error, "lineno", None), message) from error
