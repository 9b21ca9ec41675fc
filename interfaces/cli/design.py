"""The design command."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .common import index_argument
from .output import emit, format_option

if TYPE_CHECKING:
    from ..api.index import Index

_FIT_FOR_A_SCREEN = ("item", "verb", "filler", "polysemy", "fit", "frequency", "sense", "score")


@click.command()
@index_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write the sheet, the lists and a report on the matching here.",
)
@click.option("--verbs", type=int, help="How many verbs of each kind. Default: 48.")
@click.option("--senses", type=int, help="The fewest synsets of a polysemous verb. Default: 3.")
@click.option("--ratio", type=float, help="How many times rarer a synonym should be. Default: 10.")
@click.option("--seed", type=int, help="For the bad patients and the lists. Default: 0.")
@click.option("--items", metavar="SHEET", help="Use this edited sheet instead of proposing items.")
@click.option(
    "--filler-items",
    metavar="DATASET",
    help="Add five items to each list, from a data set such as mcrae, or a sheet.",
)
@click.option(
    "--wordnet",
    metavar="FOLDER",
    help="Another WordNet: the folder of its data.noun. Default: the built-in 3.0.",
)
@format_option
def design(index: "Index", output: Path | None, format: str | None, **options: Any) -> None:
    """Propose the items of a rating study, as Greenberg et al. chose theirs.

    Monosemous and polysemous verbs are matched in frequency, and get good and bad patients, each
    with a rarer near-synonym. The items are proposals for you to review.

    \b
    Examples:
      themafit design my-index -o study
      themafit design my-index --items study/items.tsv --filler-items mcrae -o final
    """
    sheet = index.design(output, **options)
    if output is None or format:
        emit(sheet.select(_FIT_FOR_A_SCREEN) if format in (None, "table") else sheet, format, None)
    if output is None:
        logging.getLogger("themafit").info(
            "For the prompts, alternatives and lists, add -o FOLDER."
        )
