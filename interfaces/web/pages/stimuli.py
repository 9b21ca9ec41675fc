"""The Stimuli page: score a sheet, correct its roles, compare its conditions, and download it.

The address holds the sheet's hash, the options, and each correction as `fix.ROW.COLUMN=WORD`.
"""

import re
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pyarrow as pa
from flask import Blueprint, Response, redirect, render_template, request, url_for
from werkzeug.wrappers import Response as Redirect

from ....schema.errors import InputError, OptionError, check_choice
from ....stimuli.sheets.typed import for_workbook
from .. import conditions, wording
from ..explorer import explorer
from ..responses import Paging, render_part, send_table, typed, typed_number
from ..scored_sheets import Corrections, ScoredSheet, resolved_words
from ..uploads import MAX_UPLOAD_BYTES, TOO_LARGE, save_upload, upload_path

pages = Blueprint("stimuli", __name__)

EXAMPLE = Path(__file__).parents[1] / "example.tsv"
PASTED = "stimuli.txt"
_CORRECTION = re.compile(r"fix\.([1-9][0-9]{0,8})\.(.+)", re.DOTALL)
_MOST_OTHER_COLUMNS = 2
_SHOWN_BY_THE_PAGE = ("`check` says why", "`missing` says why")
_EXPLANATIONS = ("fillers", "features")


def _parsers() -> list[str]:
    return sorted(point.name for point in entry_points(group="spacy_models"))


@pages.get("/")
def page() -> str:
    """The form. Pasted text comes back in it, to be changed."""
    text = ""
    if typed("sheet") and not typed("name"):
        with suppress(OptionError):  # the results say that it is gone
            text = upload_path(typed("sheet")).read_text("utf-8", "replace")
    limit = {"bytes": MAX_UPLOAD_BYTES, "message": TOO_LARGE}
    return render_template("stimuli.html", text=text, parsers=_parsers(), limit=limit)


@pages.post("/stimuli")
def upload() -> Redirect:
    """Keep the pasted text, the file or the example, and go to its results."""
    name = None
    if "example" in request.form:
        content = EXAMPLE.read_bytes()
    elif file := request.files.get("file"):
        content, name = file.read(), file.filename
    else:
        content = request.form.get("text", "").replace("\r\n", "\n").encode()
    return redirect(url_for(".page", sheet=save_upload(content), name=name), 303)


def _reading_options() -> dict[str, Any]:
    if typed("parse"):
        check_choice("parser", typed("parse"), _parsers())
    check_choice("method", typed("method"), wording.METHODS)
    names = ("method", "role", "parse", "encoding", "columns")
    return {name: typed(name) for name in names if typed(name)}


def _corrections() -> Corrections:
    found: dict[int, dict[str, str]] = {}
    for name, word in sorted(request.args.items()):
        if cell := _CORRECTION.fullmatch(name):
            found.setdefault(int(cell[1]) - 1, {})[cell[2]] = word.strip()
    return found


def _score(items: Path | pa.Table, options: dict[str, Any]) -> pa.Table:
    try:
        return explorer().sheets.score(items, covariates=True, **options)
    except InputError as error:
        if isinstance(items, Path):
            raise InputError(_source_name(), error.line, error.message) from error
        place = f"row {error.line}" if error.line else "the corrected sheet"
        raise OptionError(f"{place}: {error.message}") from error


def _source_name() -> str:
    return typed("name") or PASTED


def _scored_sheet() -> ScoredSheet:
    """Return the sheet that the address names, scored and corrected."""
    path, options, corrections = upload_path(typed("sheet")), _reading_options(), _corrections()
    key, kept = (path, repr(options)), explorer().tables
    sheet = kept.get(key, lambda: ScoredSheet.of(_score(path, options), explorer().roles()))
    sheet = replace(sheet, notes=[n.replace(str(path), _source_name()) for n in sheet.notes])
    if not corrections:
        return sheet
    return kept.get(
        (key, repr(corrections)),
        lambda: sheet.corrected(corrections, lambda rows: _score(rows, _without_file(options))),
    )


def _without_file(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in ("encoding", "columns")}


def _command(sheet: ScoredSheet, **more: Any) -> str:
    if sheet.corrections:
        return explorer().command(
            "score", "scored.xlsx", **_without_file(_reading_options()), **more
        )
    return explorer().command("score", _source_name(), **_reading_options(), **more)


def _groupings(sheet: ScoredSheet) -> tuple[list[str], list[str]]:
    """Return the columns that could hold conditions, and those that are chosen."""
    columns = conditions.condition_columns(sheet.table, sheet.others)
    first = request.args.get("by", conditions.likely_condition(sheet.table, columns))
    chosen = dict.fromkeys([first, request.args.get("crossed")] if first in columns else [])
    return columns, [name for name in chosen if name in columns]


def _row_sets(sheet: ScoredSheet) -> dict[str, list[int]]:
    """Return the rows of each filter. A corrected row stays in view, to show what came of it."""

    def filled(column: str) -> list[int]:
        return [row for row, cell in enumerate(sheet.table[column].to_pylist()) if cell]

    return {
        "": list(range(len(sheet.table))),
        "flagged": filled("check"),
        "unscored": filled("missing"),
        "corrected": sorted(sheet.corrections),
    }


def _row(sheet: ScoredSheet, row: int) -> dict[str, Any]:
    return {
        "number": row + 1,
        "cells": sheet.table.slice(row, 1).to_pylist()[0],
        "original": sheet.original.slice(row, 1).to_pylist()[0],
        "sentence": sheet.sentence_pieces(row) if sheet.sentence else None,
        "corrections": sheet.corrections.get(row, {}),
    }


@pages.get("/stimuli/results")
def results() -> str:
    """The summary, the plot of conditions, and a page of rows."""
    sheet = _scored_sheet()
    row_sets, (groupings, by) = _row_sets(sheet), _groupings(sheet)
    shown = sorted({*row_sets.get(typed("show"), row_sets[""]), *sheet.corrections})
    paging = Paging.of(len(shown))
    others = list(dict.fromkeys([*by, *sheet.others]))[:_MOST_OTHER_COLUMNS]
    used = [
        c for c in sheet.words if any(sheet.table[c].to_pylist() + sheet.original[c].to_pylist())
    ]
    return render_part(
        "stimuli_results.html",
        sheet=sheet,
        notes=[note for note in sheet.notes if not note.endswith(_SHOWN_BY_THE_PAGE)],
        counts={name: len(rows) for name, rows in row_sets.items()},
        rows=[_row(sheet, shown[at]) for at in paging.rows],
        paging=paging,
        others=[name for name in sheet.others if name in others],
        words=list(sheet.words) if typed("roles") else used,
        has_unused=len(used) < len(sheet.words),
        groupings=groupings,
        by=by,
        comparison=conditions.compare(sheet.table, by) if by else None,
        source=_source_name(),
        command=_command(sheet, covariates=True, o="scores.xlsx"),
        compare_command=_command(sheet, by=by, plot="conditions.png"),
    )


def _explanation(scored: dict[str, Any]) -> dict[str, Any]:
    """Return the columns that `--explain` adds to one row. For a whole sheet they take long."""
    if scored["score"] is None or scored.get("participant_scores"):
        return {}
    *given, (slot, filler) = resolved_words(scored["resolved"])
    item = {**dict(given), "role": slot, "filler": filler}
    (alone,) = _score(
        pa.Table.from_pylist([item]), {"method": typed("method") or None, "explain": True}
    ).to_pylist()
    if resolved_words(alone["resolved"]) != [*given, (slot, filler)]:
        return {}  # alone, the words are read in another way
    return {name: alone.get(name) for name in _EXPLANATIONS}


@pages.get("/stimuli/why")
def why() -> str:
    """The evidence for one row's score."""
    sheet = _scored_sheet()
    row = _row(sheet, (typed_number("row", 1, len(sheet.table)) or 1) - 1)
    command = _command(sheet, explain=True, covariates=True)
    scored = row["cells"] | dict.fromkeys(_EXPLANATIONS) | _explanation(row["cells"])
    return render_part("why.html", scored=scored, sentence=row["sentence"], command=command)


@pages.get("/stimuli/scored.<format>")
def download(format: str) -> Response:
    """Every row, with its corrections."""
    table = _scored_sheet().table
    return send_table(for_workbook(table) if format == "xlsx" else table, "scored", format)


@pages.get("/stimuli/conditions.<format>")
def figure(format: str) -> Response:
    """The conditions in every measure, as a figure for a paper."""
    sheet = _scored_sheet()
    if not (by := _groupings(sheet)[1]):
        raise OptionError("choose the column of conditions first.")
    return conditions.send_figure(sheet.table, by, format)
