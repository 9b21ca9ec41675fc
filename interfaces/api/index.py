"""`Index`: the Python twin of every command."""

import inspect
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from ...queries import users_sql
from ...schema.database import Database, Parameters
from ...schema.errors import OptionError, check_choice
from ...schema.manifest import read_manifest
from ...schema.progress import Progress
from ...schema.snapshot import Snapshot, unfinished_ingests
from ...scoring import asking
from ...scoring.engine import Engine
from ...scoring.roles import Roles, check_definitions
from ...scoring.settings import settle

if TYPE_CHECKING:
    import sqlalchemy

    from ...ingest.pipeline import Added
    from ...outputs.exports.matrices import LabelledMatrix
    from ...stimuli.items import Items

log = logging.getLogger("themafit")

PathLike = str | os.PathLike[str]
RoleDefinitions = Mapping[str, Sequence[str] | str]


def _paths(paths: Sequence[PathLike | Sequence[PathLike]]) -> list[Path]:
    flat = (p for some in paths for p in ([some] if isinstance(some, str | os.PathLike) else some))
    if "" in (named := list(flat)):  # as from an unset variable
        raise OptionError("a path is empty. For the working folder, write a dot.")
    return [Path(path).expanduser() for path in named]


def _known(options: dict[str, Any], taker: Callable[..., Any]) -> dict[str, Any]:
    """The options, if `taker` has a default for each."""
    names = [p.name for p in inspect.signature(taker).parameters.values() if p.default != p.empty]
    for name in options:
        check_choice("option", name, names)
    return options


class Index:
    """An index folder. It need not exist before the first `ingest`.

    Each call sees the latest commit, whole. Results are Arrow tables, or with `pandas=True`
    pandas frames. `corpora` limits every question to those corpora, `roles` defines roles as
    lists of relations, and `progress` is called as long work goes on.

    Where a method takes `**settings`, they are the fields of `themafit.scoring.settings.Settings`:
    method, model, compose, k, and the rest that docs/methods.md lists.
    """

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

    # Changing the index

    def ingest(self, *paths: PathLike | Sequence[PathLike], **options: Any) -> "Added":
        """Count parsed files and folders into a corpus: all of them, or on an error none.

        Options: corpus, format, columns, scheme, encoding, links, window, as_new, parse,
        keep_parses, workers, memory, scheduler. See docs/corpora.md.
        """
        from ...ingest.pipeline import Options, ingest

        self.close()
        chosen = Options(**_known(options, Options))
        return ingest(self.path, _paths(paths), chosen, self._progress)

    def import_counts(self, *paths: PathLike | Sequence[PathLike], **options: Any) -> "Added":
        """Add counts made elsewhere.

        Options: corpus, layout, columns, relations, target_pos, filler_pos, encoding, as_new.
        See docs/import-export.md.
        """
        from ...ingest.imports.importing import ImportOptions, import_counts

        self.close()
        chosen = ImportOptions(**_known(options, ImportOptions))
        return import_counts(self.path, _paths(paths), chosen, self._progress)

    def remove(self, corpus: str, *, unfinished: bool = False) -> None:
        """Take a corpus out, or with `unfinished` only the work of its interrupted ingests."""
        from ...ingest.store.maintenance import remove

        self.close()
        remove(self.path, corpus, only_unfinished=unfinished)

    def merge(self, *others: PathLike | Sequence[PathLike], as_new: bool = False) -> None:
        """Copy in the corpora of other indexes. Corpora of the same name become one."""
        from ...ingest.store.maintenance import merge

        self.close()
        merge(self.path, _paths(others), self._progress, as_new=as_new)

    def roles(self, save: RoleDefinitions | None = None) -> pa.Table:
        """The roles and their relations. `save` stores definitions; an empty one is dropped."""
        if save:
            from ...ingest.store.maintenance import save_roles

            save_roles(self.path, check_definitions(save))
        defined = self._engine.roles.relations
        relations = [",".join(some) for some in defined.values()]
        return self._out(pa.table({"role": list(defined), "relations": relations}))

    # Looking at it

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

    def matrix(self, words: Sequence[str] | None = None, **settings: Any) -> "LabelledMatrix":
        """Words' vectors, by default all, as a scipy matrix with its rows and columns named."""
        from ...outputs.exports.matrices import labelled_matrix

        return labelled_matrix(self._engine, settle(self._engine.db, **settings), words)

    def sketch(self, word: str, **options: Any) -> pa.Table:
        """A word's strongest partners in each relation.

        Options: measure, k, relations, min_count; `versus`, another word, or `versus_corpus`,
        to contrast; and `html`, a file to write the sketch to as a page.
        """
        from .sketching import sketch

        return self._out(sketch(self._engine.db, word, **_known(options, sketch)))

    def similar(self, word: str, *, top: int | None = 20, **settings: Any) -> pa.Table:
        """The nearest words of the same part of speech, by cosine. `k` stands for `top`."""
        chosen = settle(self._engine.db, **{"method": "centroid", **settings})
        top = settings.get("k") or top
        return self._out(asking.similar(self._engine, word, top, chosen))

    # Thematic fit

    def fillers(
        self, word: str, role: str, *, given_as: str | None = None, **settings: Any
    ) -> pa.Table:
        """The k words that best fill a role of a verb, or of a noun that is `given_as` a role.

        No vectors are involved, so `expected` stands in for an absent `filler_expected`.
        """
        expected = settings.pop("expected", None)
        settings["filler_expected"] = settings.get("filler_expected") or expected
        engine = self._engine
        chosen = settle(engine.db, **{"method": "centroid", **settings})
        context = asking.one_word_context(engine, word, role, given_as)
        return self._out(asking.fillers(engine, context, chosen))

    def clusters(
        self,
        word: str,
        role: str = "patient",
        *,
        given_as: str | None = None,
        plot: PathLike | None = None,
        **settings: Any,
    ) -> pa.Table:
        """A slot's fillers by cluster. `plot` names an image file for the dendrogram."""
        engine = self._engine
        chosen = settle(engine.db, **settings | {"method": settings.get("method") or "kclusters"})
        if chosen.method == "backoff":
            raise OptionError("the back-off model has no clusters. Use kclusters or 2clusters.")
        context = asking.one_word_context(engine, word, role, given_as)
        table, gram = asking.clusters(engine, context, chosen)
        if plot:
            from ...outputs.reports.dendrogram import save_dendrogram

            save_dendrogram(table, gram, f"{context.given[0][1]}: {context.slot}", Path(plot))
        return self._out(table)

    def score(
        self,
        items: Any,
        *,
        role: str | None = None,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
        explain: bool = False,
        covariates: bool = False,
        **settings: Any,
    ) -> pa.Table:
        """The same rows, in order, with `score`, `missing` (the reason) and the evidence.

        `items` is a file, a data set's name, an Arrow table, a pandas frame, a dict of columns
        or a list of dicts. A higher score means a better fit. A frame's result has its index.
        """
        from ...stimuli.sheets.frames import as_frame_like

        loaded = self._items(items, role=role, columns=columns, encoding=encoding, judged=False)
        engine = self._engine
        chosen = settle(engine.db, **settings)
        table = asking.score(engine, loaded, chosen, explain=explain, covariates=covariates)
        return as_frame_like(table, items) if self._pandas else table

    def expect(
        self,
        role: str,
        *,
        given: Mapping[str, str] | None = None,
        top: int | None = 20,
        **more: Any,
    ) -> pa.Table:
        """Rank the vocabulary for a slot: `expect("patient", agent="butcher", verb="cut")`.

        Keywords are participants by role, or settings. `top=None` gives every word.
        """
        engine = self._engine
        named = {r: more.pop(r) for r in (*engine.roles.relations, "verb", "head") if r in more}
        words = {r: word for r, word in {**(given or {}), **named}.items() if word}
        return self._out(asking.expect(engine, role, words, top, settle(engine.db, **more)))

    def eval(
        self,
        *datasets: Any,
        by: Sequence[str] | str = (),
        save_scores: PathLike | None = None,
        role: str | None = None,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
        **settings: Any,
    ) -> pa.Table:
        """Agreement with human judgements: a row for each data set, setting and metric.

        Settings may be lists, as in `k=[10, 20]`. They are then compared on the items that all
        of them cover, each with the first. `by` breaks results down by columns.
        """
        from ...outputs.tables import format_of, write_table
        from ...scoring.evaluation.experiments import run, settings_grid
        from ...stimuli.sheets.overwrites import check_outputs
        from ...stimuli.sheets.typed import for_workbook

        if len(datasets) == 1 and isinstance(datasets[0], list | tuple):
            datasets = (
                datasets if any(isinstance(d, Mapping) for d in datasets[0]) else (*datasets[0],)
            )
        if not datasets:
            raise OptionError("name at least one data set or file.")
        check_outputs([save_scores], [*datasets, settings.get("vectors")])
        engine = self._engine
        grid = settings_grid(engine, settings)
        sets = [self._items(one, role=role, columns=columns, encoding=encoding) for one in datasets]
        results, scores = run(engine, sets, grid, [by] if isinstance(by, str) else by)
        if save_scores:
            path = Path(save_scores)
            write_table(for_workbook(scores) if format_of(path) == "xlsx" else scores, path)
        return self._out(results)

    # Making things from it

    def reproduce(self, paper: str, output: PathLike) -> Path:
        """Run a paper's experiments with its own settings. Returns the report's page."""
        from ...studies.papers.reproduce import reproduce

        return reproduce(self._engine, paper, Path(output))

    def export(self, destination: PathLike, **options: Any) -> None:
        """Write the counts or the vectors for other tools.

        Options: format, overwrite, tables, and for vectors the settings of the space.
        See docs/import-export.md.
        """
        from ...outputs.exports.exporting import export

        export(self._engine, os.fspath(destination), **options)

    def design(self, output: PathLike | None = None, **options: Any) -> pa.Table:
        """Propose the items of a rating study. See docs/study.md for the options."""
        from ...studies.design.proposal import design

        return self._out(design(self._engine, None if output is None else Path(output), **options))
