"""The commands that describe and check an index."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...schema.errors import StoreError
from .common import index_argument, index_path, open_index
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
