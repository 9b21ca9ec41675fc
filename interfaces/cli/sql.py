"""The `sql` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...schema.errors import InputError
from .common import bound, index_argument, pairs
from .output import emit, output_options

if TYPE_CHECKING:
    from ..api.index import Index


def _read_query(file: str) -> str:
    with click.open_file(file, "rb") as stream:
        try:
            query: str = stream.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(file, None, "the query is not UTF-8. Save it as UTF-8.") from None
    return query


@click.command()
@index_argument
@click.argument("query", required=False)
@click.option("-f", "--file", type=click.Path(allow_dash=True), help="Read the query from a file.")
@click.option(
    "-p",
    "--param",
    multiple=True,
    callback=pairs,
    metavar="NAME=VALUE",
    help="Bind $NAME, as text, or as a number if it has decimals.",
)
@click.option(
    "-t",
    "--table",
    multiple=True,
    callback=pairs,
    metavar="NAME=FILE",
    help="Make your CSV, TSV or xlsx file a table.",
)
@output_options
def sql(
    index: "Index",
    query: str | None,
    file: str | None,
    param: dict[str, str],
    table: dict[str, str],
    format: str | None,
    output: Path | None,
) -> None:
    """Query the counts. Without a query, read one from standard input, or open a shell.

    \b
    Examples:
      themafit sql my-index "FROM top_fillers WHERE target = 'cut-v' AND relation = 'obj' LIMIT 5"
      themafit sql my-index 'FROM triples WHERE target = $verb' -p verb=cut-v -o cut.xlsx
    """
    if query and file:
        raise click.UsageError("give a query or --file, not both.")
    if query is None and file is None and sys.stdin.isatty():
        from .shell import Shell

        Shell(index, param, table, format).run()
        return
    text = _read_query(file or "-") if query in (None, "-") else query or ""
    if output:
        from ...stimuli.sheets.overwrites import check_outputs, named_in_query

        piped = ["-"] if query in (None, "-") and not file else []
        check_outputs([output], [*piped, *named_in_query(text, param.values())])
    if len((rows := index.stream(text, bound(param), tables=table)).schema):
        emit(rows, format, output)
