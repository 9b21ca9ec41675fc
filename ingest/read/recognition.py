"""Telling from a file's first rows which columns hold what."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ...schema.errors import OptionError
from .layouts import FLAGGED_PROPBANK, LAYOUTS, NUMBERED_VERTICAL, Layout, from_columns
from .spelling import LEMPOS_SUFFIX
from .unread import UnrecognisedError, explain

SampleRows = list[list[str]]

_DECLARED = re.compile(r"^\ufeff?# *global\.columns *= *(.*)$", re.MULTILINE)
_MARKUP = re.compile(r"^<(s|p|doc|text)[ >]", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n\s*\n")
_UNIVERSAL_TAGS = frozenset(("NOUN", "VERB", "PRON", "PUNCT", "ADJ", "PROPN", "DET", "ADP"))
_UNFILLED = {"_", "-", "", "-1"}


def token_rows(sample: str) -> SampleRows:
    """Return the cells of each line that has tabs and is no comment."""
    lines = sample.split("\n")
    return [line.split("\t") for line in lines if "\t" in line and line.strip() and line[0] != "#"]


def column(rows: SampleRows, at: int | None) -> list[str]:
    """Return a column's cells, from the rows that have it."""
    return [] if at is None else [row[at].strip() for row in rows if len(row) > at]


def _mostly(pattern: str, rows: SampleRows, at: int | None) -> bool:
    rows = rows[:: len(rows) // 20 + 1]  # a corpus may have thousands of files
    return 2 * sum(map(bool, map(re.compile(pattern).fullmatch, column(rows, at)))) > len(rows)


def _guess_format(rows: SampleRows, width: int, has_markup: bool) -> str | None:
    universal = _UNIVERSAL_TAGS.intersection(column(rows, 3))
    if width == 6 and _mostly(r"\d+", rows, 3):
        return "vertical"
    if width < 7 or not _mostly(r"\d+", rows, 0):
        return None
    if width == 7:
        return "vertical" if has_markup or universal else "corenlp"
    if width >= 11 and _mostly(r"\d+", rows, 8) and _mostly(r"[A-Za-z].*", rows, 9):
        return "propbank" if _mostly(r"\d+", rows, 6) else "conll2008"
    if width >= 14 and (_mostly(r"\d+", rows, 8) or _mostly(r"\d+", rows, 9)):
        return "conll2009"
    if width > 10 or _has_predicate_flags(rows):
        return "propbank"
    return "conllu" if universal else "conllx"


def _has_predicate_flags(rows: SampleRows) -> bool:
    flags = {row[8] for row in rows if len(row) > 8}
    return "Y" in flags and flags <= {"Y", "_"}


def _with_filled_columns(layout: Layout, rows: SampleRows, others: dict[str, Any]) -> Layout:
    """Use a field's other column where its usual one is empty, as parsers leave it."""
    for field, other in others.items():
        if set(column(rows, getattr(layout, field))) <= _UNFILLED:
            layout = replace(layout, **{field: other})
    return layout


def _layout_of(format: str, rows: SampleRows, width: int) -> Layout:
    """Return the variant of a format that these rows are in."""
    layout = LAYOUTS[format]
    if format in ("conllu", "conllx") and width == 8:  # parsers often leave off the last two
        return replace(layout, width=width)
    if format == "propbank" and _has_predicate_flags(rows):
        return FLAGGED_PROPBANK
    if format == "conll2008":
        return _with_filled_columns(layout, rows, {"form": 1, "lemma": 2, "xpos": 3})
    if format == "conll2009":
        return _with_filled_columns(layout, rows, {"lemma": 3, "xpos": 5, "head": 9, "deprel": 11})
    if format == "vertical":
        layout = NUMBERED_VERTICAL if width == 7 else layout
        tag, first_tag = "[A-Z$]+", layout.upos or layout.xpos
        if _mostly(tag, rows, layout.lemma) and not _mostly(tag, rows, first_tag):
            # Sketch Engine puts the tag before the lemma.
            if layout.upos:
                return replace(layout, lemma=layout.upos, upos=layout.lemma)
            return replace(layout, lemma=layout.xpos, xpos=layout.lemma)
    return layout


def _check_is_parsed(layout: Layout, rows: SampleRows, width: int) -> None:
    if width < layout.width or (width > layout.width and layout.predicate is None):
        raise UnrecognisedError(
            f"expected {layout.width} columns, found {width} in most rows. "
            "Name the columns with --columns."
        )
    if not any(map(str.isdigit, heads := column(rows, layout.head))):
        problem = f"column {layout.head + 1} holds no heads"
    elif set(column(rows, layout.deprel)) <= _UNFILLED:
        problem = f"column {layout.deprel + 1} holds no dependency labels"
    elif set(heads) == {"0"} and "3" in column(rows, layout.id):
        problem = "every token is a root"
    else:
        return
    raise UnrecognisedError(
        f"{problem}, so the text is not parsed. Parse it, or name the columns with --columns."
    )


def _check_ids_restart(layout: Layout, sample: str) -> None:
    sentences = [column(token_rows(text), layout.id) for text in _BLANK_LINES.split(sample)]
    ids = [some for text in sentences if (some := [int(n) for n in text if n.isdecimal()])]
    running = sum(later[0] == earlier[-1] + 1 for earlier, later in pairwise(ids))
    # Doubled line breaks put a blank line after every token, and are no sentence ends.
    if running and 2 * running >= len(ids) and sum(map(len, ids)) > 2 * len(ids):
        raise UnrecognisedError(
            "the token ids run on from one sentence to the next. Number each sentence's tokens "
            "and heads from 1 (in spaCy: token.i - sentence.start + 1).",
            parsed=True,
        )


def _first_id(layout: Layout, rows: SampleRows, ids: list[str]) -> int:
    """Return 0 if both ids and heads count from 0, as spaCy's do."""
    if 2 * ids.count("0") <= ids.count("1"):
        return 1
    rows = [row for row in rows if len(row) >= layout.width]
    ids, heads, labels = (column(rows, at) for at in (layout.id, layout.head, layout.deprel))
    roots = [
        (i, h) for i, h, label in zip(ids, heads, labels, strict=True) if label.lower() == "root"
    ]
    if not roots or any(head not in (own, "-1") for own, head in roots):
        raise UnrecognisedError(
            "the token ids start at 0, so head 0 may be the first token or the root. "
            "Number the tokens and their heads from 1, and give the root the head 0.",
            parsed=True,
        )
    return 0


def recognise(sample: str, rows: SampleRows, chosen: Layout | str | None) -> Layout:
    """Return the layout of a file, from its first lines and what the user said of it."""
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    has_markup = bool(_MARKUP.search(sample))
    if not rows:
        raise explain(sample, rows, width)
    if isinstance(chosen, Layout):
        layout = chosen
    elif chosen is None and (declared := _DECLARED.search(sample)):
        try:
            layout = from_columns(declared[1].split(), "conllu-plus")
        except OptionError as error:
            raise UnrecognisedError(f"in `global.columns`, {error}") from error
    elif format := chosen or _guess_format(rows, width, has_markup):
        layout = _layout_of(format, rows, width)
    else:
        raise explain(sample, rows, width)
    _check_is_parsed(layout, rows, width)
    ids = column(rows, layout.id)
    if 2 * ids.count("1") <= len(_BLANK_LINES.findall(sample)) + 1:
        _check_ids_restart(layout, sample)
    return replace(
        layout,
        first_id=_first_id(layout, rows, ids),
        lempos=_mostly(f".+{LEMPOS_SUFFIX}", rows, layout.lemma)
        and not _mostly(f".+{LEMPOS_SUFFIX}", rows, layout.form),
        escaped=has_markup or layout.name == "vertical",
    )
