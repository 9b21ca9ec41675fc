"""Running users' own SQL, which may read anything and write nothing."""

import re
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from ..schema.database import Database, Parameters, short_errors
from ..schema.errors import QueryError

Result = TypeVar("Result")
BATCH_ROWS = 50_000
_START = r"(?:\s|--[^\n]*\n|/\*.*?\*/)*"
_FLAGS = re.IGNORECASE | re.DOTALL
_READS = r"(select|from|with|values|table|(un)?pivot|describe|summarize|show|\()"
# Whatever is temporary lives in memory. A pivot is several statements to the engine.
_HARMLESS = {
    "CREATE": re.compile(
        _START + r"create\s+(or\s+replace\s+)?temp(orary)?\s+(table|view|macro)\b", _FLAGS
    ),
    "EXPLAIN": re.compile(
        _START + r"explain\s+(analy[sz]e\s+)?(select|from|with\b(?!.*\bcopy\b))", _FLAGS
    ),
    "MULTI": re.compile(_START + _READS, _FLAGS),
    "SELECT": re.compile(""),
}
_CREATED = re.compile(
    rf"{_HARMLESS['CREATE'].pattern}{_START}(?:if\s+not\s+exists\b{_START})?"
    r'(?:"?\w+"?\.)*"?(?P<name>\w*)',
    _FLAGS,
)
_WRITES_LOGS = re.compile(r"enable_(logging|profiling)\W*\(", re.IGNORECASE)


def check_only_reads(db: Database, sql: str) -> list[duckdb.Statement]:
    """The statements in the text."""
    statements = db.connection.extract_statements(sql)
    for statement in statements:
        harmless = _HARMLESS.get(statement.type.name)
        if not harmless or not harmless.match(statement.query) or _WRITES_LOGS.search(sql):
            raise QueryError(
                f"only queries and CREATE TEMP can run here, not {statement.type.name}: the index "
                "is read-only. To save a result use -o FILE; for a database to change, `export`."
            )
        if created := _CREATED.match(statement.query):
            _check_free(db, created["name"])
    return list(statements)


def _check_free(db: Database, name: str) -> None:
    """The views would use the user's table or macro in place of their own."""
    if name.lower() in db.definitions:
        raise QueryError(f"{name!r} is the name of a view or macro. Call yours something else.")


def add_table(db: Database, name: str, table: object) -> None:
    _check_free(db, name)
    with short_errors():
        db.connection.register(name, table)


def _interruptibly(db: Database, work: Callable[[], Result]) -> Result:
    """The engine seldom looks out for Ctrl-C, so it works in one thread while this one does."""
    with ThreadPoolExecutor(1) as worker:
        try:
            return worker.submit(work).result()
        except KeyboardInterrupt:
            db.connection.interrupt()
            raise


def _batches(db: Database, reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """Holding `db` keeps its snapshot, and so its files, until the last row is read."""
    with short_errors():
        while (batch := _interruptibly(db, lambda: next(reader, None))) is not None:
            yield batch


def _plain(value: Any) -> Any:
    """The engine takes no numpy values, which is what a pandas frame gives."""
    return value.tolist() if hasattr(value, "tolist") else value


def _own_parameters(statement: str, parameters: Parameters, last: bool) -> Parameters:
    if isinstance(parameters, Mapping):
        named = set(re.findall(r"\$(\w+)", statement))
        return {name: _plain(value) for name, value in parameters.items() if name in named} or None
    return list(map(_plain, parameters)) if last and parameters else None


def _start(db: Database, sql: str, bound: Parameters) -> pa.RecordBatchReader | None:
    try:
        result = db.connection.sql(sql, params=bound)
        return None if result is None else result.to_arrow_reader(BATCH_ROWS)
    except duckdb.CatalogException:
        if not db.define(db.definitions):
            raise
    return _start(db, sql, bound)  # "did you mean" now knows every view


def stream(db: Database, sql: str, parameters: Parameters = None) -> pa.RecordBatchReader:
    """The rows of the last statement. Positional parameters belong to that one."""
    with short_errors():
        statements = check_only_reads(db, sql)
        if not statements:
            raise QueryError("the query is empty.")
        db.define_for(sql)
        for number, statement in enumerate(statements, 1):
            last = number == len(statements)
            bound = _own_parameters(statement.query, parameters, last)
            reader = _interruptibly(db, partial(_start, db, statement.query, bound))
            if reader and (not last or statement.type.name == "CREATE"):
                reader.read_all()
                reader = None
    if reader is None:
        return pa.table({}).to_reader()
    return pa.RecordBatchReader.from_batches(reader.schema, _batches(db, reader))
