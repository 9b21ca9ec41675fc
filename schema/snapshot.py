"""Reading an index: one committed state, whose files stay while it is open."""

import json
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO

import portalocker

from .errors import StoreError
from .files import checksum
from .manifest import GENERATIONS, SEGMENTS, STAGING, Manifest, Segment, read_manifest

UNFINISHED = "unfinished.json"


def generation_file(index: Path, generation: int) -> Path:
    """Return the copy of the manifest that readers of this generation lock."""
    return index / GENERATIONS / f"{generation:08}.json"


def check_intact(path: Path, segment: Segment) -> Path:
    """Return the path of a segment's file, after checking it against its checksum."""
    if not path.is_file() or checksum(path) != segment.parts[path.name][1]:
        raise StoreError(f"{path} is damaged or missing. Run `themafit verify` on its index.")
    return path


class Snapshot:
    """Holds a shared lock on its generation. Writers delete only unlocked generations."""

    def __init__(self, index: Path) -> None:
        self.path = index.absolute()
        while True:
            self.manifest: Manifest = read_manifest(index)
            lock = self._lock()
            # A writer may have moved on, and cleared up, before the lock was taken.
            if read_manifest(index).generation == self.manifest.generation:
                break
            if lock:
                lock.close()
        self.close = weakref.finalize(self, lock.close if lock else lambda: None)

    def _lock(self) -> IO[bytes] | None:
        try:
            lock = open(generation_file(self.path, self.manifest.generation), "rb")  # noqa: SIM115
        except (FileNotFoundError, PermissionError):  # on Windows, it is being deleted
            return None
        # Where the file system has no locks, no writer can start either.
        with suppress(portalocker.LockException, OSError):
            portalocker.lock(lock, portalocker.LOCK_SH)
        return lock

    def damage(self, *, thorough: bool) -> list[tuple[Path, str, str]]:
        """Return each faulty file, its corpus and its fault. `thorough` reads every byte."""
        faults = []
        for segment in (*self.manifest.segments, *(self.manifest.texts if thorough else ())):
            folder = self.path / SEGMENTS / segment.name
            for part, (size, expected) in segment.parts.items():
                path = folder / part
                if not path.is_file():
                    faults.append((path, segment.corpus, "missing"))
                elif path.stat().st_size != size or (thorough and checksum(path) != expected):
                    faults.append((path, segment.corpus, "damaged"))
        return faults


def unfinished_ingests(index: Path) -> dict[str, list[list[str]]]:
    """Return, for each incomplete corpus, the paths given to its unfinished commands."""
    found = {}
    for marker in (index / STAGING).glob(f"*/{UNFINISHED}"):
        with suppress(OSError, ValueError):  # the writer has just finished
            entry = json.loads(marker.read_bytes())
            found[entry["corpus"]] = entry["commands"]
    return found
