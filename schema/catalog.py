"""The SQL that defines an index's tables, macros and views: from .sql files, or generated."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .manifest import SEGMENTS, Manifest, Segment
from .migrations import has_column
from .stored_text import first_ids, missing_text, numbered_texts

_STATEMENT = re.compile(r"((?:^--.*\n)*)^(CREATE (TABLE|MACRO|VIEW) (\w+)[^;]*);", re.MULTILINE)
_BY_CORPUS = {"words": "pooled_words", "triples": "pooled_triples", "plmi": "weighted_links"}
# NULL if some of the corpus's counts come from a text of unknown size.
_TOKENS = """(
    SELECT CASE WHEN bool_and(scheme <> 'imported' OR tokens > 0)
        THEN sum(tokens) FILTER (format <> 'inherited') END::BIGINT
    FROM stored_sources WHERE corpus = name
)"""


@dataclass(frozen=True)
class Definition:
    """A CREATE statement. `kind` is TABLE, MACRO or VIEW; `description` is its comment."""

    kind: str
    sql: str
    description: str = ""


def literal(text: str) -> str:
    """Return text as a SQL string, for statements that cannot take bound parameters."""
    return "'" + text.replace("'", "''") + "'"


def exact_file(path: Path | str) -> str:
    """Return an item for `read_parquet([...])`. DuckDB would take a plain string for a pattern."""
    return f"{{'filename': {literal(str(path))}}}"


@cache
def load_sql_definitions(file: str) -> dict[str, Definition]:
    """Return the statements of one of this folder's .sql files, by the name that each creates."""
    text = Path(__file__).with_name(file).read_text(encoding="utf-8")
    return {
        name: Definition(kind, sql, " ".join(line[3:] for line in comment.splitlines()))
        for comment, sql, kind, name in _STATEMENT.findall(text)
    }


def stored_columns(table: str, weights: bool) -> dict[str, str]:
    """Return the name and type of each column of a table in tables.sql."""
    columns = dict(
        re.findall(r"(\w+) (VARCHAR|BIGINT|BOOLEAN)", load_sql_definitions("tables.sql")[table].sql)
    )
    weighed = {"count", "links"} if weights and table != "stored_forms" else set()
    return {name: "DOUBLE" if name in weighed else type for name, type in columns.items()}


def _stored(table: str, index: Path, segments: Sequence[Segment], weights: bool) -> str:
    columns = stored_columns(table, weights)
    files: dict[tuple[str, int], list[str]] = {}
    for segment in segments:
        for path in segment.paths(index, table.removeprefix("stored_")):
            paths = files.setdefault((segment.corpus, segment.format), [])
            paths.append(exact_file(path))
    scans = []
    for (corpus, format), paths in files.items():
        typed = ", ".join(
            f"{name if has_column(format, table, name) else 'NULL'}::{type} AS {name}"
            for name, type in columns.items()
        )
        scans.append(
            f"SELECT {literal(corpus)} AS corpus, {typed} "
            f"FROM read_parquet([{', '.join(paths)}], hive_partitioning = false)"
        )
    nothing = ", ".join(f"NULL::{type} AS {name}" for name, type in columns.items())
    return " UNION ALL ".join(scans) or f"SELECT '' AS corpus, {nothing} WHERE false"


def _pooled(table: str, single: bool) -> str:
    """Return a query that sums a table over segments. A single segment needs no grouping."""
    columns = stored_columns(table, False).items()
    summed = [
        name if single or type != "BIGINT" else f"total({name}) AS {name}" for name, type in columns
    ]
    query = f"SELECT {', '.join(summed)} FROM {table} WHERE is_chosen(corpus, chosen)"
    return query if single else query + " GROUP BY ALL"


def _is_chosen(segments: Sequence[Segment]) -> str:
    """Return the test of whether a corpus is among those chosen. An unknown name is an error."""
    names = sorted({segment.corpus for segment in segments})
    known = ", ".join(map(literal, names or [""]))
    message = literal(f"`chosen` must list some of these corpora: {', '.join(names)}")
    return (
        "CASE WHEN chosen IS NULL THEN true "
        f"WHEN len(chosen) > 0 AND list_has_all([{known}], chosen) "
        f"THEN list_contains(chosen, corpus) ELSE error({message}) END"
    )


def _stored_text(table: str, index: Path, manifest: Manifest, corpora: Sequence[str] | None) -> str:
    """Return a query for a table of text.sql. Without any text, it fails with advice."""
    files: dict[str, dict[str, int]] = {}  # by corpus: each file, and its first sentence_id
    for segment, first in numbered_texts(manifest, corpora):
        folder = index / SEGMENTS / segment.name
        names = (name for name in segment.parts if name.startswith(table.removeprefix("stored_")))
        paths = (exact_file(f"{folder}{os.sep}{name}") for name in names)
        files.setdefault(segment.corpus, {}).update(
            zip(paths, first_ids(segment, first), strict=False)
        )
    scans = [
        f"SELECT {literal(corpus)} AS corpus, "
        f"{list(firsts.values())}[file_index::BIGINT + 1]::BIGINT + sentence AS sentence_id, * "
        f"FROM read_parquet([{', '.join(firsts)}], hive_partitioning = false)"
        for corpus, firsts in files.items()
    ]
    if scans:
        return " UNION ALL ".join(scans)
    columns = load_sql_definitions("text.sql")[table].sql.partition("(")[2]
    advice = missing_text(manifest, corpora)
    failure = f"error({literal(advice)})" if advice else "NULL"
    row = f"STRUCT(corpus VARCHAR, sentence_id BIGINT, {columns}"
    return f"SELECT unnest({failure}::{row}) WHERE {failure}"


def text_definitions(
    index: Path, manifest: Manifest, corpora: Sequence[str] | None
) -> dict[str, Definition]:
    """Return the tables and macros of text.sql, over the stored text of the chosen corpora."""
    return load_sql_definitions("text.sql") | {
        name: Definition(
            "TABLE", f"CREATE VIEW {name} AS {_stored_text(name, index, manifest, corpora)}"
        )
        for name, definition in load_sql_definitions("text.sql").items()
        if definition.kind == "TABLE"
    }


def definitions(
    index: Path, manifest: Manifest, corpora: Sequence[str] | None
) -> dict[str, Definition]:
    """Return every table, macro and view over the chosen corpora of an index, by name."""
    segments, weights = manifest.of(corpora), manifest.extraction.weights
    macros = {
        "holds_weights()": str(weights),
        "total(x)": "sum(x)" if weights else "sum(x)::BIGINT",
        "is_chosen(corpus, chosen)": _is_chosen(segments),
        "tokens_in(name)": _TOKENS,
    }
    found = {}
    for table, definition in load_sql_definitions("tables.sql").items():
        view = f"CREATE VIEW {table} AS {_stored(table, index, segments, weights)}"
        found[table] = Definition("TABLE", view, definition.description)
        name = table.replace("stored_", "pooled_")
        macros[f"{name}(chosen := NULL)"] = "TABLE " + _pooled(table, len(segments) == 1)
    names = list(dict.fromkeys(literal(segment.corpus) for segment in segments)) or ["''"]
    for name, macro in _BY_CORPUS.items():
        parts = (
            f"SELECT {corpus} AS corpus, *, tokens_in({corpus}) AS tokens FROM {macro}([{corpus}])"
            for corpus in names
        )
        macros[f"{name}_by_corpus()"] = "TABLE " + " UNION ALL ".join(parts)
    for signature, body in macros.items():
        found[signature.partition("(")[0]] = Definition(
            "MACRO", f"CREATE MACRO {signature} AS {body}"
        )
    found |= text_definitions(index, manifest, corpora)
    return (
        found
        | load_sql_definitions("measures.sql")
        | load_sql_definitions("weights.sql")
        | load_sql_definitions("views.sql")
    )


def used_by(sql: str) -> list[str]:
    """Return the macros that one of our own queries calls, and the tables and views it reads."""
    return [call or table for call, table in re.findall(r"(\w+)\(|(?:FROM|JOIN) (\w+)", sql)]


def statements_for(
    names: Iterable[str], known: Mapping[str, Definition], done: set[str]
) -> Iterator[str]:
    """Yield the statements that define these names, each after those it needs. Updates `done`."""
    for name in names:
        if name in known and name not in done:
            definition = known[name]
            if definition.kind != "TABLE":
                yield from statements_for(used_by(definition.sql.partition(" AS")[2]), known, done)
            yield definition.sql
            done.add(name)
