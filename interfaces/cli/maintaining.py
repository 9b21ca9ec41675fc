"""The commands that merge indexes, remove corpora and define roles."""

import logging
from pathlib import Path

import click

from .building import as_new_option
from .common import index_path, open_index, pairs
from .output import emit, output_options

log = logging.getLogger("themafit")


@click.command()
@index_path
@click.argument("others", nargs=-1, required=True, type=click.Path())
@as_new_option
def merge(index: Path, others: tuple[str, ...], as_new: bool) -> None:
    """Copy the corpora of other indexes into this one.

    \b
    Example:
      themafit merge my-index part-1 part-2
    """
    open_index(index).merge(*others, as_new=as_new)


@click.command()
@index_path
@click.argument("corpus")
@click.option("--unfinished", is_flag=True, help="Only give up its interrupted ingests.")
def remove(index: Path, corpus: str, unfinished: bool) -> None:
    """Take a corpus out of an index.

    \b
    Example:
      themafit remove my-index ukwac
    """
    open_index(index).remove(corpus, unfinished=unfinished)
    log.info("Removed %s %r", "the unfinished work on corpus" if unfinished else "corpus", corpus)


@click.command()
@index_path
@click.argument("definitions", nargs=-1, callback=pairs, metavar="[ROLE=RELATIONS]...")
@output_options
def roles(
    index: Path, definitions: dict[str, str], format: str | None, output: Path | None
) -> None:
    """List the roles, or define some for good. ROLE= drops a definition.

    \b
    Example:
      themafit roles my-index instrument=obl:mit location=obl:in,obl:auf,obl:an
    """
    emit(open_index(index).roles(definitions), format, output)
