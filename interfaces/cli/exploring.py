"""The commands that explore words."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .common import SPACE, index_argument, settings_options
from .output import emit, output_options

if TYPE_CHECKING:
    from ..api.index import Index


@click.command()
@index_argument
@click.argument("word")
@click.option(
    "--measure", help="logdice (the default), plmi, pmi, ppmi, log_likelihood, t_score or count."
)
@click.option("-k", type=click.IntRange(min=1), default=8, help="Partners for each relation.")
@click.option("--relations", type=click.IntRange(min=1), default=9, help="How many relations.")
@click.option("--min-count", type=click.IntRange(min=1), help="The least count of a pair.")
@click.option(
    "--versus",
    multiple=True,
    metavar="WORD|CORPUS|FIELD=VALUE",
    help="Test for differences from another word, a corpus, or some documents. Repeatable.",
)
@click.option(
    "--versus-corpus", multiple=True, metavar="CORPUS", help="The same, but never a word."
)
@click.option("--where", metavar="SQL", help="With FIELD=VALUE: compare only these documents.")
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
      themafit sketch my-index cut-v --versus genre=news --versus genre=fiction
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
