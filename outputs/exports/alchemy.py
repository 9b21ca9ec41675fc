"""SQLAlchemy on the views, and the views into any database that SQLAlchemy knows."""

import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, quote_plus, unquote

import duckdb
import sqlalchemy as sa
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGCompiler, PGIdentifierPreparer
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql.compiler import GenericTypeCompiler

from ...queries import exporting, overview
from ...queries.read_only import check_only_reads
from ...schema.catalog import load_sql_definitions
from ...schema.columns import DESCRIPTIONS
from ...schema.database import Database
from ...schema.errors import OptionError, ThemafitError

_TYPES: dict[str, Any] = {"VARCHAR": sa.Text, "BIGINT": sa.BigInteger, "DOUBLE": sa.Double}


class _Types(GenericTypeCompiler):
    def visit_float(self, type_: Any, **_: Any) -> str:
        return "DOUBLE"  # DuckDB's FLOAT keeps seven digits


class ViewsDialect(DefaultDialect):
    """A read-only SQLAlchemy dialect. The published ones cannot list the columns in DuckDB 2."""

    name = "themafit"
    driver = "duckdb"
    statement_compiler = PGCompiler
    type_compiler_cls = _Types
    preparer = PGIdentifierPreparer
    div_is_floordiv = False
    supports_statement_cache = True
    supports_native_boolean = True
    _backslash_escapes = False
    db: Database

    @classmethod
    def import_dbapi(cls) -> Any:
        return duckdb

    def do_rollback(self, dbapi_connection: Any) -> None:
        """Nothing is ever written."""

    do_commit = do_rollback

    def do_execute(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        check_only_reads(cursor, statement, self.db.definitions)
        cursor.execute(statement, parameters or None)

    def do_execute_no_params(self, cursor: Any, statement: str, context: Any = None) -> None:
        self.do_execute(cursor, statement, None)

    def do_executemany(
        self, cursor: Any, statement: str, parameters: Any, context: Any = None
    ) -> None:
        check_only_reads(cursor, statement, self.db.definitions)
        cursor.executemany(statement, parameters)

    def get_view_names(self, connection: Any, schema: Any = None, **_: Any) -> list[str]:
        return list(load_sql_definitions("views.sql"))

    def has_table(self, connection: Any, table_name: str, schema: Any = None, **_: Any) -> bool:
        return table_name in load_sql_definitions("views.sql")

    def get_columns(self, connection: Any, table_name: str, schema: Any = None, **_: Any) -> Any:
        if not self.has_table(connection, table_name):
            raise sa.exc.NoSuchTableError(table_name)
        return [
            {"name": name, "type": _TYPES[type](), "nullable": True, "comment": DESCRIPTIONS[name]}
            for name, type in overview.view_columns(self.db, table_name)
        ]

    def get_pk_constraint(self, *_: Any, **__: Any) -> Any:
        return {"constrained_columns": [], "name": None}

    def _none(self, *_: Any, **__: Any) -> list[Any]:
        return []

    get_table_names = get_foreign_keys = get_indexes = _none


registry.register("themafit", __name__, "ViewsDialect")


def engine_on(source: Database) -> sa.Engine:
    """Return a read-only SQLAlchemy engine, with its own connection to the same snapshot."""
    db = Database(source.snapshot, source.corpora)
    db.define(db.definitions)
    engine = sa.create_engine("themafit://", creator=db.cursor, paramstyle="qmark")
    assert isinstance(engine.dialect, ViewsDialect)
    engine.dialect.db = db
    return engine


def _without_secrets(message: str, url: str) -> str:
    """Return the message with the URL's passwords hidden. Drivers repeat parts of a URL."""
    login = re.match(r"[^/]*/+[^:/]*:(.*(?=@)|[^/]*)", url)
    secrets = [login[1], *re.split("[@:/]", login[1])] if login else []
    secrets += re.findall(
        r"(?:password|passwd|pwd|token|secret)(?:=|%3D)([^&;]+)", url, re.IGNORECASE
    )
    spellings = {form for s in secrets for form in (s, unquote(s), quote(s), quote_plus(s)) if s}
    for secret in sorted(spellings, key=len, reverse=True):
        message = message.replace(secret, "***")
    return message


def _copy(db: Database, view: str, connection: sa.Connection, name: str) -> None:
    columns = [sa.Column(n, _TYPES[type]) for n, type in overview.view_columns(db, view)]
    table = sa.Table(name, sa.MetaData(), *columns)
    table.create(connection)
    for batch in exporting.whole_view(db, view):
        if len(batch):
            connection.execute(table.insert(), batch.to_pylist())


def _export(db: Database, engine: sa.Engine, views: Sequence[str], overwrite: bool) -> None:
    """Copy the views under temporary names, and only then replace the old tables with them."""
    if engine.name == "sqlite" and engine.url.database in (None, "", ":memory:"):
        raise OptionError("that database is only in memory. Name a file: sqlite:///counts.sqlite")
    present = [view for view in views if sa.inspect(engine).has_table(view)]
    if present and not overwrite:
        raise OptionError(f"the database already has {', '.join(present)}. Add --overwrite.")
    staged = {view: f"{view}_{os.urandom(4).hex()}" for view in views}
    try:
        with engine.begin() as connection:
            if engine.name == "sqlite":  # or a killed export would leave its first table
                connection.exec_driver_sql("BEGIN")
            for view, name in staged.items():
                _copy(db, view, connection, name)
            for view, name in staged.items():
                sa.Table(view, sa.MetaData()).drop(connection, checkfirst=True)
                connection.execute(sa.text(f"ALTER TABLE {name} RENAME TO {view}"))
    finally:
        for name in staged.values():
            sa.Table(name, sa.MetaData()).drop(engine, checkfirst=True)


def export_to_url(db: Database, url: str, views: Sequence[str], overwrite: bool) -> None:
    """Copy these views into tables of the database at a SQLAlchemy URL."""
    try:
        engine = sa.create_engine(url, hide_parameters=True)
        try:
            _export(db, engine, views, overwrite)
        finally:
            engine.dispose()
        return
    except ModuleNotFoundError as error:
        problem = f"it needs the driver {error.name}, which pip can install."
    except (sa.exc.SQLAlchemyError, ValueError, TypeError) as error:
        problem = str(getattr(error, "orig", error)).strip()
    # Raised out here, so that no traceback chains to a message with the password in it.
    raise ThemafitError(f"cannot export to the database: {_without_secrets(problem, url)}")
