"""The `themafit` command: finds the subcommand, and turns expected failures into messages."""

import errno
import gc
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

from ...schema.errors import ThemafitError
from ...schema.manifest import VERSION
from ...schema.words import printable

# In the order of the work. A module is imported only when one of its commands is wanted.
COMMANDS = {
    "demo": "demo",
    "ingest": "building",
    "import": "building",
    "merge": "maintaining",
    "remove": "maintaining",
    "roles": "maintaining",
    "info": "inspecting",
    "verify": "inspecting",
    "sql": "sql",
    "sketch": "exploring",
    "similar": "exploring",
    "export": "export",
    "fillers": "scoring",
    "clusters": "scoring",
    "score": "scoring",
    "expect": "scoring",
    "eval": "scoring",
    "reproduce": "scoring",
    "design": "design",
    "analyse": "analyse",
}


def _for_terminal(message: str) -> str:
    return "\n".join(map(printable, message.split("\n")))


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(_for_terminal(record.getMessage()), err=True)


def _describe(error: OSError) -> str:
    message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{message}. Nothing was lost: make room on the disk and run the same command again."
    return message


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        module = import_module(f".{COMMANDS[name]}", __package__)
        found = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in found if command.name == name)

    def invoke(self, ctx: click.Context) -> Any:
        log, notes = logging.getLogger("themafit"), _Notes()
        log.setLevel(logging.INFO)
        log.addHandler(notes)
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except BrokenPipeError:  # `| head` has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except ThemafitError as error:
            raise click.ClickException(_for_terminal(str(error))) from error
        except OSError as error:
            raise click.ClickException(_for_terminal(_describe(error))) from error
        except MemoryError as error:
            raise click.ClickException("out of memory. For `ingest`, lower --memory.") from error
        except KeyboardInterrupt:
            click.echo("\nInterrupted. The index is at its last commit.", err=True)
            ctx.exit(130)
        finally:
            log.removeHandler(notes)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="themafit")
def cli() -> None:
    """How well does a noun fit a role of a verb? Count a parsed corpus, and ask.

    \b
    Example:
      themafit ingest my-index corpus/
      themafit fillers my-index cut --role patient
      themafit score my-index stimuli.csv
    """


class _Without:
    """Arrow imports pandas and numpy if it can. That takes most of a quick command's time."""

    def __init__(self, module: str) -> None:
        self.module = module

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == self.module:
            raise ModuleNotFoundError(f"{name} is not used by this command", name=name)


def _keep_freed_memory() -> None:
    """Glibc hands large arrays back to the system, and each new one then costs page faults."""
    import ctypes

    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, mmap_threshold, arena_max = -1, -3, -8
        for option, value in ((trim_threshold, 1 << 28), (mmap_threshold, 1 << 25), (arena_max, 1)):
            tune(option, value)


def main() -> None:
    command = "".join(sys.argv[1:2])
    flags = {argument.partition("=")[0] for argument in sys.argv}
    if command == "ingest":
        _keep_freed_memory()
    if command not in ("analyse", "design") and not flags & {"--parse", "--scheduler"}:
        sys.meta_path.insert(0, _Without("pandas"))
    if command in ("info", "verify", "sql", "sketch", "fillers"):
        sys.meta_path.insert(0, _Without("numpy"))
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Imports make many objects and no garbage: looking for some takes a tenth of a quick command.
    gc.set_threshold(200_000)
    try:
        cli(prog_name="themafit")
    finally:
        gc.freeze()
