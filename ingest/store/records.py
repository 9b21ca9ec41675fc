"""The record that an index keeps of each file that went into it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...schema.catalog import stored_columns
from ...schema.manifest import Segment
from ...schema.migrations import upgrade_source
from ...schema.snapshot import check_intact
from ..arrays import Array
from ..text.hashes import read_hashes_in_chunks
from .staging import name_for

# The format of a file that was counted elsewhere, and came in as part of an imported export.
INHERITED = "inherited"
IMPORTED = "imported"  # the scheme of a file of counts
_ARROW_TYPES = {"VARCHAR": pa.string(), "BIGINT": pa.int64(), "BOOLEAN": pa.bool_()}


@dataclass
class Record:
    """One row of `stored_sources`. schema/tables.sql explains the fields."""

    path: str
    size: int
    modified: int
    head: str
    digest: str
    format: str = ""
    scheme: str = ""
    language: str = ""
    labels_agents: bool = False
    columns: str = ""
    encoding: str = ""
    parser: str = ""
    parses_head: str = ""
    parses_digest: str = ""
    import_options: str = ""
    export_digest: str = ""
    imported_with: str = ""
    essence: str = ""
    format1_content: str = ""
    sentences: int = 0
    tokens: int = 0
    left_out: int = 0
    has_hashes: bool = False
    has_text: bool = False

    @property
    def inherited(self) -> bool:
        """Whether this is a file behind an imported export, which the index never read."""
        return self.format == INHERITED

    @property
    def imported(self) -> bool:
        """Whether the counts were made elsewhere."""
        return self.inherited or self.scheme == IMPORTED

    @property
    def is_whole_file(self) -> bool:
        """Whether all of the file at `path` was read: it is no pipe, and no subset's extract."""
        return bool(self.path and self.size)

    @property
    def place(self) -> str:
        """Where the file was, for messages."""
        if self.inherited:
            return f"within the export {self.path}".strip()
        return self.path or "from a pipe"

    @property
    def content(self) -> int:
        """A hash of the content and of how it was read. An index's fingerprint sums these."""
        text = (self.scheme, self.language, self.columns, self.parser, self.parses_digest)
        counts = (self.import_options, self.export_digest, self.imported_with)
        return int(self.format1_content or name_for(self.digest, self.format, text, counts), 16)


def as_table(records: Sequence[Record]) -> pa.Table:
    """Return the records in the shape of `stored_sources`."""
    columns = stored_columns("stored_sources", weights=False).items()
    schema = pa.schema([(name, _ARROW_TYPES[type]) for name, type in columns])
    return pa.Table.from_pylist([vars(record) for record in records], schema)


def read_records(index: Path, segments: Iterable[Segment]) -> list[Record]:
    """Return the records of the files that these segments list."""
    return [
        Record(**upgrade_source(row, segment.format))
        for segment in segments
        for path in segment.paths(index, "sources")
        for row in pq.ParquetFile(check_intact(path, segment)).read().to_pylist()
    ]


def stored_hashes(
    index: Path, segments: Iterable[Segment], without: Collection[str] = ()
) -> Iterator[Array]:
    """Yield the sentence hashes of the segments' files in order, but for the digests `without`."""
    for segment in segments:
        for path in segment.paths(index, "sentence_hashes"):
            check_intact(path, segment)
            start = 0
            for record in read_records(index, [segment]):
                size = record.sentences * record.has_hashes
                if record.digest not in without:
                    yield from read_hashes_in_chunks(path, start, size)
                start += size
