"""The commands that look into an index."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...schema.errors import InputError, StoreError
from .common import SPACE, bound, index_argument, index_path, open_index, pairs, settings_options
from .output import emit, output_options

if TYPE_CHECKING:
    from ..api.index import Index

log = logging.getLogger("themafit")


@click.command()
@index_argument
@click.option("--views", is_flag=True, help="List the views and their columns instead.")
@output_options
def info(index: "Index", views: bool, format: str | None, output: Path | None) -> None:
    """Show the corpora of an index.

    \b
    Example:
      themafit info my-index
    """
    emit(index.views() if views else index.info(), format, output)


@click.command()
@index_path
@output_options
def verify(index: Path, format: str | None, output: Path | None) -> None:
    """Check every file of an index against its checksum.

    \b
    Example:
      themafit verify my-index
    """
    faults = open_index(index).verify()
    if len(faults) or format or output:
        emit(faults, format, output)
    if len(faults):
        raise StoreError(
            f"{len(faults)} of the index's files are damaged or missing. Restore them from a "
            "copy, or `themafit remove` their corpus and ingest it again."
        )
    log.info("Every file is intact")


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


@click.command()
@index_argument
@click.argument("word")
@click.option(
    "--measure", help="logdice (the default), plmi, pmi, ppmi, log_likelihood, t_score or count."
)
@click.option("-k", type=click.IntRange(min=1), default=8, help="Partners for each relation.")
@click.option("--relations", type=click.IntRange(min=1), default=9, help="How many relations.")
@click.option("--min-count", type=click.IntRange(min=1), help="The least count of a pair.")
@click.option("--versus", metavar="WORD|CORPUS", help="Contrast with another word, or a corpus.")
@click.option("--versus-corpus", metavar="CORPUS", help="The same, but never taken for a word.")
@click.option("--html", type=click.Path(dir_okay=False), help="Write the sketch as a page.")
@output_options
def sketch(
    index: "Index", word: str, format: str | None, output: Path | None, **options: Any
) -> None:
    """Show a word's strongest partners in each relation.

    \b
    Examples:
      themafit sketch my-index knife
      themafit sketch my-index cut-v --versus slice-v --html cut.html
      themafit sketch my-index cut-v --corpus books --versus wiki
    """
    if output and output.suffix.lower() == ".html":
        options["html"], output = output, None
    table = index.sketch(word, **options)
    if format or output:
        emit(table, format, output)
    elif not options["html"]:
        from ...outputs.reports.sketches import as_screen

        click.echo(as_screen(table))


@click.command()
@index_argument
@click.argument("word")
@click.option("-n", "-k", "--top", type=click.IntRange(min=1), default=20, help="How many words.")
@settings_options(*SPACE)
@output_options
def similar(
    index: "Index", word: str, format: str | None, output: Path | None, **options: Any
) -> None:
    """List a word's nearest neighbours. `themafit eval INDEX simlex` evaluates them.

    \b
    Example:
      themafit similar my-index knife-n -n 10
    """
    emit(index.similar(word, **options), format, output)


@click.command()
@index_argument
@click.argument("destination")
@click.option("--format", help="duckdb, parquet, dissect, npz, word2vec or sql. Default: by name.")
@click.option(
    "--table", "tables", multiple=True, metavar="VIEW", help="For Parquet and SQL: the views."
)
@click.option("--overwrite", is_flag=True, help="Replace what is there.")
@settings_options(*(name for name in SPACE if name != "vectors"))
def export(index: "Index", destination: str, **options: Any) -> None:
    """Write the counts or the vectors for other tools.

    \b
    Examples:
      themafit export my-index counts.duckdb
      themafit export my-index counts-folder --format parquet
      themafit export my-index vectors.vec --dimensions 300
      themafit export my-index sqlite:///counts.sqlite
    """
    index.export(destination, **options)
