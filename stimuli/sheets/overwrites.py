"""Keeping a command from writing over a file that it reads."""

import glob
import os
import re
import stat
import sys
from collections.abc import Hashable, Iterable, Iterator

from ...schema.errors import OptionError
from .. import published

# Comments are matched only to be passed over, with any quotes that they hold.
_SQL_NAME = re.compile(
    r"""--[^\n]*|/\*.*?\*/|'((?:[^']|'')*)'|"([^"]*)"|\b(?:from|join)\s+(\w+\.[\w.]+)""",
    re.IGNORECASE | re.DOTALL,
)
_FILE_PATTERN = re.compile(r".*[*?\[].*\.\w+")


def check_outputs(outputs: Iterable[object], inputs: Iterable[object]) -> None:
    """Refuse an output that is an input or another output, under any name or link.

    An input may be a path, "-" or a published set's name. Anything else is no file, and is skipped.
    """
    taken = dict.fromkeys(_input_files(inputs), "an input")
    for output in outputs:
        if isinstance(output, str | os.PathLike) and str(output) != "-":
            if (file := _identity(output)) and file in taken:
                raise OptionError(
                    f"{output} is also {taken[file]} of this command, so nothing was overwritten. "
                    "Choose another name for the output."
                )
            taken[file] = "another output"


def named_in_query(query: str, parameters: Iterable[str]) -> Iterator[str]:
    """Yield the files that a query may read by itself, as in `FROM 'items.csv'`."""
    quoted = ("".join(groups).replace("''", "'") for groups in _SQL_NAME.findall(query))
    for name in (*quoted, *parameters):
        if os.path.isfile(path := os.path.expanduser(name)):
            yield path
        elif _FILE_PATTERN.fullmatch(name):
            yield from glob.iglob(path, recursive=True)


def _input_files(inputs: Iterable[object]) -> Iterator[Hashable]:
    for source in inputs:
        if isinstance(source, str) and source in published.NAMES:
            yield from (_identity(published.data_folder() / f) for f in published.FILES[source])
        elif isinstance(source, str | os.PathLike):
            yield _standard_input() if os.fspath(source) == "-" else _identity(source)


def _identity(path: str | os.PathLike[str]) -> Hashable:
    """Return a value that all names of one file share, or None for a device or a pipe."""
    real = os.path.realpath(expanded := os.path.expanduser(path))
    for name in (expanded, real):
        if os.path.exists(name):
            return _regular(os.stat(name))
    return real.casefold() if sys.platform in ("win32", "darwin") else real  # they ignore case


def _standard_input() -> Hashable:
    try:
        return _regular(os.fstat(sys.stdin.fileno()))
    except (OSError, ValueError):
        return None


def _regular(status: os.stat_result) -> Hashable:
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
