"""Arrays that are costly to build, kept in the user's cache folder under a name that says all."""

import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import pyarrow as pa
import xxhash

from ..schema.manifest import VERSION

log = logging.getLogger("themafit")

Arrays = dict[str, Any]  # numpy arrays, and Arrow arrays for strings
LIMIT_BYTES = 10 * 10**9
_PREFIX, _CONTENTS = "themafit-", "contents.txt"


def cache_folder() -> Path:
    return Path(os.environ.get("THEMAFIT_CACHE") or platformdirs.user_cache_dir("themafit"))


def _entry(kind: str, key: object) -> Path:
    name = xxhash.xxh3_128_hexdigest(ascii((VERSION, key)).encode())
    return cache_folder() / f"{_PREFIX}{kind}-{name}"


def _read(path: Path) -> Any:
    if path.suffix == ".npy":
        return np.asarray(np.load(path, mmap_mode="r"))
    return pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0).column(0)


def load(kind: str, key: object) -> Arrays | None:
    """`key` must hold everything that the arrays depend on, the index's fingerprint included."""
    entry = _entry(kind, key)
    try:
        arrays = {Path(n).stem: _read(entry / n) for n in (entry / _CONTENTS).read_text().split()}
    except (OSError, ValueError, EOFError):
        return None
    with suppress(OSError):
        os.utime(entry)
    return arrays or None


def _write(folder: Path, name: str, array: Any) -> str:
    path = folder / (f"{name}.npy" if isinstance(array, np.ndarray) else f"{name}.arrow")
    with open(path, "wb") as file:
        if isinstance(array, np.ndarray):
            np.save(file, array, allow_pickle=False)
        else:
            batch = pa.record_batch([array], [name])
            with pa.ipc.new_file(file, batch.schema) as writer:
                writer.write_batch(batch)
        file.flush()
        os.fsync(file.fileno())
    return path.name


def _evict(keep: Path) -> None:
    entries = sorted(keep.parent.glob(_PREFIX + "*"), key=lambda e: e.stat().st_mtime, reverse=True)
    size = 0
    for entry in entries:
        size += sum(file.stat().st_size for file in entry.iterdir())
        if size > LIMIT_BYTES and entry != keep:
            shutil.rmtree(entry, ignore_errors=True)


def _save(entry: Path, arrays: Arrays) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX + "partial-", dir=entry.parent))
    try:
        names = [_write(folder, name, array) for name, array in arrays.items()]
        (folder / _CONTENTS).write_text("\n".join(names))
        shutil.rmtree(entry, ignore_errors=True)
        folder.rename(entry)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # another process is tidying up too
        _evict(entry)


def cached(kind: str, key: object, build: Callable[[], Arrays]) -> Arrays:
    if (arrays := load(kind, key)) is None:
        arrays = build()
        try:
            _save(_entry(kind, key), arrays)
        except OSError as error:
            log.warning("Could not cache in %s (%s). Set THEMAFIT_CACHE.", cache_folder(), error)
    return arrays
