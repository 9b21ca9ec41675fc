"""The commands that work from an index's stored text."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .common import index_argument, index_path, open_index, stacked
from .output import emit, output_options

if TYPE_CHECKING:
    from ..api.index import Index

log = logging.getLogger("themafit")

_resources = stacked(
    click.option("--workers", type=click.IntRange(min=1), help="Default: every core allowed."),
    click.option("--memory", metavar="SIZE", help="The most memory to use, such as 4GB."),
    click.option("--scheduler", metavar="ADDRESS", help="Count on this Dask cluster."),
)


@click.command()
@index_argument
@click.argument("word")
@click.option(
    "--relation", metavar="NAME", help="Such as obj, obl:with or obj-1; or several with commas."
)
@click.option("--role", metavar="ROLE", help="Such as patient: all of the role's relations.")
@click.option("--filler", metavar="WORD", help="The word at the other end.")
@click.option("--frame", help="A verb's frame in the view `events`, such as 'nsubj obj'.")
@click.option("--where", metavar="SQL", help="A condition on the view `documents`.")
@click.option("-n", type=click.IntRange(min=1), default=20, show_default=True, help="How many.")
@click.option("--all", "everything", is_flag=True, help="Every occurrence.")
@click.option("--sample", is_flag=True, help="Draw at random, not the clearest first.")
@click.option("--seed", type=int, help="The seed of the sample. Implies --sample. Default: 0.")
@output_options
def examples(
    index: "Index",
    word: str,
    everything: bool,
    format: str | None,
    output: Path | None,
    **options: Any,
) -> None:
    """Show the sentences behind a count, with the two words marked.

    \b
    Examples:
      themafit examples my-index cut --role patient --filler bread
      themafit examples my-index eat --relation obj --where "metadata['genre'] = 'news'"
      themafit examples my-index cut --role instrument --seed 1 -n 100 -o sample.xlsx
    """
    table = index.examples(word, **(options | {"n": None} if everything else options))
    if output is None and format in (None, "table"):
        table = _for_screen(table)
    emit(table, format, output)


def _for_screen(table: Any) -> Any:
    """Keep the columns that fit on a line, with each file by its name alone."""
    names = (
        [[Path(path).name for path in table["path"].to_pylist()]] if len(table) else [table["path"]]
    )
    shown = table.select(["relation", "filler", "line", "marked"]).add_column(2, "path", names)
    return shown.rename_columns({"marked": "text"})


@click.command()
@index_argument
@click.argument("new", type=click.Path(path_type=Path))
@click.option("--where", metavar="SQL", required=True, help="A condition on the view `documents`.")
@_resources
def subset(index: "Index", new: Path, where: str, **options: Any) -> None:
    """Make a new index of some documents, with its own marginals.

    \b
    Example:
      themafit subset my-index news-index --where "metadata['genre'] = 'news'"
    """
    sizes = index.subset(new, where, **options).sql(
        "SELECT count(*), sum(tokens)::BIGINT FROM documents"
    )
    documents, tokens = (column[0].as_py() for column in sizes.columns)
    log.info(
        "Wrote %s: %s", new, f"{documents:,} document{'s' * (documents != 1)}, {tokens:,} tokens"
    )


@click.command()
@index_path
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--corpus", multiple=True, metavar="NAME", help="Only this corpus. Repeatable.")
@click.option(
    "--text/--no-text",
    default=None,
    help="Store the sentences, or drop them. Default: store them, unless made with --no-text.",
)
@click.option("--language", metavar="CODE", help="Default: as each file was counted or shows.")
@click.option("--encoding", help="For an index of version 0.1.0: its files' encoding.")
@_resources
def rebuild(index: Path, paths: tuple[str, ...], **options: Any) -> None:
    """Count an index again under today's extraction rules.

    The stored text is used. Without it the source files are read, and PATHS say where to look if
    they have moved. The index changes at the end, all at once.

    \b
    Examples:
      themafit rebuild my-index
      themafit rebuild old-index /media/disk/corpus
    """
    corpora = open_index(index).rebuild(*paths, **options)
    log.info("%s", f"Rebuilt {', '.join(corpora)}" if corpora else "Nothing to rebuild")
