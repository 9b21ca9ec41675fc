"""Writing a file so that it is either whole or absent, and checksumming one."""

import errno
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")
TEMPORARY_SUFFIX = ".partial"
_TEMPORARY_NAME = re.compile(r"\.[0-9a-f]{12}\.partial")
RETRY_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds


def retrying(action: Callable[..., Result], *arguments: Any) -> Result:
    """Call `action`, and try again for about two seconds if it is refused access.

    Windows cannot replace a file while a reader or a virus scanner has it open, nor open one
    while it is being replaced.
    """
    for pause in RETRY_PAUSES:
        try:
            return action(*arguments)
        except PermissionError:
            time.sleep(pause)
    return action(*arguments)


def is_temporary(path: Path) -> bool:
    """Whether the file has the kind of name that `replacing` gives."""
    return bool(_TEMPORARY_NAME.fullmatch(path.name))


def sync_file(path: Path) -> None:
    """Wait until a file's content is on the disk."""
    with open(path, "rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """Yield a temporary path that takes `path`'s place if the block succeeds.

    `durable` also waits for the disk, so that the file survives a power cut.
    """
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        yield temporary
        if durable:
            sync_file(temporary)
        retrying(os.replace, temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder durable. Windows has no such call and needs none."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # as on some network drives
                raise
        finally:
            os.close(descriptor)


def checksum(path: Path) -> str:
    """Return the hash of a file's content, in hexadecimal."""
    import xxhash

    hasher = xxhash.xxh3_128()
    with open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            hasher.update(chunk)
    return hasher.hexdigest()
