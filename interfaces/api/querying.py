"""The methods of `Index` that describe an index and run SQL on it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ...queries import users_sql
from ...schema.database import Parameters
from .base import IndexBase

if TYPE_CHECKING:
    import sqlalchemy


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

    def sql(
        self, query: str, parameters: Parameters = None, *, tables: Mapping[str, Any] | None = None
    ) -> pa.Table:
        """Run a query on the views. Bind values as `$name` with a dict, or `?` with a list.

        `tables` names Arrow tables, pandas frames or sheets on disk for this and later queries.
        """
        rows = self.stream(query, parameters, tables=tables)
        if not self._pandas:
            return rows.read_all()
        from ...outputs.tables import without_decimals

        return self._out(without_decimals(rows.read_all()))

    def stream(
        self, query: str, parameters: Parameters = None, *, tables: Mapping[str, Any] | None = None
    ) -> pa.RecordBatchReader:
        """As `sql`, a batch at a time. Read it to the end before the next query."""
        db = self._for_users_sql
        for name, table in (tables or {}).items():
            if isinstance(table, str | os.PathLike):
                from ...stimuli.sheets.typed import read_typed

                table = read_typed(table)
            elif hasattr(table, "iloc"):
                from ...stimuli.sheets.frames import with_index_as_columns

                table = with_index_as_columns(table)
            users_sql.add_table(db, name, table)
        return users_sql.stream(db, query, parameters)

    def engine(self) -> "sqlalchemy.Engine":
        """A read-only SQLAlchemy engine on the views, as they are now."""
        from ...outputs.exports.alchemy import engine_on

        return engine_on(self._engine.db)
