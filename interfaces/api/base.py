"""What every method of `Index` needs: the connection, and checks of arguments."""

import inspect
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from ...schema.database import Database
from ...schema.errors import OptionError, check_choice
from ...schema.manifest import read_manifest
from ...schema.progress import Progress
from ...schema.snapshot import Snapshot, unfinished_ingests
from ...scoring.engine import Engine
from ...scoring.roles import Roles

if TYPE_CHECKING:
    from ...stimuli.items import Items

log = logging.getLogger("themafit")

PathLike = str | os.PathLike[str]
RoleDefinitions = Mapping[str, Sequence[str] | str]


def flatten_paths(paths: Sequence[PathLike | Sequence[PathLike]]) -> list[Path]:
    flat = (p for some in paths for p in ([some] if isinstance(some, str | os.PathLike) else some))
    if "" in (named := list(flat)):  # as from an unset variable
        raise OptionError("a path is empty. For the working folder, write a dot.")
    return [Path(path).expanduser() for path in named]


def known_options(options: dict[str, Any], taker: Callable[..., Any]) -> dict[str, Any]:
    """The options, if `taker` has a default for each."""
    names = [p.name for p in inspect.signature(taker).parameters.values() if p.default != p.empty]
    for name in options:
        check_choice("option", name, names)
    return options


class IndexBase:
    """Holds the connection that the methods of `Index` share."""

    def __init__(
        self,
        path: PathLike,
        *,
        corpora: Sequence[str] | str | None = None,
        roles: RoleDefinitions | None = None,
        pandas: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.path = Path(path).expanduser().absolute()
        self._corpora = (
            [corpora] if isinstance(corpora, str) else sorted(set(corpora or ())) or None
        )
        self._roles, self._pandas, self._progress = roles, pandas, progress
        self._current: Engine | None = None
        self._sql: Database | None = None

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    def _repr_html_(self) -> str:
        from .describing import as_html

        return as_html(self.path, lambda: self._engine.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the index's files, so that a writer can delete those it has replaced."""
        self._current = self._sql = None

    @property
    def _engine(self) -> Engine:
        if self._current is None or self._current.db.manifest != read_manifest(self.path):
            self.close()
            db = Database(Snapshot(self.path), self._corpora)
            self._current = Engine(db, Roles(db, self._roles), self._progress)
            for corpus in unfinished_ingests(self.path):
                log.warning("Corpus %r is incomplete: an ingest has not finished", corpus)
        return self._current

    @property
    def _for_users_sql(self) -> Database:
        """A database of its own, so that nothing a query defines can change a score."""
        snapshot = self._engine.db.snapshot
        self._sql = self._sql or Database(snapshot, self._corpora)
        return self._sql

    def _out(self, table: pa.Table) -> Any:
        return table.to_pandas() if self._pandas else table

    def _items(self, source: Any, **reading: Any) -> "Items":
        from ...stimuli.items import load_items

        return load_items(source, extra_roles=self._engine.roles.relations, **reading)
