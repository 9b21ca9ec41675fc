"""Saving a report's files without harming any file that an earlier report did not write."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ...schema.errors import OptionError
from ...schema.result_files import move_into_place, scratch_folder

RECORD = "provenance.json"
_FILES_KEY = "report_files"


@contextmanager
def staged_report(folder: Path, provenance: Mapping[str, object]) -> Iterator[Path]:
    """Give an empty folder to write in, then move its files into `folder`.

    The record lists each file with its hash. A later report replaces or removes only the files
    that still match it, so one that the user has added or edited is never lost.
    """
    if folder.exists() and not folder.is_dir():
        raise OptionError(f"{folder} is a file, and a report is a folder. Choose another name.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as staging:
            yield staging
            _write_record(staging, provenance)
            _publish(staging, folder)
    except OSError as error:
        raise OptionError(
            f"cannot write the report in {folder}: {error.strerror or error}. "
            "Choose another folder."
        ) from error


def _write_record(staging: Path, provenance: Mapping[str, object]) -> None:
    hashes = {path.name: _sha256(path) for path in sorted(staging.iterdir())}
    record = {**provenance, _FILES_KEY: hashes}
    text = json.dumps(record, indent=2, ensure_ascii=False, default=str)
    (staging / RECORD).write_text(text + "\n", encoding="utf-8")


def _publish(staging: Path, folder: Path) -> None:
    earlier = _earlier_files(folder)
    names = sorted(path.name for path in staging.iterdir())
    for name in names:
        target = folder / name
        if name not in earlier and target.exists() and not _same(target, staging / name):
            raise OptionError(
                f"{target} is not as an earlier report left it, so nothing was overwritten. "
                "Move it, or choose another folder."
            )
    # The record goes last: until then it describes the files that have not yet been replaced.
    names.sort(key=lambda name: name == RECORD)
    move_into_place([staging / name for name in names], [folder / name for name in names])
    for name in earlier.difference(names):
        (folder / name).unlink(missing_ok=True)


def _earlier_files(folder: Path) -> set[str]:
    try:
        hashes = dict(json.loads((folder / RECORD).read_bytes())[_FILES_KEY])
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    listed = (path for path in folder.iterdir() if path.name in hashes and path.is_file())
    return {RECORD} | {path.name for path in listed if _sha256(path) == hashes[path.name]}


def _same(first: Path, second: Path) -> bool:
    return first.is_file() and _sha256(first) == _sha256(second)


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
