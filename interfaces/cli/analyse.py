"""The analyse command."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...schema.errors import check_choice
from .common import comma_list, pairs
from .output import Command, emit, format_option

log = logging.getLogger("themafit")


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
@click.option("--items", metavar="SHEET", help="The words and conditions of each question.")
@_columns_option("--factor", "factors", "A column of conditions.")
@click.option(
    "--reference",
    multiple=True,
    callback=pairs,
    metavar="FACTOR=LEVEL",
    help="The level that the others are compared with. Repeatable.",
)
@_columns_option("--covariate", "covariates", "A column of numbers, for the mixed model.")
@_columns_option("--log-covariate", "log_covariates", "The same, as its natural logarithm.")
@click.option("--slopes/--no-slopes", default=True, help="Random slopes, or only intercepts.")
@click.option(
    "--check",
    "checks",
    multiple=True,
    callback=pairs,
    metavar="QUESTION=ANSWER",
    help="An attention check and its right answer, such as attn1=7 or Q9=1-2. Repeatable.",
)
@click.option(
    "--max-failed-checks",
    type=click.IntRange(min=0),
    metavar="N",
    help="Exclude raters who fail more. Default: 0 with --check.",
)
@click.option(
    "--min-agreement",
    type=click.FloatRange(-1, 1),
    metavar="RHO",
    help="Exclude raters who correlate less with the others.",
)
@click.option("--exclude", multiple=True, metavar="RATER", help="Exclude this rater. Repeatable.")
@click.option(
    "--scale", callback=comma_list, metavar="LABELS", help="The scale's words, from the lowest."
)
@click.option("--rater", metavar="COLUMN", help="Who rated. Default: rater or participant.")
@click.option("--item", metavar="COLUMN", help="What was rated. Default: item, or its words.")
@click.option("--rating", metavar="COLUMN", help="The number given. Default: rating or response.")
@click.option("--encoding", help="The sheet's text encoding, such as cp1252.")
@click.option(
    "--table",
    metavar="NAME",
    help="The table to print: tests (the default), comparisons, fixed-effects, random-effects, "
    "cells, anova, follow-ups, welch, agreement, raters, excluded, rater-ids or item-means.",
)
@format_option
def analyse(ratings: str, table: str | None, format: str | None, **options: Any) -> None:
    """Analyse a rating study with a mixed model.

    RATINGS is an export of Qualtrics, MTurk, PCIbex or jsPsych, or a sheet with one row for each
    rater and item. With the columns polysemy and fit, it has the factors of Greenberg et al.
    Otherwise its factors are the columns with two to six values, or those that you name.

    \b
    Examples:
      themafit analyse ratings.csv -o study-report
      themafit analyse qualtrics.csv --items items.csv --check attn1=7 --reference condition=high
      themafit analyse ratings.csv --factor animacy --factor voice --table comparisons
    """
    from ...studies.analysis import analysis
    from ...studies.analysis.report import INDEPENDENCE

    result = analysis.analyse(ratings, **options)
    tables = result.tables | {"rater-ids": result.rater_ids}
    name = table or next(name for name in ("tests", "cells", "agreement") if name in tables)
    check_choice("table", name, tables)
    if name == "tests" and result.mixed:
        log.info("Mixed model, with Satterthwaite's degrees of freedom: %s", result.mixed.formula)
    elif name.startswith(("anova", "follow-ups", "welch")):
        log.warning("This is the paper's test. %s See --table tests.", INDEPENDENCE)
    emit(tables[name], format, None)
    if table is None and options["output"] is None:
        log.info("For the comparisons, the plots, an R script and the item means, add -o FOLDER.")
