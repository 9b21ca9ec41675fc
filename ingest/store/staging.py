"""The staging folder: unfinished work that readers do not see, and that a rerun resumes."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

from ...schema.errors import ThemafitError
from ...schema.files import replacing
from ...schema.manifest import STAGING
from ...schema.snapshot import UNFINISHED, unfinished_ingests
from ..read.files import STANDARD_INPUT, is_pipe

# If bad input stops a command before this many batches, its work is deleted, not kept to resume.
BATCHES_WORTH_KEEPING = 5


def name_for(*parts: object) -> str:
    """Return a hash of the values, usable as a file name."""
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


def _folder(index: Path, corpus: str) -> Path:
    return index.absolute() / STAGING / name_for(corpus)


def _delete(folder: Path) -> None:
    (folder / UNFINISHED).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # other corpora have work waiting
        folder.parent.rmdir()


def _batches_done(folder: Path) -> int:
    """The files of one batch, counted or parsed, have one name before the first dot."""
    return len(
        {path.name.partition(".")[0] for path in folder.iterdir() if path.name != UNFINISHED}
    )


def discard(index: Path, corpus: str) -> None:
    """Delete the unfinished work on a corpus."""
    _delete(_folder(index, corpus))


def _mark(index: Path, corpus: str, commands: list[list[str]]) -> None:
    """Record the unfinished commands of a corpus. With none, its folder is deleted."""
    if not commands:
        discard(index, corpus)
        return
    _folder(index, corpus).mkdir(parents=True, exist_ok=True)
    with replacing(_folder(index, corpus) / UNFINISHED) as temporary:
        temporary.write_text(json.dumps({"corpus": corpus, "commands": commands}))


@contextmanager
def staging(index: Path, corpus: str, paths: Sequence[Path]) -> Iterator[Path]:
    """Yield a corpus's staging folder. The corpus is marked incomplete until the block succeeds."""
    command = [STANDARD_INPUT if is_pipe(path) else str(path.resolve()) for path in paths]
    before = unfinished_ingests(index).get(corpus, [])
    _mark(index, corpus, before if command in before else [*before, command])
    try:
        yield _folder(index, corpus)
    except ThemafitError:
        if _batches_done(_folder(index, corpus)) < BATCHES_WORTH_KEEPING:
            _mark(index, corpus, before)
        raise
    # An earlier command counts as finished if this one covered all of its paths that still exist.
    given = set(command)

    def is_pending(path: str) -> bool:
        covered = not given.isdisjoint(map(str, (path, *Path(path).parents)))
        return not covered and (path == STANDARD_INPUT or Path(path).exists())

    _mark(index, corpus, [earlier for earlier in before if any(map(is_pending, earlier))])


@contextmanager
def scratch(index: Path) -> Iterator[Path]:
    """Yield an empty folder for work that is not worth resuming, and delete it afterwards."""
    folder = index.absolute() / STAGING / "scratch"
    _delete(folder)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        _delete(folder)
