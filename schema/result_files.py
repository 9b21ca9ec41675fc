"""Writing files into the user's folders: whole or not at all, and with no litter left behind."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import portalocker

from .errors import OptionError
from .files import retrying
from .manifest import check_result_file

_SCRATCH_NAME = re.compile(r"\.themafit-[0-9a-f]{12}\.tmp")
_OWNER_FILE = "in-use"
_OWNER_TEXT = b"themafit keeps unfinished files here, and deletes this folder when it is done.\n"
_LOCK_FLAGS = portalocker.LOCK_EX | portalocker.LOCK_NB


def _is_abandoned(folder: Path) -> bool:
    """Whether this is a scratch folder whose process has died, which released its lock."""
    if not _SCRATCH_NAME.fullmatch(folder.name) or folder.is_symlink():
        return False
    try:
        with open(folder / _OWNER_FILE, "rb+") as owner:
            portalocker.lock(owner, _LOCK_FLAGS)
            return owner.read() == _OWNER_TEXT
    except (OSError, portalocker.LockException):
        return False


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty, hidden folder inside `parent`, and delete it afterwards.

    If the process is killed, the next scratch folder that is made in `parent` deletes this one.
    """
    for old in filter(_is_abandoned, parent.glob(".themafit-*.tmp")):
        shutil.rmtree(old, ignore_errors=True)
    folder = parent / f".themafit-{os.urandom(6).hex()}.tmp"
    folder.mkdir()
    try:
        with open(folder / _OWNER_FILE, "wb", buffering=0) as owner:
            with suppress(portalocker.LockException):  # then nobody may take it for abandoned
                portalocker.lock(owner, _LOCK_FLAGS)
                owner.write(_OWNER_TEXT)
            (folder / "files").mkdir()
            yield folder / "files"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _explaining_refusal(target: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise OptionError(
            f"cannot write {target}: it is write-protected, or open in another program such as "
            "Excel. Close it, or choose another name."
        ) from error


def _check_writable(target: Path) -> None:
    if target.is_file():
        with _explaining_refusal(target):
            retrying(lambda: open(target, "rb+").close())


def move_into_place(finished: Sequence[Path], targets: Sequence[Path]) -> None:
    """Replace each target, keeping its permissions. If one is in use, none is replaced."""
    for target in targets:
        _check_writable(target)
    for file, target in zip(finished, targets, strict=True):
        with suppress(OSError):  # there is no old file, or the file system has no permissions
            shutil.copymode(target, file)
        with _explaining_refusal(target):
            retrying(os.replace, file, target)


@contextmanager
def writing_results(*targets: Path) -> Iterator[list[Path]]:
    """Yield a temporary path for each target, which it replaces if the block succeeds.

    The targets are in one folder.
    """
    for target in targets:
        check_result_file(target)
        _check_writable(target)  # before the work, not after it
    with ExitStack() as stack:
        with _explaining_refusal(targets[0]):
            folder = stack.enter_context(scratch_folder(targets[0].parent))
        temporaries = [folder / f"{number}.partial" for number in range(len(targets))]
        yield temporaries
        move_into_place(temporaries, targets)
