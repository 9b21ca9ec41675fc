"""A word sketch, or a contrast of two, laid out for a screen or as a page."""

import shutil
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...schema.result_files import writing_results
from ...schema.words import printable
from ..tables import text_width

GAP = 4


def _by_relation(table: pa.Table) -> dict[str, list[dict[str, Any]]]:
    groups: dict[str, list[dict[str, Any]]] = {}
    for row in table.to_pylist():
        groups.setdefault(row["relation"], []).append(row)
    return groups


def _pad(text: str, width: int) -> str:
    return text + " " * (width - text_width(text))


def _box(relation: str, rows: list[dict[str, Any]], score: str) -> list[str]:
    fillers = [printable(row["filler"]) for row in rows]
    width = max(map(text_width, fillers))
    if "favours" in rows[0]:
        title = printable(relation)
        numbers = [f"{r['count_a']:5.0f} {r['count_b']:5.0f} {r[score]:+6.1f}" for r in rows]
    else:
        title = f"{printable(relation)} ({rows[0]['relation_count']:,})"
        numbers = [f"{row['count']:5.0f} {row[score]:6.1f}" for row in rows]
    lines = [f"{_pad(filler, width)} {n}" for filler, n in zip(fillers, numbers, strict=True)]
    return [title, "-" * max(map(text_width, [title, *lines])), *lines]


def _legend(table: pa.Table) -> str:
    first, score = table.slice(0, 1).to_pylist()[0], table.column_names[-1]
    if "favours" in first:
        a, b = first["a"], first["b"]
        word = "" if a == first["word"] else f"{first['word']}: "
        return f"{word}partner, count for {a}, count for {b}, difference in score (+ favours {a})"
    return f"{first['word']}: partner, count, {score}"


def as_screen(table: pa.Table) -> str:
    """As many boxes abreast as the terminal has room for."""
    if not len(table):
        return "No partners are frequent enough. Try --min-count 1."
    boxes = [_box(name, rows, table.column_names[-1]) for name, rows in _by_relation(table).items()]
    width = max(text_width(box[1]) for box in boxes) + GAP
    abreast = max(1, (shutil.get_terminal_size((100, 40)).columns + GAP) // width)
    lines = [printable(_legend(table))]
    for start in range(0, len(boxes), abreast):
        rows = zip_longest(*boxes[start : start + abreast], fillvalue="")
        lines += ["", *("".join(_pad(cell, width) for cell in row).rstrip() for row in rows)]
    return "\n".join(lines)


def save_page(table: pa.Table, word: str, provenance: Mapping[str, object], path: Path) -> None:
    from .page import Report

    contrast = "favours" in table.column_names
    report = Report(f"{'Contrast' if contrast else 'Sketch'} of {word}", provenance=provenance)
    report.paragraph(_legend(table) if len(table) else "No partners are frequent enough.")
    shown = ["filler", *(["count_a", "count_b"] if contrast else ["count"]), table.column_names[-1]]
    for relation, rows in _by_relation(table).items():
        part = pa.Table.from_pylist(rows).select(shown)
        report.table(relation, part, caption=relation, digits=1, compact=True)
    with writing_results(path) as (temporary,):
        temporary.write_text(report.html(), encoding="utf-8")
