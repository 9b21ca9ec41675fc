"""The user's own verbs and norms."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...schema.errors import InputError, OptionError
from ...schema.words import normalise
from ...stimuli.headings import Vocabulary
from ...stimuli.sheets.frames import sheet_from_memory
from ...stimuli.sheets.grids import Row, read_file, read_grid
from ...stimuli.sheets.sheet import NO_VALUE, is_number, read_sheet, shape_sheet
from ..surveys.columns import find_column, listed, require_column, squashed
from .options import MOST_SETS, TOLERANCES

_WORD_COLUMNS = ("word", "words", "noun", "nouns", "lemma", "filler", "spelling", "string")
_USUAL_TOLERANCE = 0.5  # of a norm's standard deviation


def read_verbs(source: Any, vocabulary: Vocabulary) -> dict[str, list[str]]:
    """Columns of typed words by role: `verb`, and any participants that the sheet gives."""
    if isinstance(source, str | os.PathLike):
        columns = _verbs_in_file(source, vocabulary)
    elif isinstance(source, list | tuple) and all(isinstance(verb, str) for verb in source):
        columns = {"verb": [verb.strip() for verb in source]}
    else:
        sheet = sheet_from_memory(source, None)
        columns = {role: sheet.cells[name] for role, name in vocabulary.columns(sheet).items()}
    columns = {role: cells for role, cells in columns.items() if role in vocabulary.slots}
    if not any(columns.get("verb", ())):
        raise OptionError("no verbs were given. List one on each line, or in a column `verb`.")
    if len(columns["verb"]) > MOST_SETS:
        raise OptionError(f"over {MOST_SETS} verbs were given. Split the list.")
    return columns


def _verbs_in_file(path: str | os.PathLike[str], vocabulary: Vocabulary) -> dict[str, list[str]]:
    def is_header(row: Row) -> bool:
        return any(squashed(cell) in ("verb", "verbs") for cell in row)

    grid = read_grid(*read_file(path), None, is_header)
    if grid.separator == " " and not any(
        len(row) > 1 and is_header(row[:2]) for row in grid.rows[:1]
    ):
        grid = replace(grid, rows=[[" ".join(row)] for row in grid.rows], separator="\t")
    if any(map(is_header, grid.rows)):
        sheet = shape_sheet(grid, columns=None, is_header=is_header)
        return {role: sheet.cells[name] for role, name in vocabulary.columns(sheet).items()}
    filled = [[cell for cell in row if cell] for row in grid.rows]
    if len(filled) > 1 and any(len(row) > 1 for row in filled):
        message = "it has several columns and no header. Name the column of verbs `verb`."
        raise InputError(grid.source, grid.lines[0], message)
    return {"verb": [cell for row in filled for cell in row]}


def read_norms(
    source: Any, match_on: Mapping[str, float | None], lemmas: Sequence[str]
) -> tuple[dict[str, NDArray[np.float64]], dict[str, float]]:
    """The norms to match on, by lemma and with NaN for a gap; and each measure's tolerance.

    A sheet with no column of numbers only lists the nouns that may be used.
    """
    tolerances = {
        n.lower(): w for n, w in match_on.items() if n.lower() in TOLERANCES and w is not None
    }
    wanted = {name: width for name, width in match_on.items() if name.lower() not in TOLERANCES}
    if source is None:
        if wanted:
            raise OptionError(
                f"to match on {min(wanted)!r}, give --norms a sheet with that column."
            )
        return {}, tolerances
    if isinstance(source, str | os.PathLike):
        sheet = read_sheet(
            source, is_header=lambda row: any(squashed(c) in _WORD_COLUMNS for c in row)
        )
    else:
        sheet = sheet_from_memory(source, None)
    if not (words := find_column(sheet, *_WORD_COLUMNS)):
        raise InputError(sheet.source, sheet.header_line, "no column `word`. Add a header.")
    row_of = {normalise(word): row for row, word in reversed(list(enumerate(sheet.cells[words])))}
    rows = np.array([row_of.get(lemma, -1) for lemma in lemmas], np.intp)
    if (rows < 0).all():
        raise InputError(sheet.source, None, f"no noun of the index is in the column {words!r}.")
    numeric = [name for name, cells in sheet.cells.items() if _holds_numbers(cells)]
    if not wanted and len(numeric) > 1:
        message = f"which norms are to be matched? Give --match-on for each of: {listed(numeric)}."
        raise InputError(sheet.source, sheet.header_line, message)
    norms = {"": np.where(rows < 0, np.nan, 0)}
    for name, width in (wanted or dict.fromkeys(numeric)).items():
        column = require_column(sheet, name)
        values = np.array([*sheet.numbers(column), None], float)
        if np.isnan(values).all():
            raise InputError(sheet.source, sheet.header_line, f"column {column!r} is empty.")
        norms[column] = values[rows]
        tolerances[column] = _USUAL_TOLERANCE * float(np.nanstd(values)) if width is None else width
    return norms, tolerances


def _holds_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in NO_VALUE]
    return 2 * sum(map(is_number, filled)) > len(filled)
