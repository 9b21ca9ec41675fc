"""The analyse command."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...schema.errors import check_choice
from .output import Command, emit, format_option


def _columns_option(flag: str, name: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, name, multiple=True, metavar="COLUMN", help=f"{help} Repeatable.")


@click.command()
@click.argument("ratings", type=click.Path(allow_dash=True))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Write the report, its tables and figures, and the item means here.",
)
@_columns_option("--factor", "factors", "A column of conditions.")
@_columns_option("--covariate", "covariates", "A column of numbers, for the mixed model.")
@_columns_option("--log-covariate", "log_covariates", "The same, as its natural logarithm.")
@click.option("--slopes/--no-slopes", default=True, help="Random slopes, or only intercepts.")
@click.option("--rater", metavar="COLUMN", help="Who rated. Default: rater or participant.")
@click.option("--item", metavar="COLUMN", help="What was rated. Default: item, or its words.")
@click.option("--rating", metavar="COLUMN", help="The number given. Default: rating or response.")
@click.option("--encoding", help="The sheet's text encoding, such as cp1252.")
@click.option(
    "--table",
    metavar="NAME",
    help="The table to print: anova (the default), cells, follow-ups, welch, fixed-effects, "
    "random-effects, agreement, raters or item-means.",
)
@format_option
def analyse(ratings: str, table: str | None, format: str | None, **options: Any) -> None:
    """Analyse a rating study: ANOVAs, Welch tests, a mixed model and agreement.

    RATINGS is a sheet with one row for each rater and item. With the columns polysemy and fit, it
    is analysed as Greenberg et al. did. Otherwise its factors are the columns with two to six
    values, or those that you name.

    \b
    Examples:
      themafit analyse ratings.csv -o study-report
      themafit analyse ratings.csv --factor animacy --factor voice --table fixed-effects
    """
    from ...studies.analysis import analysis

    tables = analysis.analyse(ratings, **options).tables
    name = table or ("anova" if "anova" in tables else "agreement")
    check_choice("table", name, tables)
    emit(tables[name], format, None)
    if table is None and options["output"] is None:
        logging.getLogger("themafit").info(
            "For the mixed model, the other tests, the plots and the item means, add -o FOLDER."
        )
