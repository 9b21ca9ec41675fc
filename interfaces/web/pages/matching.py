"""The page of matched sets."""

import re
from typing import Any

import pyarrow as pa
from flask import Blueprint, Response, render_template, request

from ....schema.notes import notes
from ....studies.matching.options import MOST_SETS
from .. import conditions
from ..explorer import explorer
from ..responses import Paging, render_part, send_table, typed, typed_number

pages = Blueprint("matching", __name__)


@pages.get("/match")
def page() -> str:
    """The form."""
    return render_template("match.html")


def _options() -> dict[str, Any]:
    verbs = [verb.strip() for verb in re.split(r"[,;\t\n]", typed("verbs")) if verb.strip()]
    return {
        "role": typed("role") or "patient",
        "verbs": verbs or None,
        "levels": ",".join(request.args.getlist("levels")),
        "n": typed_number("n", 1, MOST_SETS),
        "nouns": typed("nouns") or None,
        "match_on": [f"{name}={typed(name)}" for name in ("zipf", "length") if typed(name)],
        "exclude": typed("exclude") or None,
        "crossed": bool(typed("crossed")),
        "reuse": bool(typed("reuse")),
        "seed": typed_number("seed", 0, 2**31),
    }


def _matched(options: dict[str, Any]) -> pa.Table:
    return explorer().tables.get(
        ("match", repr(options)), lambda: explorer().sheets.match(**options)
    )


@pages.get("/match/sets")
def sets() -> str:
    """The sets, one on each line, and a plot of their conditions."""
    if not typed("role"):
        return render_part("match_start.html")
    options = _options()
    table = _matched(options)
    items: dict[int, dict[str, dict[str, Any]]] = {}
    for row in table.to_pylist():
        items.setdefault(row["item"], {})[row["condition"]] = row
    paging, names = Paging.of(len(items)), table.column_names
    verbs_file = options["verbs"] and "verbs.txt"
    return render_part(
        "match_sets.html",
        items=list(items.values())[paging.rows.start : paging.rows.stop],
        given=names[names.index("condition") + 1 : names.index("role")],
        paging=paging,
        notes=notes(table),
        comparison=conditions.compare(table, ["condition"]),
        command=explorer().command("match", **options | {"verbs": verbs_file}, o="matched.xlsx"),
    )


@pages.get("/match/matched.<format>")
def download(format: str) -> Response:
    """A row for each item and condition."""
    return send_table(_matched(_options()), "matched", format)


@pages.get("/match/conditions.<format>")
def figure(format: str) -> Response:
    """The conditions in every measure, as a figure for a paper."""
    return conditions.send_figure(_matched(_options()), ["condition"], format)
