"""The commands that work from an index's stored text."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .common import index_argument
from .output import emit, output_options

if TYPE_CHECKING:
    from ..api.index import Index


@click.command()
@index_argument
@click.argument("word")
@click.option(
    "--relation", metavar="NAME", help="Such as obj, obl:with or obj-1; or several with commas."
)
@click.option("--role", metavar="ROLE", help="Such as patient: all of the role's relations.")
@click.option("--filler", metavar="WORD", help="The word at the other end.")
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
