"""Reading the indexes of earlier formats.

An older index is upgraded in memory each time that it is opened, and on disk by its next commit.
Its segments never change: each keeps the number of the format that it was written in.
"""

import json
from collections.abc import Callable
from typing import Any

Entries = dict[str, Any]

# In format 1, the column numbers in a source's `reading` came in this order, after its width.
_FORMAT1_FIELDS = ("id", "form", "head", "deprel", "lemma", "upos", "xpos", "predicate")
_FORMAT1_SOURCE_COLUMNS = "path size modified head digest format scheme sentences tokens left_out"


def _manifest_from_format1(entries: Entries) -> None:
    """Format 1 had one version of the rules for the whole index, and kept no text."""
    rules = entries["extraction"].pop("rules")
    entries["about"] = {segment["corpus"]: {"rules": rules} for segment in entries["segments"]}
    for segment in entries["segments"]:
        segment["format"] = 1


# For each earlier format, the step that turns its manifest into that of the next.
_MANIFEST_STEPS: dict[int, Callable[[Entries], None]] = {1: _manifest_from_format1}


def upgrade_manifest(entries: Entries, version: int, current: int) -> None:
    """Change the JSON entries of a manifest of format `version` into those of format `current`."""
    for earlier in range(version, current):
        _MANIFEST_STEPS[earlier](entries)


def has_column(format: int, table: str, column: str) -> bool:
    """Return whether the segments of a format have this column of `tables.sql`."""
    return format > 1 or table != "stored_sources" or column in _FORMAT1_SOURCE_COLUMNS.split()


def _column_names(reading: str) -> str:
    width, *places = json.loads(reading[reading.index("[") :].replace("None", "null"))
    names = dict(zip(places, _FORMAT1_FIELDS, strict=True))
    return ",".join(names.get(place, "_") for place in range(width))


def upgrade_source(row: Entries, format: int) -> Entries:
    """Return a row of `stored_sources` with today's columns. Those left out take their defaults."""
    if format > 1:
        return row
    import xxhash

    reading = row.pop("reading")
    row["format1_content"] = xxhash.xxh3_128_hexdigest(ascii((row["digest"], reading)).encode())
    if row["scheme"] == "imported":
        row["export_digest"] = reading.rpartition("] ")[2].partition(" ")[0]
    elif " parsed as " in reading:
        row["parser"], _, parses = reading.partition("] ")[2].rpartition(" parsed as ")
        row["parses_head"], row["parses_digest"] = parses.split()
    elif row["format"] == "custom":
        row["columns"] = _column_names(reading)
    return row
