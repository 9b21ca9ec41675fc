"""Items to score: the participants given so far, the slot to fill, and a candidate."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from ..schema.errors import InputError, OptionError
from ..schema.notes import note
from . import published
from .headings import TRUTH, Vocabulary, own_columns, spelling
from .layouts import Reading, columns_without_header, read_layout
from .pairs import find_contrasts
from .sentences.files import is_sentence_header, sheet_of_column, sheet_of_lines
from .sentences.marking import Stimulus
from .sentences.names import written_names
from .sentences.records import SentenceOptions
from .sentences.sheets import SentenceSheet, read_sentences, stimuli_beside_roles
from .sheets.frames import sheet_from_memory
from .sheets.grids import TOP_ROWS, read_file, read_grid
from .sheets.sheet import shape_sheet, text_table
from .slots import row_context, row_fillers, row_roles

# Greenberg et al. gave a monosemous verb four patients and a polysemous one six.
_VERB_TYPES = {4: "monosemous", 6: "polysemous"}
# Columns of the published files that pass through, and their names in our layout.
_KEPT_COLUMNS = {"typicality": "typicality", "POS": "pos", "LM": "preposition"}


@dataclass(frozen=True)
class Items:
    """Every list has one entry for each row of `table`. Words are as typed; None is no word."""

    name: str
    table: pa.Table  # the user's own rows and columns, to pass through to the output
    context: dict[str, list[str | None]]  # slot -> given word; never the slot that a row fills
    role: list[str]
    filler: list[str | None]
    rating: list[float | None] | None
    contrasts: dict[str, list[tuple[int, int]]]  # metric -> (plausible row, implausible row)
    # For some rows, by number: what the user should check, and why a row cannot be scored.
    checks: dict[int, str] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    # For a sheet of sentences: each row's text and critical word, and the parser that was used.
    stimuli: list[Stimulus] | None = None
    parser: str = ""
    # The words that the sentences write as names, each with whether it is surely one.
    names: dict[str, bool] = field(default_factory=dict)


def load_items(
    source: Any,
    *,
    role: str | None = None,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    extra_roles: Collection[str] = (),
    judged: bool = True,
    sentences: SentenceOptions | None = None,
) -> Items:
    """Load a published set by name, a sheet by path ("-" is standard input), or a table.

    A table is an Arrow table, a pandas frame, a dict of columns or a list of dicts. `role` is the
    slot of the rows that name none; in a wide sheet its column holds the candidates. `columns`
    names the columns by position. `extra_roles` are the user's own roles. The options do not
    affect a published set given by name. Unless `judged`, ratings and pairs are not read.
    With `sentences`, a sheet of sentences gets its roles from a parse.
    """
    if isinstance(source, Items):
        return source
    vocabulary = Vocabulary(extra_roles)
    slot = vocabulary.role(role) if isinstance(role, str) else None
    if role is not None and slot is None:
        raise OptionError(f"unknown role {role!r}. Choose from: {', '.join(vocabulary.slots)}.")
    if isinstance(columns, str):
        columns = columns.split(",")
    if isinstance(source, str) and source in published.NAMES:
        return _load_published(source)
    if isinstance(source, str | os.PathLike):
        _check_exists(os.fspath(source))
        reading = _read_path(source, vocabulary, columns, encoding)
    else:
        reading = read_layout(sheet_from_memory(source, columns), vocabulary)
    if sentences and (found := read_sentences(reading, vocabulary, slot, sentences)):
        return _from_sentences(found, judged)
    items = _interpret(reading, vocabulary, slot, judged)
    return replace(items, stimuli=stimuli_beside_roles(reading.sheet, items.filler))


def _check_exists(path: str) -> None:
    if path != "-" and not os.path.exists(os.path.expanduser(path)):
        names = ", ".join(published.NAMES)
        raise InputError(path, None, f"no such file or data set. The data sets are: {names}.")


def _read_path(
    path: str | os.PathLike[str],
    vocabulary: Vocabulary,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
) -> Reading:
    source, data = read_file(path)

    def is_header(row: list[str]) -> bool:
        return vocabulary.is_header(row) or (not columns and is_sentence_header(row))

    if not columns and (lines := sheet_of_lines(source, data, encoding, is_header)):
        return read_layout(lines, vocabulary)
    grid = read_grid(source, data, encoding, is_header)
    if not columns and (lines := sheet_of_column(grid)):
        return read_layout(lines, vocabulary)
    implied = published.implied_role(data)
    if not columns and not any(map(is_header, grid.rows[:TOP_ROWS])):
        if implied:
            columns = ["head" if implied == "modifier" else "verb", "filler", "rating"]
        else:
            columns = columns_without_header(grid, vocabulary)
    sheet = shape_sheet(grid, columns=columns, is_header=is_header)
    reading = read_layout(sheet, vocabulary)
    return replace(reading, default_role=implied) if implied else reading


def _interpret(
    reading: Reading, vocabulary: Vocabulary, role: str | None = None, judged: bool = True
) -> Items:
    sheet = reading.sheet
    roles = row_roles(reading, vocabulary, role)
    fillers = row_fillers(reading, roles)
    context = row_context(reading, vocabulary, roles)
    if not judged:
        return Items(sheet.source, sheet.table, context, roles, fillers, None, {})
    ratings = _ratings(reading)
    contrasts = find_contrasts(reading, context, roles, fillers)
    return Items(sheet.source, sheet.table, context, roles, fillers, ratings, contrasts)


def _from_sentences(found: SentenceSheet, judged: bool) -> Items:
    reading, events = found.reading, [row.event for row in found.rows]
    roles = [event.slot or "verb" for event in events]  # a row without a slot has a failure
    fillers = [event.words.get(event.slot) for event in events]
    context = {
        slot: [None if slot == event.slot else event.words.get(slot) for event in events]
        for slot in dict.fromkeys(slot for event in events for slot in ("verb", *event.words))
    }
    return Items(
        reading.sheet.source,
        reading.sheet.table,
        context,
        roles,
        fillers,
        _ratings(reading) if judged else None,
        find_contrasts(reading, context, roles, fillers) if judged else {},
        checks={row: "; ".join(event.checks) for row, event in enumerate(events) if event.checks},
        failures={row: event.failure for row, event in enumerate(events) if event.failure},
        stimuli=[row.stimulus for row in found.rows],
        parser=found.parser,
        names=written_names(found.rows),
    )


def _ratings(reading: Reading) -> list[float | None] | None:
    sheet, column = reading.sheet, reading.rating_column
    if column is None:
        if own_columns(sheet):
            message = "%s: `score` is themafit's own, not a rating. Name human ratings `rating`."
            note(message, sheet.source)
        return None
    if spelling(column) == "score":
        note("%s: column %r is read as the rating.", sheet.source, column)
    return sheet.numbers(column)


def _load_published(name: str) -> Items:
    """Rewrite the set's files in our own layout, and read that as any other table."""
    vocabulary = Vocabulary()
    parts = [
        _own_layout(_read_path(published.fetch(file), vocabulary), vocabulary, file)
        for file in published.FILES[name]
    ]
    cells = {
        column: [cell for part in parts for cell in part.get(column, [""] * len(part["role"]))]
        for column in dict.fromkeys(column for part in parts for column in part)
    }
    sheet = replace(sheet_from_memory(text_table(cells), None), source=name)
    return _interpret(read_layout(sheet, vocabulary), vocabulary)


def _own_layout(reading: Reading, vocabulary: Vocabulary, file: str) -> dict[str, list[str]]:
    fields, original = reading.fields, reading.sheet.cells
    roles = row_roles(reading, vocabulary, None)
    words = row_context(reading, vocabulary, roles)
    words |= {"role": list(roles), "filler": row_fillers(reading, roles)}
    cells = {column: [word or "" for word in values] for column, values in words.items()}
    if reading.rating_column:
        cells["rating"] = original[reading.rating_column]
    if "plausible" in fields:
        cells["plausible"] = ["1" if TRUTH.get(cell) else "0" for cell in fields["plausible"]]
    cells |= {new: original[name] for name, new in _KEPT_COLUMNS.items() if name in original}
    if file.startswith("greenberg/"):
        patients = Counter(cells["verb"])
        cells["verb_type"] = [
            "filler" if "fillers" in file else _VERB_TYPES[patients[verb]] for verb in cells["verb"]
        ]
    if file.startswith("pep3k/"):  # both files number their pairs from 1
        cells["pair"] = [f"{role}-{pair}" for role, pair in zip(roles, fields["pair"], strict=True)]
    elif "pair" in fields:  # Chow's reversals, without the substitution items
        cells["pair"] = fields["pair"]
        kept = [row for row, pair in enumerate(fields["pair"]) if pair]
        cells = {column: [values[row] for row in kept] for column, values in cells.items()}
    return cells
