"""What a counted batch leaves in the staging folder besides its counts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import xxhash

from ...schema.files import checksum, replacing
from ..arrays import Array
from ..extract.occurrences import LinkOccurrences, Occurrences
from ..read.rows import BYTE_ORDER_MARK
from ..read.sentences import Sentences
from ..store.parquet import Parts, describe
from .documents import Mark
from .hashes import HASH, sentence_hashes
from .parts import part_file, write_part
from .repeats import SHORTEST_RUN


@dataclass
class BatchText:
    """The sentences of a batch, and what was found in them. Lines count through the batch."""

    sentences: Sentences
    words: pa.Array  # the distinct words, sorted
    found: Occurrences
    links: LinkOccurrences  # all that `triples` counts
    piece_lines: Array  # the line at which each piece starts, and the end of the last
    marks: list[tuple[int, str]]  # the lines that may be about documents


@dataclass
class StagedText:
    """The files of a batch: `hashes`, and if its text is kept, `marks` and a part's tables."""

    stem: Path
    files: Parts
    sizes: list[tuple[int, int]]  # the sentences and tokens of each piece
    essences: list[str]  # of each piece that may be a whole, very short file; else empty
    sources: list[int] = field(default_factory=list)  # whose each piece is
    order: tuple[int, ...] = ()  # sorting by this keeps each file's batches together, in order

    def is_intact(self) -> bool:
        """Return whether the files are still as they were written."""
        paths = {part_file(self.stem, name): digest for name, (_, digest) in self.files.items()}
        return all(path.is_file() and checksum(path) == digest for path, digest in paths.items())

    def hashes(self) -> Array:
        """Return the hash of each sentence."""
        return np.fromfile(part_file(self.stem, "hashes"), HASH)


def _essence(text: bytes) -> str:
    """Hash a text without its byte order marks, and whatever its line ends."""
    return xxhash.xxh3_64_hexdigest(b" ".join(text.replace(BYTE_ORDER_MARK, b"").split()))


def _save(path: Path, content: bytes) -> tuple[int, str]:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
    return describe(path)


def _marks(text: BatchText, bounds: Array, first_sentence: Array) -> bytes:
    """Return as JSON each mark's piece, the sentences and tokens before it there, and its text."""
    lines = np.array([line for line, _ in text.marks], np.int64)
    piece = np.searchsorted(text.piece_lines, lines, "right") - 1
    following, first = np.searchsorted(text.sentences.lines, lines), first_sentence[piece]
    places = np.column_stack([piece, following - first, bounds[following] - bounds[first]])
    marks = zip(places.tolist(), text.marks, strict=True)
    return json.dumps([[*place, line] for place, (_, line) in marks]).encode()


def stage_text(
    stem: Path, text: BatchText, pieces: Sequence[tuple[int, bytes]], *, keep_text: bool
) -> StagedText:
    """Write a batch's files. `pieces` are each piece's first line in its file, and its bytes."""
    sentences = text.sentences
    first_sentence = np.searchsorted(sentences.lines, text.piece_lines)
    bounds = np.append(sentences.starts, len(sentences.head))
    counts = np.diff(first_sentence)
    sizes = list(zip(counts.tolist(), np.diff(bounds[first_sentence]).tolist(), strict=True))
    essences = [
        _essence(content) if line == 1 and count < SHORTEST_RUN else ""
        for (line, content), (count, _) in zip(pieces, sizes, strict=True)
    ]
    hashes = sentence_hashes(sentences).tobytes()
    files = {"hashes": _save(part_file(stem, "hashes"), hashes)}
    if keep_text:
        files["marks"] = _save(part_file(stem, "marks"), _marks(text, bounds, first_sentence))
    if keep_text and len(sentences.starts):
        shifts = np.array([line for line, _ in pieces]) - text.piece_lines[:-1]
        lines = sentences.lines + np.repeat(shifts, counts)
        files |= write_part(stem, sentences, text.words, lines, text.found, text.links)
    return StagedText(stem, files, sizes, essences)


def marks_by_source(batches: Sequence[StagedText]) -> Iterator[tuple[int, Mark]]:
    """Yield every mark with its source's number. A blank mark opens each source."""
    before: dict[int, tuple[int, int]] = {}
    for batch in batches:
        marks: dict[int, list[tuple[int, int, str]]] = {}
        for piece, *mark in json.loads(part_file(batch.stem, "marks").read_bytes()):
            marks.setdefault(piece, []).append(tuple(mark))
        for piece, (source, size) in enumerate(zip(batch.sources, batch.sizes, strict=True)):
            if source not in before:
                yield source, Mark(0, 0, "")
            sentences, tokens = before.get(source, (0, 0))
            for own_sentences, own_tokens, line in marks.get(piece, ()):
                yield source, Mark(sentences + own_sentences, tokens + own_tokens, line)
            before[source] = sentences + size[0], tokens + size[1]
