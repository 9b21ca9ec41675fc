"""A segment of text: its parts, and the table of its documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

import pyarrow as pa

from ...schema.files import sync_file
from ...schema.manifest import SEGMENTS, Segment
from ..store.commits import Store
from ..store.parquet import Parts, save_text_table
from ..store.records import Record
from .documents import find_documents
from .parts import part_file
from .staged import StagedText, marks_by_source

PART_TABLES = ("sentences", "occurrences", "events")
DOCUMENTS_FILE = "documents.parquet"
DOCUMENTS_PER_GROUP = 20_000
_DOCUMENTS = pa.schema(
    [
        *((name, pa.int64()) for name in ("sentences", "tokens")),
        *((name, pa.string()) for name in ("name", "path", "digest")),
        ("metadata", pa.map_(pa.string(), pa.string())),
    ]
)


@dataclass(frozen=True)
class Part:
    """The files of some consecutive sentences, in the staging folder or in a segment."""

    sentences: int
    paths: dict[str, Path]  # these two are by table
    files: Parts

    @staticmethod
    def staged(stem: Path, files: Parts, sentences: int) -> "Part":
        """Return the part that `write_part` wrote at `stem`."""
        return Part(sentences, {table: part_file(stem, table) for table in PART_TABLES}, files)

    def sync(self) -> None:
        """Wait until a new part is on the disk. The workers leave this to the main thread."""
        for path in self.paths.values():
            sync_file(path)


def _file_name(table: str, number: int) -> str:
    return f"{table}.{number:04}.parquet"


def parts_of(index: Path, segment: Segment) -> list[Part]:
    """Return the parts of a segment of text, in order."""
    folder, parts = index.absolute() / SEGMENTS / segment.name, []
    for number, sentences in enumerate(segment.part_sentences):
        names = {table: _file_name(table, number) for table in PART_TABLES}
        paths = {table: folder / name for table, name in names.items()}
        parts.append(Part(sentences, paths, {t: segment.parts[name] for t, name in names.items()}))
    return parts


def _numbered(documents: Iterable[pa.Table], totals: list[int]) -> Iterator[pa.Table]:
    """Give each document the number of its first sentence. Adds up `totals` on the way."""
    for table in documents:
        sentences = table["sentences"].to_numpy()
        first = totals[0] + sentences.cumsum() - sentences
        totals[0] += int(sentences.sum())
        totals[1] += int(table["tokens"].to_numpy().sum())
        yield table.select(_DOCUMENTS.names).cast(_DOCUMENTS).add_column(0, "sentence", [first])


def publish_text(
    store: Store, folder: Path, corpus: str, parts: Sequence[Part], documents: Iterable[pa.Table]
) -> list[Segment]:
    """Return a new segment of these parts, ready to commit; none if there are no parts."""
    if not parts:
        return []
    totals = [0, 0]
    files = {DOCUMENTS_FILE: save_text_table(folder / DOCUMENTS_FILE, _numbered(documents, totals))}
    paths = {DOCUMENTS_FILE: folder / DOCUMENTS_FILE}
    sync_file(paths[DOCUMENTS_FILE])
    for number, part in enumerate(parts):
        for table in PART_TABLES:
            name = _file_name(table, number)
            files[name], paths[name] = part.files[table], part.paths[table]
    sizes = tuple(part.sentences for part in parts)
    assert sum(sizes) == totals[0], "the documents must cover the sentences exactly"
    sentences, tokens = totals
    segment = Segment("", corpus, tokens, files, 0, sentences, tokens, part_sentences=sizes)
    return [store.adopt_copies(paths, segment)]


def staged_parts(batches: Sequence[StagedText]) -> list[Part]:
    """Return the parts of the batches whose text is kept."""
    return [
        Part.staged(batch.stem, batch.files, sum(sentences for sentences, _ in batch.sizes))
        for batch in batches
        if "sentences" in batch.files
    ]


def staged_documents(
    batches: Sequence[StagedText], records: Mapping[int, Record]
) -> Iterator[pa.Table]:
    """Yield the documents of the batches. `records` are by source number."""
    rows = (
        vars(document) | {"path": record.path, "digest": record.digest}
        for source, marks in groupby(marks_by_source(batches), lambda entry: entry[0])
        for record in [records[source]]
        for document in find_documents(
            record.path, (mark for _, mark in marks), record.sentences, record.tokens
        )
    )
    while some := list(islice(rows, DOCUMENTS_PER_GROUP)):
        yield pa.Table.from_pylist(some, _DOCUMENTS)
