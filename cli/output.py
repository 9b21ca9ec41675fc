"""The output flags, defined once, and printing rows."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from themafit.reports.tables import FORMATS, TEXT_WRITERS, Rows, write_table

Command = TypeVar("Command", bound=Callable[..., Any])

format_option = click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="How to write the rows. Default: a table, or what the output file's suffix says.",
)
file_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the rows to this file.",
)


def output_options(command: Command) -> Command:
    return format_option(file_option(command))


def emit(rows: Rows, format: str | None, output: Path | None) -> None:
    if output is not None and str(output) != "-":
        write_table(rows, output, format)
    elif (format or "table") in TEXT_WRITERS:
        TEXT_WRITERS[format or "table"](rows, sys.stdout)
    else:
        raise click.UsageError(f"--format {format} needs a file. Add -o result.{format}")
