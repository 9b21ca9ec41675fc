"""The human judgements in a set of items: ratings, pairs or labels, by item or by trial."""

from collections.abc import Sequence

import numpy as np

from ...schema.errors import InputError
from ...schema.notes import note
from ...stimuli import published
from ...stimuli.headings import TRUTH, spelling
from ...stimuli.items import Items
from ...stimuli.sheets.sheet import NO_VALUE
from ..questions import Question
from ..roles import HEAD, VERB
from .metrics import Array
from .results import Judgements

# A few published sets repeat a few items, with ratings from separate studies.
_MOST_REPEATS_IN_A_SET = 0.1
_RATER_COLUMNS = {"rater", "rater_id", "participant", "participant_id", "subject_id", "workerid"}
_RATER_COLUMNS |= {"worker_id", "prolific_pid", "responseid"}
# Rows with the same words are still different items if they differ in one of these.
_STIMULUS_COLUMNS = {"condition", "sentence"}


def judgements_of(items: Items, questions: Sequence[Question]) -> Judgements:
    """Raises InputError if the set has nothing to compare scores with."""
    ratings = None if items.rating is None else np.array(items.rating, float)
    labels = _unpaired_labels(items)
    if ratings is None and labels is None and not items.contrasts:
        raise InputError(
            items.name,
            None,
            "there is nothing to evaluate against. Head the column of human ratings `rating`, or "
            "a column of 1 and 0 (or plausible and implausible) `plausible`. For scores alone, "
            "use `themafit score`.",
        )
    verbs = list(map(_verb, questions))
    return Judgements(
        verbs, ratings, items.contrasts, labels, _item_of_each_trial(items, questions)
    )


def _verb(question: Question) -> str:
    given = dict(question.context.given)
    candidate = question.candidate.word if question.candidate else ""
    return given.get(VERB) or given.get(HEAD) or candidate


def _unpaired_labels(items: Items) -> Array | None:
    """The column `plausible` as 1, 0 or NaN, unless each of its labels belongs to a pair."""
    names = [n for n in items.table.column_names if spelling(n) in ("plausible", "is_plausible")]
    if not names:
        return None
    cells = [str(cell).strip().lower() for cell in items.table[names[0]].to_pylist()]
    labels = np.array([TRUTH.get(cell) for cell in cells], float)
    paired = [row for pairs in items.contrasts.values() for pair in pairs for row in pair]
    if np.isnan(np.delete(labels, paired)).all():
        return None
    if unknown := [cell for cell in cells if cell not in TRUTH and cell not in NO_VALUE]:
        message = f"plausible is {unknown[0]!r} in item {cells.index(unknown[0]) + 1}."
        raise InputError(items.name, None, f"{message} Write 1 or 0, or yes or no.")
    return labels


def _item_of_each_trial(items: Items, questions: Sequence[Question]) -> Array | None:
    """For each row, the first row with the same item; or None if each row is an item."""
    if items.name in published.NAMES:
        return None
    headings = {name: spelling(name) for name in items.table.column_names}
    columns = [
        [str(cell).casefold() for cell in items.table[name].to_pylist()]
        for name, heading in headings.items()
        if heading in _STIMULUS_COLUMNS
    ]
    for typed in (items.filler, *items.context.values()):
        columns.append([(word or "").casefold() for word in typed])
    keys = zip((question.context.slot for question in questions), *columns, strict=True)
    first_rows: dict[tuple[str, ...], int] = {}
    item_of_row = np.array([first_rows.setdefault(key, row) for row, key in enumerate(keys)])
    repeats = len(item_of_row) - len(first_rows)
    has_raters = not _RATER_COLUMNS.isdisjoint(headings.values())
    if repeats <= (0 if has_raters else _MOST_REPEATS_IN_A_SET * len(item_of_row)):
        return None
    note(
        "%s: its %d rows are trials of %d items, so each item's judgements are averaged.",
        *(items.name, len(item_of_row), len(first_rows)),
    )
    return item_of_row
