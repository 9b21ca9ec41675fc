"""The methods of `Index` that describe an index and run SQL on it."""

import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ...schema.database import Parameters
from .base import IndexBase, in_parallel

if TYPE_CHECKING:
    import sqlalchemy


def _as_table(table: Any) -> Any:
    if isinstance(table, str | os.PathLike):
        from ...stimuli.sheets.typed import read_typed

        return read_typed(table)
    if hasattr(table, "iloc"):
        from ...stimuli.sheets.frames import with_index_as_columns

        return with_index_as_columns(table)
    return table


class QueryingMethods(IndexBase):
    def info(self) -> pa.Table:
        """A row for each corpus: its size, its scheme, and whether it is complete."""
        from .describing import info

        return self._out(info(self._engine.db))

    def verify(self) -> pa.Table:
        """Read every byte. A row for each missing or damaged file; none if all is well."""
        from .describing import verify

        return self._out(verify(self.path))

    def views(self) -> pa.Table:
        """A row for each column of each view, with its type and meaning."""
        from .describing import views

        return self._out(views(self._engine.db))

    @in_parallel
    def sql(self, query: str, parameters: Parameters = None, **options: Any) -> pa.Table:
        """Run a query on the views. Bind values as `$name` with a dict, or `?` with a list.

        Options: tables, timeout, cancel and confined, as for `stream`.
        """
        rows = self.stream(query, parameters, **options).read_all()
        if not self._pandas:
            return rows
        from ...outputs.tables import without_decimals

        return self._out(without_decimals(rows))

    @in_parallel
    def stream(
        self,
        query: str,
        parameters: Parameters = None,
        *,
        tables: Mapping[str, Any] | None = None,
        timeout: float | None = None,
        cancel: threading.Event | None = None,
        confined: bool = False,
    ) -> pa.RecordBatchReader:
        """As `sql`, a batch at a time. Read it to the end before this thread's next query.

        `tables` names Arrow tables, pandas frames or sheets on disk for this thread's queries.
        The query stops with a QueryError after `timeout` seconds of work, or when `cancel` is set.
        A `confined` query can read no file but the index's, and keeps no tables for the next.
        """
        own = {name: _as_table(table) for name, table in (tables or {}).items()}
        return self._users_sql(confined).stream(
            query, parameters, own, timeout=timeout, cancel=cancel
        )

    def engine(self) -> "sqlalchemy.Engine":
        """A read-only SQLAlchemy engine on the views, as they are now."""
        from ...outputs.exports.alchemy import engine_on

        return engine_on(self._engine.db)
