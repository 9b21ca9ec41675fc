"""Cutting files into batches at sentence starts, and counting each batch once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
import xxhash

from ...schema.errors import InputError
from ...schema.manifest import VERSION, Extraction
from ..extract.schemes import SCHEMES
from ..read.files import reading
from ..read.sources import Source
from ..store.runs import Run, find_run, write_run
from ..store.staging import name_for
from .batches import BLOCK_BYTES, Findings, Piece, count_batch

MAX_SENTENCE_BYTES = 8_000_000
SMALLEST_BATCH = 1 << 22


@dataclass
class Batch:
    pieces: list[Piece] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)  # whose each piece is
    identity: list[tuple[str, int, int]] = field(default_factory=list)
    digests: dict[int, str] = field(default_factory=dict)  # of the sources that end here
    size: int = 0
    size_on_disk: int = 0


@dataclass
class Counted:
    run: Run
    findings: list[tuple[int, Findings]]
    digests: dict[int, str]
    size_on_disk: int
    resumed: bool


def _last_sentence_start(text: bytes, first_token: re.Pattern[bytes]) -> int:
    """Where the last row with id 1 begins, or 0. Such a row starts a sentence, come what may."""
    reach = 1024
    while True:
        starts = [
            match.start() + 1 for match in first_token.finditer(text, max(len(text) - reach, 0))
        ]
        if starts or reach >= len(text):
            return starts[-1] if starts else 0
        reach *= 8


def _pieces(source: Source, block_bytes: int) -> Iterator[tuple[Piece, str, int, bool]]:
    """Each piece, the hash of all read so far, the place on disk, and whether it is the last."""
    first_token = re.compile(rb"\n(?:[^\t\n]*\t){%d}1[\t\r\n]" % source.layout.id)
    hasher, line, rest = xxhash.xxh3_128(), 1, b""
    with reading(source.file) as reader:
        while True:
            chunk = reader.read(block_bytes)
            hasher.update(chunk)
            ended = len(chunk) < block_bytes
            if cut := len(chunk) if ended else _last_sentence_start(chunk, first_token):
                text, rest = b"".join([rest, memoryview(chunk)[:cut]]), chunk[cut:]
            else:
                rest += chunk
                cut = len(rest) if ended else _last_sentence_start(rest, first_token)
                text, rest = rest[:cut], rest[cut:]
            if len(rest) > MAX_SENTENCE_BYTES:
                raise InputError(
                    source.file.name,
                    line,
                    f"a line or sentence here is longer than the limit of "
                    f"{MAX_SENTENCE_BYTES // 10**6} MB. Token ids must restart at 1.",
                )
            if ended and not text.endswith(b"\n"):
                text += b"\n"
            if text:
                lines = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
                piece = Piece(source.file.name, line, lines, text)
                position = source.file.size if ended else reader.position()
                yield piece, hasher.hexdigest(), position, ended
                line += lines
            if ended:
                return


@dataclass
class CountingJob:
    """Some files of one format and scheme."""

    sources: dict[int, Source]
    extraction: Extraction
    folder: Path
    batch_bytes: int

    @property
    def expected_items(self) -> int:
        return sum(source.file.size for source in self.sources.values()) // self.batch_bytes + 1

    def read(self) -> Iterator[Batch]:
        batch = Batch()
        for number, source in self.sources.items():
            before = 0
            for piece, digest, position, last in _pieces(
                source, min(BLOCK_BYTES, self.batch_bytes)
            ):
                batch.pieces.append(piece)
                batch.sources.append(number)
                batch.identity.append((digest, piece.first_line, len(piece.text)))
                batch.size += len(piece.text)
                batch.size_on_disk += position - before
                before = position
                if last:
                    batch.digests[number] = digest
                if batch.size >= self.batch_bytes:
                    yield batch
                    batch = Batch()
        if batch.pieces:
            yield batch

    def work(self, batch: Batch) -> Counted:
        """A run is named after its text and settings, so one that is found is never stale."""
        source = self.sources[batch.sources[0]]
        settings = (source.layout, source.scheme, self.extraction, VERSION)
        path = self.folder / name_for(batch.identity, settings)
        run = earlier = find_run(path)
        if run is None:
            scheme = SCHEMES[source.scheme]
            counts, found = count_batch(batch.pieces, source.layout, scheme, self.extraction)
            run = write_run(path, counts, [vars(findings) for findings in found])
        batch.pieces.clear()
        findings = [Findings(**note) for note in run.notes]
        for entry in findings:
            entry.faults = [(line, cause) for line, cause in entry.faults]
        return Counted(
            Run(run.path, run.tables, run.names, None),
            list(zip(batch.sources, findings, strict=True)),
            batch.digests,
            batch.size_on_disk,
            resumed=earlier is not None,
        )


def plan_jobs(
    sources: list[Source], extraction: Extraction, folder: Path, workers: int, batch_bytes: int
) -> list[CountingJob]:
    """Enough jobs and batches for every worker, and no more than that needs."""
    share = sum(source.file.size for source in sources) // (2 * workers) + 1
    batch_bytes = min(batch_bytes, max(SMALLEST_BATCH, 1 << share.bit_length() - 1))
    job_bytes = max(batch_bytes, min(8 * batch_bytes, share // 2))

    def kind(number: int) -> tuple[str, str]:
        return repr(sources[number].layout), sources[number].scheme

    jobs: list[CountingJob] = []
    for _, numbers in groupby(sorted(range(len(sources)), key=kind), kind):
        size = job_bytes
        for number in numbers:
            if size >= job_bytes:
                jobs.append(CountingJob({}, extraction, folder, batch_bytes))
                size = 0
            jobs[-1].sources[number] = sources[number]
            size += sources[number].file.size
    return jobs
