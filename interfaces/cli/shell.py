"""The SQL shell."""

import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import click
import platformdirs
import pyarrow as pa
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from ...outputs.tables import TEXT_WRITERS
from ...schema.catalog import load_sql_definitions
from ...schema.columns import DESCRIPTIONS
from ...schema.errors import ThemafitError, check_choice
from ...stimuli.sheets.overwrites import check_outputs, named_in_query
from ..api.index import Index
from .common import bound
from .output import emit

SCREEN_ROWS = 200
HELP = """\
End a query with a semicolon. Tab completes, and the arrow keys recall.
  .views           list the views
  .describe VIEW   list a view's columns
  .format NAME     table, tsv, csv or json
  .save FILE       write all rows of the last query to a file
  .quit            leave (or Ctrl-D)"""
_KEYWORDS = (
    "SELECT FROM WHERE JOIN USING GROUP ORDER BY DESC LIMIT HAVING QUALIFY DISTINCT WITH AND"
)


def _history() -> History:
    try:
        folder = Path(platformdirs.user_state_dir("themafit", ensure_exists=True))
        (folder / "sql-history").touch(0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(folder / "sql-history")


class Shell:
    """An interactive prompt for queries and dot commands."""

    def __init__(
        self,
        index: Index,
        parameters: Mapping[str, str],
        tables: Mapping[str, str],
        format: str | None,
    ) -> None:
        self.index, self.parameters, self.tables, self.format = index, parameters, tables, format
        self.last_query = ""

    def _rows(self, query: str) -> pa.RecordBatchReader:
        return self.index.stream(query, bound(self.parameters), tables=self.tables)

    def _query(self, query: str) -> None:
        rows = self._rows(query)
        if not len(rows.schema):
            return
        self.last_query = query
        shown = 0

        def first_rows() -> Iterator[pa.RecordBatch]:
            nonlocal shown
            for batch in rows:
                yield batch.slice(0, SCREEN_ROWS - shown)
                if (shown := shown + len(batch)) > SCREEN_ROWS:
                    return

        emit(pa.Table.from_batches(first_rows(), rows.schema), self.format, None)
        if shown > SCREEN_ROWS:
            click.echo(f"These are the first {SCREEN_ROWS} rows. `.save FILE` writes them all.")

    def _command(self, name: str, argument: str) -> None:
        views = load_sql_definitions("views.sql")
        if name in (".views", ".tables"):
            descriptions = [view.description for view in views.values()]
            emit(pa.table({"view": list(views), "rows": descriptions}), None, None)
        elif name in (".describe", ".schema"):
            check_choice("view", argument, views)
            columns = [row for row in self.index.views().to_pylist() if row.pop("view") == argument]
            emit(pa.Table.from_pylist(columns), None, None)
        elif name == ".format":
            check_choice("format", argument, TEXT_WRITERS)
            self.format = argument
        elif name == ".save" and argument:
            named = named_in_query(self.last_query, self.parameters.values())
            check_outputs([argument], [*self.tables.values(), *named])
            emit(self._rows(self.last_query), None, Path(argument).expanduser())
        else:
            click.echo(HELP)

    def run(self) -> None:
        """Answer what the user types until they leave."""
        self.index.info()  # a wrong path should fail before the first prompt
        words = [
            *load_sql_definitions("views.sql"),
            *DESCRIPTIONS,
            *self.tables,
            *_KEYWORDS.split(),
        ]
        words += re.findall(r"^  (\.\w+)", HELP, re.MULTILINE)
        completer = WordCompleter(
            sorted(set(words)), ignore_case=True, pattern=re.compile(r"^\.\w*|\w+\.(?=\s|$)|\w+")
        )

        @Condition
        def unfinished() -> bool:
            text = session.default_buffer.text.strip()
            return bool(text) and not text.startswith(".") and not text.endswith(";")

        session: PromptSession[str] = PromptSession(
            "themafit> ",
            history=_history(),
            completer=completer,
            complete_while_typing=False,
            multiline=unfinished,
            prompt_continuation="      ... ",
        )
        click.echo(HELP)
        while True:
            try:
                text = session.prompt().strip()
                name, _, argument = text.rstrip(";").partition(" ")
                if name in (".quit", ".exit", "quit", "exit"):
                    return
                if text.startswith("."):
                    self._command(name, argument.strip())
                elif text:
                    self._query(text)
            except EOFError:
                return
            except KeyboardInterrupt:
                continue
            except (ThemafitError, OSError) as error:
                click.echo(f"Error: {error}", err=True)
            sys.stdout.flush()
