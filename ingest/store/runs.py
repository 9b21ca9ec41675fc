"""Runs: one batch's counts on disk, waiting to be merged. They are also the checkpoints."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...schema.files import checksum, replacing
from ..arrays import Array
from ..counts import Counts

_RECEIPT = ".run.json"


@dataclass(frozen=True)
class Columns:
    """Columns of one length, end to end in a file, to be read a slice at a time."""

    path: Path
    offset: int
    dtypes: Sequence[str]
    rows: int

    def read(self, start: int, stop: int, width: int | None = None) -> list[Array]:
        """Return the rows from `start` to `stop` of the first `width` columns, or of all."""
        columns, offset = [np.empty(stop - start, t) for t in self.dtypes[:width]], self.offset
        with open(self.path, "rb", buffering=0) as file:
            for column in columns:
                file.seek(offset + start * column.itemsize)
                if file.readinto(column.data) != column.nbytes:
                    raise OSError(f"{self.path} was cut short")
                offset += self.rows * column.itemsize
        return columns


@dataclass(frozen=True)
class Run:
    """A file of sorted counts. `notes` are any JSON that its writer wants back on resuming."""

    path: Path
    tables: dict[str, Columns]
    names: dict[str, tuple[int, int]]  # where each domain's names lie in the file
    notes: Any

    @property
    def rows(self) -> int:
        """The number of rows in all tables."""
        return sum(table.rows for table in self.tables.values())

    def read_names(self, domain: str) -> pa.Array:
        """Return the words, relations or forms that the numbers in this run stand for."""
        offset, size = self.names[domain]
        with open(self.path, "rb") as file:
            file.seek(offset)
            return pa.ipc.read_record_batch(pa.py_buffer(file.read(size)), _NAMES).column(0)


_NAMES = pa.schema([("name", pa.string())])


def _smallest_type(column: Array) -> np.dtype[Any]:
    if column.dtype.kind == "f":
        return np.dtype(np.float64)
    largest = int(column.max(initial=0))
    return np.min_scalar_type(largest) if largest < 2**32 else np.dtype(np.int64)


def _run(path: Path, receipt: dict[str, Any]) -> Run:
    tables = {name: Columns(path, *entry) for name, entry in receipt["tables"].items()}
    return Run(path, tables, receipt["names"], receipt["notes"])


def write_run(path: Path, counts: Counts, notes: Any = None) -> Run:
    """Save counts without waiting for the disk: `find_run` detects damage from a power cut."""
    receipt: dict[str, Any] = {"tables": {}, "names": {}, "notes": notes}
    with replacing(path) as temporary, open(temporary, "wb") as file:
        for name, columns in counts.tables.items():
            dtypes = [_smallest_type(column).str for column in columns]
            receipt["tables"][name] = (file.tell(), dtypes, len(columns[0]))
            for column, dtype in zip(columns, dtypes, strict=True):
                file.write(np.ascontiguousarray(column, dtype).data)
        for domain, names in counts.names.items():
            serialised = pa.record_batch([names], schema=_NAMES).serialize()
            receipt["names"][domain] = (file.tell(), serialised.size)
            file.write(serialised)
    receipt["checksum"] = checksum(path)
    with replacing(path.with_name(path.name + _RECEIPT)) as temporary:
        temporary.write_text(json.dumps(receipt))
    return _run(path, receipt)


def find_run(path: Path) -> Run | None:
    """Return the run that an earlier attempt left here, if it is intact."""
    try:
        receipt = json.loads(path.with_name(path.name + _RECEIPT).read_bytes())
        return _run(path, receipt) if receipt["checksum"] == checksum(path) else None
    except (OSError, ValueError):
        return None
