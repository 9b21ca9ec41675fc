"""Write the roles of a sheet's sentences as columns beside the user's own."""

from collections.abc import Iterable
from dataclasses import replace

from ..headings import TRUTH, Vocabulary, spelling
from ..layouts import Reading
from ..sheets.sheet import text_array
from .marking import Stimulus, word_number_at
from .records import VERB, Row

_ALWAYS_SHOWN = ("agent", VERB, "patient", "recipient", "instrument", "location")


def word_meanings(reading: Reading, vocabulary: Vocabulary) -> list[str]:
    """The meanings of the columns that hold an item's words. A `filler` of flags holds none."""
    return [
        meaning
        for meaning, cells in reading.fields.items()
        if vocabulary.is_slot(meaning)
        or (meaning == "filler" and not all(c.lower() in TRUTH for c in cells if c))
    ]


def add_role_columns(
    reading: Reading, vocabulary: Vocabulary, rows: list[Row], *, each_word: bool
) -> Reading:
    """The sheet with a row for each of `rows`, and their words in new columns."""
    added = _role_cells(rows, _ALWAYS_SHOWN)
    if each_word:
        reading = _repeat_rows(reading, [row.source for row in rows])
        numbers = [_word_number(row.stimulus) for row in rows]
        added = {"word_number": numbers, "word": [r.stimulus.critical_word for r in rows]} | added
    # When the result is scored again, none of the user's columns may pass for a role column.
    taken = {reading.headings.get(name) for name in (*word_meanings(reading, vocabulary), "role")}
    table = reading.sheet.table
    names = table.column_names
    for place, name in enumerate(names):
        if name in taken or spelling(name) in added:
            while name in names:
                name += "_input"
            names[place] = name
    table = table.rename_columns(names)
    for name, cells in added.items():
        table = table.append_column(name, text_array(cells))
    return replace(reading, sheet=replace(reading.sheet, table=table))


def update_role_columns(reading: Reading, vocabulary: Vocabulary, rows: list[Row]) -> Reading:
    """A sheet that has role columns, with the words that are scored now."""
    table = reading.sheet.table
    for meaning, cells in _role_cells(rows, word_meanings(reading, vocabulary)).items():
        name = reading.headings.get(meaning, meaning)
        if name in table.column_names:
            table = table.set_column(table.column_names.index(name), name, text_array(cells))
        else:
            table = table.append_column(name, text_array(cells))
    return replace(reading, sheet=replace(reading.sheet, table=table))


def _role_cells(rows: list[Row], shown: Iterable[str]) -> dict[str, list[str]]:
    slots = dict.fromkeys([*shown, *(slot for row in rows for slot in row.event.words)])
    cells = {slot: [row.event.words.get(slot, "") for row in rows] for slot in slots}
    return cells | {"role": [row.event.slot for row in rows]}


def _repeat_rows(reading: Reading, sources: list[int]) -> Reading:
    def repeated(columns: dict[str, list[str]]) -> dict[str, list[str]]:
        return {name: [cells[row] for row in sources] for name, cells in columns.items()}

    sheet = reading.sheet
    lines = [sheet.lines[row] for row in sources]
    sheet = replace(
        sheet, table=sheet.table.take(sources), lines=lines, cells=repeated(sheet.cells)
    )
    return replace(reading, sheet=sheet, fields=repeated(reading.fields))


def _word_number(stimulus: Stimulus) -> str:
    return str(word_number_at(stimulus.text, stimulus.span[0])) if stimulus.span else ""
