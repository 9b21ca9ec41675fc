"""The `export` command."""

from typing import TYPE_CHECKING, Any

import click

from .common import SPACE, index_argument, settings_options

if TYPE_CHECKING:
    from ..api.index import Index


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
