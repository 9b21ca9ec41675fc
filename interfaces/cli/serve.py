"""The serve command."""

import logging
from contextlib import suppress
from pathlib import Path

import click

from ...schema.builtin import ENGLISH
from .common import corpus_option, define_role_option, open_index


@click.command()
@click.argument("index", default=ENGLISH, type=click.Path(path_type=Path))
@click.option(
    "--port", type=click.IntRange(0, 65535), help="Default: 8642, or any free port if it is taken."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@corpus_option
@define_role_option
def serve(
    index: Path,
    port: int | None,
    no_browser: bool,
    corpus: tuple[str, ...],
    define_role: dict[str, str],
) -> None:
    """Score stimuli and explore an index in your browser.

    INDEX is builtin:english unless you name another. Only you can open the address that this
    prints, and only from this computer.

    \b
    Examples:
      themafit serve
      themafit serve my-index --port 9000 --no-browser
    """
    opened = open_index(index, corpora=corpus, roles=define_role)
    with opened.serve(port=port, browser=not no_browser) as server, suppress(KeyboardInterrupt):
        logging.getLogger("themafit").setLevel(logging.ERROR)  # the pages show the notes
        click.echo("The explorer is at this address. Press Ctrl-C to stop it.", err=True)
        click.echo(server.url)
        server.wait()
