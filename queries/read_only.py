"""Deciding from DuckDB's own parse of a statement whether it only reads.

The type of a statement is not enough: a SELECT can hold a COPY in its WITH clause, or call a
table function that writes, such as enable_logging. DuckDB gives the parse tree of plain queries
only, so EXPLAIN, CREATE TEMP and PIVOT are first reduced to the queries inside them.
"""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import duckdb

from ..schema.catalog import literal
from ..schema.errors import QueryError

_READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
# Not `query`, which runs a string as SQL, where it cannot be checked.
_READING_FUNCTIONS = re.compile(
    r"(read|parquet|duckdb|pragma|test)_\w+|range|generate_series|unnest|repeat(_row)?|glob"
    r"|json_(each|tree)|sniff_csv|summary|histogram(_values)?|query_table"
    r"|pg_timezone_names|icu_calendar_names"
)
# DuckDB's parser takes these for spaces, but its tokeniser does not.
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff]")
_CREATE_TEMP = re.compile(
    r"create (or replace )?temp(orary)? (?P<kind>table|view|macro|function) (if not exists )?"
)


@dataclass(slots=True)
class _Token:
    text: str  # with the white space after it
    word: str  # in lower case
    depth: int  # the number of open parentheses


def _tokens(sql: str) -> list[_Token]:
    """Split a statement with DuckDB's tokeniser, and put a space in place of each comment."""
    data = _ODD_SPACES.sub(" ", sql).encode()
    starts = duckdb.tokenize(data.decode())
    ends = [start for start, _ in starts[1:]] + [len(data)]
    tokens: list[_Token] = []
    depth = 0
    for (start, kind), end in zip(starts, ends, strict=False):
        text = data[start:end].decode()
        word = text.strip().lower()
        if kind != duckdb.token_type.comment:
            tokens.append(_Token(text, word, depth))
            depth += (word == "(") - (word == ")")
        elif tokens:
            tokens[-1].text += " "
    return tokens


def _text(tokens: list[_Token]) -> str:
    return "".join(token.text for token in tokens)


def _refusal(what: str) -> QueryError:
    return QueryError(
        f"only queries and CREATE TEMP can run here, not {what}: the index is read-only. "
        "To save a result use -o FILE; for a database to change, `export`."
    )


def check_name_is_free(name: str, reserved: Collection[str]) -> None:
    """Refuse a name under which the views would find the user's table or macro, not their own."""
    if name.lower() in reserved:
        raise QueryError(f"{name!r} is the name of a view or macro. Call yours something else.")


def _without_explain(tokens: list[_Token]) -> list[_Token]:
    if tokens[0].word != "explain":
        return tokens
    start = 1 + (tokens[1].word in ("analyze", "analyse"))
    if tokens[start].word == "(" and tokens[start + 1].word in ("analyze", "analyse", "format"):
        start = next(at for at, token in enumerate(tokens) if token.word == ")") + 1
    return tokens[start:]


def _turn_pivots_into_selects(tokens: list[_Token]) -> None:
    """Rewrite `PIVOT t ON a USING b` as `FROM t SELECT a, b`, which has the same parts."""
    for at, pivot in enumerate(tokens):
        if pivot.word not in ("pivot", "pivot_wider"):
            continue
        has_columns = False
        for token in tokens[at + 1 :]:
            if token.depth < pivot.depth:
                break
            if token.depth == pivot.depth and token.word == "on" and not has_columns:
                pivot.text, token.text, has_columns = "FROM ", "SELECT ", True
            elif token.depth == pivot.depth and token.word == "using" and has_columns:
                token.text = ", "
                break


def _inner_queries(statement: duckdb.Statement, reserved: Collection[str]) -> Iterator[str]:
    """Yield plain queries that together hold everything that the statement evaluates."""
    if statement.type.name == "SELECT":
        yield statement.query
        return
    tokens = _without_explain(_tokens(statement.query))
    _turn_pivots_into_selects(tokens)
    if not (create := _CREATE_TEMP.match(" ".join(token.word for token in tokens))):
        yield _text(tokens)
        return
    ends = (at for at, token in enumerate(tokens) if (token.word, token.depth) == ("as", 0))
    end = next(ends, len(tokens))
    header, body = tokens[len(create[0].split()) : end], tokens[end + 1 :]
    for token in header:
        if token.depth == 0:
            check_name_is_free(token.text.strip().strip("\"'"), reserved)
    if any(token.depth > 1 for token in header):  # a parameter's default can be a query
        yield "SELECT " + _text(header)
    if create["kind"] in ("macro", "function"):
        yield _text(body[1:]) if body[0].word == "table" else "SELECT " + _text(body)
    elif body:
        yield _text(body)


def _tree_nodes(cursor: duckdb.DuckDBPyConnection, query: str) -> list[dict[str, Any]] | None:
    """Return every node of a query's parse tree, or None if it is not a plain query."""
    nodes: list[dict[str, Any]] = []

    def collect(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    ((tree,),) = cursor.execute(f"SELECT json_serialize_sql({literal(query)})").fetchall()
    try:
        json.loads(tree, object_hook=collect)
    except RecursionError:
        raise QueryError("the query is nested too deeply. Split it with WITH.") from None
    return None if nodes[-1]["error"] else nodes


def _built_in_table_functions(cursor: duckdb.DuckDBPyConnection) -> set[str]:
    query = "SELECT function_name FROM system.main.duckdb_functions() WHERE function_type = 'table'"
    return {name for (name,) in cursor.execute(query).fetchall()}


def check_only_reads(
    cursor: duckdb.DuckDBPyConnection, sql: str, reserved: Collection[str]
) -> list[duckdb.Statement]:
    """Return the statements in `sql`. Raise QueryError if one could write outside memory.

    `reserved` holds the names of the views and macros, which users may call but not redefine.
    """
    statements = cursor.extract_statements(sql)
    for statement in statements:
        for query in _inner_queries(statement, reserved):
            if (nodes := _tree_nodes(cursor, query)) is None:
                raise _refusal(f"this {statement.type.name}")
            kinds = {node["type"] for node in nodes if isinstance(node.get("type"), str)}
            if writing := {kind for kind in kinds if kind.endswith("_NODE")} - _READING_NODES:
                raise _refusal(min(writing).partition("_")[0])
            calls = (node["function"] for node in nodes if node.get("type") == "TABLE_FUNCTION")
            names = {call["function_name"].lower() for call in calls}.difference(reserved)
            others = {name for name in names if not _READING_FUNCTIONS.fullmatch(name)}
            # The rest are mistyped, or the user's own macros, which were checked when created.
            if others and (refused := others & _built_in_table_functions(cursor)):
                raise _refusal(f"{min(refused)}()")
    return list(statements)
