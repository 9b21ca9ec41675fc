"""Dividing runs among segments, so that merging each fits in memory."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schema.manifest import Segment
from ..execute.workers import Workers
from .runs import Run

# A merge reads a slice of every run for each range of words, so its size must have a limit.
SEGMENT_ROWS_PER_PART_ROW = 220
# A merge holds every distinct word and form: copies of its text, and hash and sort tables.
MEMORY_PER_TEXT_BYTE, MEMORY_PER_NAME = 3, 30
_LARGE_DOMAINS = ("word", "form")


def largest_segment(workers: Workers) -> int:
    """Return the most rows that are merged into one segment."""
    return SEGMENT_ROWS_PER_PART_ROW * workers.part_rows


def _memory(names: int, text_bytes: int) -> int:
    return MEMORY_PER_NAME * names + MEMORY_PER_TEXT_BYTE * text_bytes


def vocabulary_memory(index: Path, segment: Segment) -> int:
    """Estimate the memory that a segment's words, and as many forms, take in a merge."""
    footers = [pq.read_metadata(path) for path in segment.paths(index, "words")]
    groups = [f.row_group(n) for f in footers for n in range(f.num_row_groups)]
    return 2 * sum(_memory(g.num_rows, g.column(0).total_uncompressed_size) for g in groups)


def _by_rows(runs: list[Run], limit: int) -> list[list[Run]]:
    total = sum(run.rows for run in runs)
    even = total // -(-total // limit) + 1 if total else 1
    groups: dict[int, list[Run]] = {}
    rows = 0
    for run in sorted(runs, key=lambda run: run.path):
        groups.setdefault(rows // even, []).append(run)
        rows += run.rows
    return list(groups.values())


def _by_vocabulary(runs: list[Run], limit: int) -> Iterator[list[Run]]:
    """Runs share most words, but finding which takes time: do so only when the sum is too large."""
    group: list[Run] = []
    names: list[list[pa.Array]] = [[] for _ in _LARGE_DOMAINS]
    memory = 0
    for run in runs:
        own = [run.read_names(domain) for domain in _LARGE_DOMAINS]
        more = sum(_memory(len(some), some.nbytes) for some in own)
        if group and memory + more > limit:
            names = [[pc.unique(pa.chunked_array(chunks))] for chunks in names]
            memory = sum(_memory(len(some), some.nbytes) for (some,) in names)
            if memory + more > 0.8 * limit:
                yield group
                group, names, memory = [], [[] for _ in _LARGE_DOMAINS], 0
        group.append(run)
        names = [[*chunks, some] for chunks, some in zip(names, own, strict=True)]
        memory += more
    yield group


def group_runs(runs: list[Run], workers: Workers) -> list[list[Run]]:
    """Return the runs of each segment: all of them, unless there are too many rows or words."""
    groups = _by_rows(runs, largest_segment(workers))
    return [some for group in groups for some in _by_vocabulary(group, workers.vocabulary_bytes)]
