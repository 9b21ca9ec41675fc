"""The SQL page. Its queries are confined: they can read the index, and no other file."""

import tomllib
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
from flask import Blueprint, Response, render_template

from ....outputs.tables import display
from ....schema.errors import QueryError
from ..explorer import explorer
from ..responses import Paging, render_part, send_table, typed, typed_number

pages = Blueprint("sql", __name__)

COOKBOOK = Path(__file__).parents[1] / "cookbook.toml"
TIME_LIMITS = {10: "10 seconds", 60: "1 minute", 600: "10 minutes"}
USUAL_SECONDS = 10
ROWS_SHOWN, BYTES_SHOWN = 10_000, 50_000_000
ROWS_DOWNLOADED, BYTES_DOWNLOADED = 1_000_000, 500_000_000
CELL_CHARACTERS = 1000


@pages.get("/sql")
def page() -> str:
    """The editor, with the views' columns and the cookbook."""
    columns = explorer().results.get("views", lambda: explorer().counts.views().to_pylist())
    return render_template(
        "sql.html",
        views={view: list(some) for view, some in groupby(columns, itemgetter("view"))},
        cookbook=tomllib.loads(COOKBOOK.read_text("utf-8")),
        limits=TIME_LIMITS,
    )


def _run() -> pa.RecordBatchReader:
    seconds = typed_number("seconds", 1, max(TIME_LIMITS)) or USUAL_SECONDS
    cancel = explorer().jobs.current.cancel
    return explorer().counts.stream(typed("q"), confined=True, timeout=seconds, cancel=cancel)


def _first_rows() -> tuple[pa.Table, bool]:
    """Return the rows to page through, and whether the result has more."""
    reader, batches, rows, size = _run(), [], 0, 0
    for batch in reader:
        batches.append(batch)
        rows, size = rows + len(batch), size + batch.nbytes
        if rows > ROWS_SHOWN or size > BYTES_SHOWN:
            break
    table = pa.Table.from_batches(batches, reader.schema).slice(0, ROWS_SHOWN)
    return table, rows > len(table) or next(reader, None) is not None


def _cell(value: pa.Scalar) -> str:
    try:
        text = display(value.as_py())
    except (ValueError, OverflowError):  # a time that Python cannot hold
        text = value.cast(pa.string()).as_py()
    return text if len(text) <= CELL_CHARACTERS else text[:CELL_CHARACTERS] + "…"


@pages.get("/sql/rows")
def rows() -> str:
    """A page of the result. The result is kept, since a second run may give another order."""
    if not typed("q"):
        return ""
    table, has_more = explorer().tables.get(("sql", typed("q")), _first_rows)
    paging = Paging.of(len(table))
    shown = table.slice(paging.rows.start, len(paging.rows))
    is_number = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    columns = [
        {"name": name, "cells": list(map(_cell, cells))}
        | {"numeric": any(test(cells.type) for test in is_number)}
        for name, cells in zip(shown.column_names, shown.columns, strict=True)
    ]
    command = explorer().command("sql", typed("q"))
    return render_part(
        "sql_rows.html", columns=columns, paging=paging, has_more=has_more, command=command
    )


def _within_limits(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    count = size = 0
    for batch in reader:
        count, size = count + len(batch), size + batch.nbytes
        if count > ROWS_DOWNLOADED or size > BYTES_DOWNLOADED:
            raise QueryError(
                f"a download holds at most {ROWS_DOWNLOADED:,} rows and "
                f"{BYTES_DOWNLOADED // 10**6} MB. For more, run the command with `-o FILE`."
            )
        yield batch


@pages.get("/sql/result.<format>")
def download(format: str) -> Response:
    """The whole result."""
    reader = _run()
    table = pa.Table.from_batches(_within_limits(reader), reader.schema)
    return send_table(table, "result", format)
