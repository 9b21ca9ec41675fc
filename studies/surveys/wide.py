"""Sheets with a row for each rater and a column for each question, as Qualtrics writes them."""

import re
from collections.abc import Collection, Mapping, Sequence
from statistics import median

from ...schema.errors import InputError
from ...stimuli.sheets.sheet import Sheet
from .answers import Scale
from .checks import names_a_check
from .columns import (
    QUESTION,
    USUAL_NAMES,
    find_column,
    leave_out,
    listed,
    squashed,
    take_rows,
    with_cells,
)

MOST_CONDITIONS = 12
_UNANSWERED = "-99"  # Qualtrics' code for a question that was seen and skipped
# These match squashed headings. The first are what a platform records, and no one answers.
_RECORDED = re.compile(
    "startdate|enddate|recordeddate|timestamp|status|ipaddress|progress|duration.*|finished"
    "|responseset|recipient(first|last)name|recipientemail|external(data)?reference"
    "|location(latitude|longitude|accuracy)|distributionchannel|userlanguage|studyid|sessionid"
    "|q(recaptcha|relevantid|duplicate|ballotbox|totalduration|url).*|sc[0-9]+|column1|unnamed0"
    "|.*(firstclick|lastclick|pagesubmit|clickcount)"
)
_DISPLAY_ORDER = re.compile(r".*_DO(_.*)?|DO-(Q|BR|BL)-.*")
_ABOUT_THE_RATER = re.compile(
    "(q[0-9]*)?(age|gender|sex|consent|education|handedness|native.*|language|english|country"
    "|comments?|feedback|list|group|version|condition|id|.*code)"
)
_ASKS_ABOUT_THE_RATER = re.compile(
    r"\b(your (age|gender|sex|native|first language|(highest )?(level of )?education)"
    r"|how old are you|(i|you) (consent|agree to (take part|participate))|native speaker)\b",
    re.IGNORECASE,
)


def is_qualtrics(sheet: Sheet) -> bool:
    """Whether the sheet has Qualtrics' column of ids, or its row of import ids."""
    top = (cell for column in sheet.cells.values() for cell in column[:2])
    has_import_ids = any("importid" in cell.lower() for cell in top)
    return has_import_ids or bool(find_column(sheet, "responseid"))


def from_wide(
    sheet: Sheet, rater: str | None, scale: Scale, named: Collection[str], notes: list[str]
) -> Sheet:
    """A row for each answer. `named` are the columns that the user's sheet of items lists."""
    sheet, texts, import_ids = _without_extra_headers(sheet)
    sheet = _real_responses(sheet, notes)
    ids = {find_column(sheet, name) for name in USUAL_NAMES["rater"]} | {rater}
    answered = [
        name
        for name in sheet.cells
        if name not in ids
        and not (_RECORDED.fullmatch(squashed(name)) or _DISPLAY_ORDER.fullmatch(name))
    ]
    checks = [name for name in answered if names_a_check(name)]
    rest = [name for name in answered if name not in checks]
    questions = list(named) or _rated(sheet, _asked(rest, texts, import_ids), scale)
    if not questions:
        raise InputError(
            sheet.source,
            sheet.header_line,
            "no column holds ratings. Export the answers as numbers, or give their labels in "
            "order, as in --scale never,sometimes,always.",
        )
    if others := [name for name in rest if name not in questions]:
        notes.append(f"These columns are not taken as rated items: {listed(others)}.")
    kept = {name: cells for name, cells in sheet.cells.items() if name in ids or name in others}
    if rater is None:
        kept["rater"] = [str(number) for number in range(1, len(sheet.lines) + 1)]
    answers = {name: sheet.cells[name] for name in (*questions, *checks)}
    return _melted(with_cells(sheet, kept), answers)


def _without_extra_headers(sheet: Sheet) -> tuple[Sheet, dict[str, str], dict[str, str]]:
    """The responses; and by column, the wording of the question and its import id."""
    top = [
        {n: cells[row] for n, cells in sheet.cells.items()} for row in range(len(sheet.lines[:2]))
    ]
    is_ids = [any("importid" in cell.lower() for cell in row.values()) for row in top]
    repeats_header = any(squashed(cell) == squashed(name) for name, cell in top[0].items())
    extra = is_ids.index(True) + 1 if any(is_ids) else int(repeats_header)
    if extra == len(sheet.lines):
        raise InputError(sheet.source, None, "the export has no responses. Export it again.")
    texts = top[0] if extra and not is_ids[0] else {}
    import_ids = top[extra - 1] if any(is_ids) else {}
    return take_rows(sheet, range(extra, len(sheet.lines))), texts, import_ids


def _real_responses(sheet: Sheet, notes: list[str]) -> Sheet:
    for name, marks in (
        ("status", ("survey preview", "survey test", "spam")),
        ("distributionchannel", ("preview", "test")),
    ):
        if column := find_column(sheet, name):
            unreal = [cell.lower() in marks for cell in sheet.cells[column]]
            sheet = leave_out(sheet, unreal, "Previews, tests and spam", notes)
    if column := find_column(sheet, "finished"):
        pairs = zip(sheet.lines, sheet.cells[column], strict=True)
        if lines := [line for line, cell in pairs if cell.lower() in ("0", "false")]:
            notes.append(
                f"Unfinished responses are used as far as they go: {len(lines)}, from line "
                f"{lines[0]}. To drop a rater, give --exclude."
            )
    return sheet


def _asked(names: Sequence[str], texts: Mapping[str, str], ids: Mapping[str, str]) -> list[str]:
    """Without embedded data, and questions about the rater."""
    questions = [name for name in names if "QID" in ids.get(name, "").upper()] or names
    return [
        name
        for name in questions
        if not _ABOUT_THE_RATER.fullmatch(squashed(name))
        and not _ASKS_ABOUT_THE_RATER.search(texts.get(name, ""))
    ]


def _rated(sheet: Sheet, names: Sequence[str], scale: Scale) -> list[str]:
    """The columns that mostly hold numbers, on the scale that most of them share."""
    values = {}
    for name in names:
        numbers = [n for n in scale.numbers(sheet.cells[name]) if n not in ("", _UNANSWERED)]
        found = [float(n.replace(",", ".").replace("−", "-")) for n in numbers if n is not None]
        if found and 2 * len(found) >= len(numbers):
            values[name] = median(found)
    if 3 * len(values) < sum(any(sheet.cells[name]) for name in names):
        return []  # the ratings are words, and these few numbers are something else
    if len(values) < 3:
        return list(values)
    # An age or a year lies far above the ratings of even the best items.
    ordered = sorted(map(abs, values.values()))
    ceiling = max(10, 3 * ordered[(3 * len(ordered) - 1) // 4])
    return [name for name, middle in values.items() if abs(middle) <= ceiling]


def _melted(raters: Sheet, answers: Mapping[str, list[str]]) -> Sheet:
    given = [
        (row, name, cells[row])
        for row in range(len(raters.lines))
        for name, cells in answers.items()
        if cells[row] not in ("", _UNANSWERED)
    ]
    long = take_rows(raters, [row for row, _, _ in given])
    added = {QUESTION: [name for _, name, _ in given], "rating": [cell for _, _, cell in given]}
    return with_cells(long, long.cells | added)


def with_items_from_names(sheet: Sheet, notes: list[str]) -> Sheet:
    """Add `item`, and `condition` if the questions have names like `Q12_plausible`."""
    questions = sheet.cells[QUESTION]
    parts = {name: _item_and_condition(name) for name in set(questions)}
    conditions = {part[1] for name, part in parts.items() if part and not names_a_check(name)}
    if not 1 < len(conditions) <= MOST_CONDITIONS or len(conditions) == len(parts):
        return with_cells(sheet, sheet.cells | {"item": questions})
    notes.append(f"Conditions were read from the questions' names: {listed(sorted(conditions))}.")
    split = [parts[name] or (name, "") for name in questions]
    column = "question_condition" if find_column(sheet, "condition") else "condition"
    added = {"item": [item for item, _ in split], column: [condition for _, condition in split]}
    return with_cells(sheet, sheet.cells | added)


def _item_and_condition(name: str) -> tuple[str, str] | None:
    """One part with a number, and others without. A slider adds `_1` to the name."""
    parts = re.split(r"[_\s.-]+", name)
    numbered = [part for part in parts if re.search("[0-9]", part)]
    words = [part for part in parts if part not in numbered]
    if not words or numbered[1:] not in ([], ["1"]) or not numbered:
        return None
    condition = "_".join(words).casefold()
    item = re.sub("^[Qq](?=[0-9])", "", numbered[0])
    return (name, "") if condition in ("filler", "fillers") else (item, condition)
