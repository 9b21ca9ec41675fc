"""What `export` says about its Parquet files: how the counts were made, and of which files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ...schema.errors import InputError
from ...schema.files import checksum
from ...schema.manifest import EXPORT_NOTES, EXPORT_PRUNED, EXPORT_SOURCES, Extraction
from ..read.files import check_request
from ..store.records import INHERITED, Record
from ..store.staging import name_for
from .count_files import CountFile

COMPANIONS = ("forms", "coarguments", "window_pairs", "corpora")


@dataclass(frozen=True)
class Export:
    """A folder that `export` wrote. Its files may be links that lead to different places."""

    extraction: Extraction
    roles: dict[str, list[str]]
    sources: list[Record]
    companions: dict[str, Path]
    digest: str  # of all that is read besides the triples
    rules: int | None


def _inherited(entries: list[dict[str, Any]]) -> list[Record]:
    return [Record("", 0, 0, format=INHERITED, **entry) for entry in entries]


def read_export(folder: Path) -> Export | None:
    """Return what an exported folder says of itself, or None if the path is no such folder."""
    if not (file := folder / EXPORT_NOTES).is_file():
        return None
    try:
        notes = json.loads(file.read_bytes())
        rules = notes["extraction"].pop("rules", None)
        made = Extraction(**notes["extraction"]), dict(notes["roles"]), _inherited(notes["sources"])
        views = list(notes["views"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(file, None, "this is damaged. Export the index again.") from None
    if "triples" not in views:
        raise InputError(folder, None, "this export has no triples. Name one of its files.")
    if isinstance(rules, list):
        raise InputError(
            folder,
            None,
            "this export sums corpora that were counted under different extraction rules. "
            "Export each with --corpus, or `themafit rebuild` their index first.",
        )
    companions = {view: folder / f"{view}.parquet" for view in COMPANIONS if view in views}
    check_request([folder / "triples.parquet", *companions.values()], None)
    digest = name_for(*map(checksum, (file, *companions.values())))
    return Export(*made, companions, digest, rules)


def sources_of(source: CountFile) -> list[Record]:
    """Return the corpus files that a Parquet file was counted from, if `export` wrote it.

    Refuses an export of pruned counts.
    """
    if source.dialect:
        return []
    footer = pq.read_metadata(source.file.path)
    entries = (footer.metadata or {}).get(EXPORT_SOURCES.encode())
    # Arrow copies the footer's notes to a file of other rows, which is then its maker's own.
    if entries is None or not footer.created_by.startswith("DuckDB"):
        return []
    if EXPORT_PRUNED.encode() in footer.metadata:
        raise InputError(
            source.file.name,
            None,
            "these counts are pruned and lack their totals, so their weights would be wrong. "
            "Use `themafit merge` on the index that they came from, such as builtin:english.",
        )
    try:
        return _inherited(json.loads(entries))
    except (ValueError, TypeError):
        raise InputError(source.file.name, None, "this is damaged. Export it again.") from None
