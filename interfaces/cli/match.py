"""The match command."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .common import index_argument, pairs
from .output import emit, format_option

if TYPE_CHECKING:
    from ..api.index import Index

_NOT_ON_A_SCREEN = ["role", "question", "provenance"]


@click.command()
@index_argument
@click.option("--role", default="patient", show_default=True, help="The role to choose nouns for.")
@click.option("--verbs", metavar="FILE", help="Your verbs, one a line, or a sheet with agents too.")
@click.option("--levels", metavar="NAMES", help="Of high, mid, low and related. Default: high,low.")
@click.option("-n", type=int, help="How many sets. Default: 40, or one for each of your verbs.")
@click.option(
    "--nouns",
    metavar="FILTERS",
    help="Of common, concrete, animate and inanimate; or any. Default: common.",
)
@click.option("--norms", metavar="SHEET", help="Your own norms, with a column `word`.")
@click.option(
    "--match-on",
    multiple=True,
    metavar="COLUMN[=WIDTH]",
    help="A measure, and the largest difference within a set. Repeatable. "
    "Default: zipf=0.4 and length=2.",
)
@click.option(
    "--band",
    "bands",
    multiple=True,
    callback=pairs,
    metavar="LEVEL=LOW-HIGH",
    help="A level's estimated ratings, such as mid=3.5-5. Repeatable.",
)
@click.option("--exclude", metavar="WORDS", help="Nouns and verbs not to choose, with commas.")
@click.option("--reuse", is_flag=True, help="Let a noun serve several verbs.")
@click.option("--crossed", is_flag=True, help="Use each noun once in every condition.")
@click.option("--seed", type=int, help="For the choice among close candidates. Default: 0.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE|FOLDER",
    help="A file for the rows. A name without a suffix is a folder, with lists and a report too.",
)
@format_option
def match(index: "Index", output: Path | None, format: str | None, **options: Any) -> None:
    """Choose fillers that differ in fit, and are matched in frequency and length.

    \b
    Examples:
      themafit match builtin:english --role patient --levels high,mid,low -n 60 -o stimuli
      themafit match builtin:english --role instrument --verbs verbs.txt --nouns common,concrete
    """
    from ...stimuli.sheets.overwrites import check_outputs

    check_outputs([output], [options["verbs"], options["norms"]])
    is_folder = output and (output.is_dir() or not (output.suffix or format or output.exists()))
    if is_folder and str(output) != "-":
        index.match(output=output, **options)
        return
    table = index.match(**options)
    if output is None and format in (None, "table"):
        table = table.drop_columns(_NOT_ON_A_SCREEN)
    emit(table, format, output)
    if output is None and format is None:
        logging.getLogger("themafit").info(
            "For the lists and a report on the matching, add -o FOLDER."
        )
