"""Arrays that are costly to build, kept in the cache folder and keyed by a hash of their inputs.

The folder may hold the user's own files, and other users may share it. So the only files ever
deleted are those that an entry lists in its `contents.txt`, in a folder named with such a hash.
"""

import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import pyarrow as pa
import xxhash

from ..schema.files import retrying
from ..schema.manifest import VERSION
from ..schema.result_files import scratch_folder

log = logging.getLogger("themafit")

Arrays = dict[str, Any]  # numpy arrays, and Arrow arrays for strings
LIMIT_BYTES = 10 * 10**9
_CONTENTS = "contents.txt"
_ENTRY_NAME = re.compile(r"themafit-.+-[0-9a-f]{32}")
_ARRAY_NAME = re.compile(r"[^/\\]+\.(npy|arrow)")


def cache_folder() -> Path:
    """Return the folder that THEMAFIT_CACHE names, or the system's cache folder for this user."""
    folder = os.environ.get("THEMAFIT_CACHE") or platformdirs.user_cache_dir("themafit")
    return Path(folder).expanduser()


def _entries(kind: str, key: object) -> list[Path]:
    """Return the entry that all users share, then this user's own, for when that is unusable."""
    keys = (VERSION, key), (VERSION, key, os.getuid() if hasattr(os, "getuid") else Path.home())
    hashes = (xxhash.xxh3_128_hexdigest(ascii(one).encode()) for one in keys)
    return [cache_folder() / f"themafit-{kind}-{digest}" for digest in hashes]


def _listed_files(entry: Path) -> list[Path]:
    """Return the array files that an entry lists; none if themafit did not make the folder."""
    if not _ENTRY_NAME.fullmatch(entry.name) or entry.is_symlink():
        return []
    try:
        names = (entry / _CONTENTS).read_text(encoding="utf-8").splitlines()
    except (OSError, ValueError):
        return []
    return [entry / name for name in names] if all(map(_ARRAY_NAME.fullmatch, names)) else []


def read_array(path: Path) -> Any:
    """Map a stored array into memory."""
    if path.suffix == ".npy":
        return np.asarray(np.load(path, mmap_mode="r"))
    return pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0).column(0)


def _load_entry(entry: Path) -> Arrays | None:
    try:
        arrays = {file.stem: read_array(file) for file in _listed_files(entry)}
    except (OSError, ValueError, EOFError):
        return None
    with suppress(OSError):
        os.utime(entry)  # eviction goes by the time of last use
    return arrays or None


def load(kind: str, key: object) -> Arrays | None:
    """Return the cached arrays, or None. `key` must hold everything that they depend on."""
    return next(filter(None, map(_load_entry, _entries(kind, key))), None)


def write_array(path: Path, array: Any) -> None:
    """Store a numpy array as .npy, or an Arrow array as .arrow."""
    with open(path, "wb") as file:
        if isinstance(array, np.ndarray):
            np.save(file, array, allow_pickle=False)
        else:
            batch = pa.record_batch([array], [path.stem])
            with pa.ipc.new_file(file, batch.schema) as writer:
                writer.write_batch(batch)
        file.flush()
        os.fsync(file.fileno())


def _delete(entry: Path) -> None:
    """Delete an entry's own files, and its folder if nothing else is in it."""
    if files := _listed_files(entry):
        with suppress(OSError):  # another user's, or on Windows still in use
            for file in (*files, entry / _CONTENTS):
                file.unlink(missing_ok=True)
            entry.rmdir()


def _evict(keep: Path) -> None:
    """Delete the entries used longest ago, until the rest are within the limit."""
    found = []
    for entry in keep.parent.glob("themafit-*"):
        with suppress(OSError):  # another process has just deleted it
            size = sum(file.stat().st_size for file in _listed_files(entry) if file.exists())
            found.append((entry.stat().st_mtime, size, entry))
    total = 0
    for _, size, entry in sorted(found, reverse=True):
        if (total := total + size) > LIMIT_BYTES and entry != keep:
            _delete(entry)


def _publish(partial: Path, entries: list[Path]) -> Path:
    """Rename a finished folder to the first entry that is free, and return that entry."""
    for entry in entries:
        if _load_entry(entry):  # another process was quicker
            return entry
        _delete(entry)
        if not os.path.lexists(entry):
            with suppress(OSError):
                return retrying(partial.rename, entry)
    raise FileExistsError(f"{entries[-1].name} is in the way")


def _save(entries: list[Path], arrays: Arrays) -> None:
    cache_folder().mkdir(parents=True, exist_ok=True)
    files = {
        name + (".npy" if isinstance(array, np.ndarray) else ".arrow"): array
        for name, array in arrays.items()
    }
    with scratch_folder(cache_folder()) as partial:
        (partial / _CONTENTS).write_text("\n".join(files), encoding="utf-8")
        for name, array in files.items():
            write_array(partial / name, array)
        entry = _publish(partial, entries)
    _evict(entry)


def _store(kind: str, key: object, arrays: Arrays) -> None:
    try:
        _save(_entries(kind, key), arrays)
    except OSError as error:
        log.warning("Could not cache in %s (%s). Set THEMAFIT_CACHE.", cache_folder(), error)


def cached(kind: str, key: object, build: Callable[[], Arrays]) -> Arrays:
    """Return the arrays from the cache, or build them and store them there."""
    if (arrays := load(kind, key)) is None:
        arrays = build()
        _store(kind, key, arrays)
    return arrays


def replace(kind: str, key: object, arrays: Arrays) -> None:
    """Store arrays in place of those that the cache holds, for results that accumulate."""
    for entry in _entries(kind, key):
        _delete(entry)
    _store(kind, key, arrays)
