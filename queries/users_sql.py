"""Running users' own SQL, which may read anything and write nothing."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from ..schema.catalog import literal
from ..schema.database import Database, Parameters, short_errors
from ..schema.errors import QueryError
from ..schema.manifest import SEGMENTS
from .read_only import check_name_is_free, check_only_reads

Result = TypeVar("Result")
BATCH_ROWS = 50_000
CONFINED_MEMORY, CONFINED_DISK = "2GB", "8GB"
_POLL_SECONDS = 0.05


@dataclass
class _RunningQuery:
    """One call's statements. Holding `db` keeps the index's files until the last row is read."""

    db: Database
    cursor: duckdb.DuckDBPyConnection
    timeout: float | None
    cancel: threading.Event | None
    seconds_used: float = 0

    def _stop_if_asked(self) -> None:
        if self.cancel and self.cancel.is_set():
            raise QueryError("the query was cancelled.")
        if self.timeout is not None and self.seconds_used > self.timeout:
            raise QueryError(f"the query was stopped after {self.timeout:g} seconds.")

    def _watched(self, work: Callable[[], Result]) -> Result:
        """Work in another thread, while this one watches for Ctrl-C, `cancel` and the timeout."""
        self._stop_if_asked()
        started = time.monotonic() - self.seconds_used
        with ThreadPoolExecutor(1) as worker:
            future = worker.submit(work)
            try:
                while wait([future], _POLL_SECONDS).not_done:
                    self.seconds_used = time.monotonic() - started
                    self._stop_if_asked()
            finally:
                while not future.done():  # an interrupt between two of DuckDB's steps is lost
                    self.cursor.interrupt()
                    wait([future], _POLL_SECONDS)
        self.seconds_used = time.monotonic() - started
        return future.result()

    def _execute(self, sql: str, bound: Parameters) -> pa.RecordBatchReader | None:
        result = self.cursor.sql(sql, params=bound)
        return None if result is None else result.to_arrow_reader(BATCH_ROWS)

    def _batches(self, reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        with short_errors():
            while (batch := self._watched(lambda: next(reader, None))) is not None:
                yield batch

    def rows(self, sql: str, bound: Parameters) -> pa.RecordBatchReader:
        """Start a statement, and return its rows."""
        try:
            reader = self._watched(partial(self._execute, sql, bound))
        except duckdb.CatalogException:
            self.db.define(self.db.definitions)  # so that "did you mean" knows every view
            reader = self._watched(partial(self._execute, sql, bound))
        if reader is None:
            return _no_rows()
        return pa.RecordBatchReader.from_batches(reader.schema, self._batches(reader))


def _no_rows() -> pa.RecordBatchReader:
    return pa.RecordBatchReader.from_batches(pa.schema([]), [])


def _plain(value: Any) -> Any:
    """DuckDB takes no numpy values, which is what a pandas frame gives."""
    return value.tolist() if hasattr(value, "tolist") else value


def _own_parameters(statement: duckdb.Statement, parameters: Parameters, last: bool) -> Parameters:
    if isinstance(parameters, Mapping):
        named = {name.lower() for name in statement.named_parameters}
        return {n: _plain(value) for n, value in parameters.items() if n.lower() in named} or None
    return list(map(_plain, parameters)) if last and parameters else None


class UsersSql:
    """A database for users' queries alone, so that nothing they define can change a score.

    Each thread has its own connection, with its own temporary tables. If `confined`, each call
    has, and queries can read no file but the index's, with limited memory and disk space.
    """

    def __init__(self, source: Database, *, confined: bool = False) -> None:
        self.db = Database(source.snapshot, source.corpora)
        self._confined, self._thread = confined, threading.local()
        if confined:
            self.db.connection.execute(f"""
                SET allowed_directories = [{literal(str(source.snapshot.path / SEGMENTS))}];
                SET memory_limit = '{CONFINED_MEMORY}';
                SET max_temp_directory_size = '{CONFINED_DISK}';
                SET autoload_known_extensions = false;
                SET enable_external_access = false;
            """)

    def _cursor(self) -> duckdb.DuckDBPyConnection:
        if self._confined or not hasattr(self._thread, "cursor"):
            self._thread.cursor = self.db.cursor()
        cursor: duckdb.DuckDBPyConnection = self._thread.cursor
        return cursor

    def stream(
        self,
        sql: str,
        parameters: Parameters,
        tables: Mapping[str, object],
        *,
        timeout: float | None = None,
        cancel: threading.Event | None = None,
    ) -> pa.RecordBatchReader:
        """Return the rows of the last statement, to which any positional parameters belong."""
        with short_errors():
            query = _RunningQuery(self.db, self._cursor(), timeout, cancel)
            for name, table in tables.items():
                check_name_is_free(name, self.db.definitions)
                query.cursor.register(name, table)
            statements = check_only_reads(query.cursor, sql, self.db.definitions)
            if not statements:
                raise QueryError("the query is empty.")
            self.db.define_for(sql)
            for statement in statements:
                last = statement is statements[-1]
                rows = query.rows(statement.query, _own_parameters(statement, parameters, last))
                if last and statement.type.name != "CREATE":
                    return rows
                for _ in rows:  # a statement runs only as far as its rows are read
                    pass
        return _no_rows()
