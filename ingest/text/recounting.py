"""Counting stored text again, under today's rules: for `rebuild`, `subset` and `--replace`."""

import os
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...schema.errors import StoreError
from ...schema.manifest import Extraction, Segment
from ...schema.progress import Meter
from ...schema.snapshot import check_intact
from ..arrays import MAX_PAIRS, Array, TooManyPairsError, run_starts, truth, where
from ..extract.counting import tally
from ..extract.occurrences import find_occurrences
from ..extract.rules import Rules
from ..store.records import Record
from ..store.runs import Run, write_run
from ..work import Work
from .hashes import HASH, sentence_hashes
from .loading import Stretch, load_sentences
from .parts import part_file, write_part
from .segments import DOCUMENTS_PER_GROUP, Part, parts_of

BYTES_PER_TOKEN = 40  # in a typical file: batches of stored text are as long as those of ingest


@dataclass
class Selection:
    """Some documents of a segment of text."""

    index: Path
    segment: Segment
    chosen: Array  # for each document, whether it is selected

    @staticmethod
    def of_files(index: Path, segment: Segment, digests: Collection[str]) -> "Selection":
        """Select the documents of some files."""
        column = read_documents(index, segment, ["digest"])["digest"]
        return Selection(index, segment, truth(pc.is_in(column, pa.array(digests, pa.string()))))

    def others(self) -> "Selection":
        """Select the documents that this leaves out."""
        return replace(self, chosen=~self.chosen)

    def documents(self) -> Iterator[pa.Table]:
        """Yield the selected rows of the table of documents."""
        (path,), start = self.segment.paths(self.index, "documents"), 0
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(DOCUMENTS_PER_GROUP):
                if (chosen := self.chosen[start : start + len(batch)]).any():
                    yield pa.table(batch).filter(chosen)
                start += len(batch)


def read_documents(index: Path, segment: Segment, columns: list[str]) -> pa.Table:
    """Return some columns of a segment's table of documents."""
    (path,) = segment.paths(index, "documents")
    with pq.ParquetFile(check_intact(path, segment), read_dictionary=["digest"]) as file:
        return file.read(columns).unify_dictionaries().combine_chunks()


@dataclass(frozen=True)
class Passage:
    """A stretch of sentences, all of one file, and the rules for that file."""

    stretch: Stretch
    rules: Rules
    tokens: float  # an estimate


def passages(selection: Selection, records: Mapping[str, Record]) -> Iterator[Passage]:
    """Yield the selected text in order. `records` are by digest."""
    table = read_documents(selection.index, selection.segment, ["sentences", "tokens", "digest"])
    sentences, tokens = (np.append(0, np.cumsum(table[name])) for name in ("sentences", "tokens"))
    digest = table["digest"].chunks[0]
    bounds = where(run_starts(digest.indices.to_numpy()) | run_starts(selection.chosen))
    parts = parts_of(selection.index, selection.segment)
    firsts = list(accumulate((part.sentences for part in parts), initial=0))
    for first, last in zip(bounds, [*bounds[1:], len(table)], strict=True):
        if not selection.chosen[first]:
            continue
        record = records[digest[first].as_py()]
        rules = Rules(record.scheme, record.language, record.labels_agents)
        start, stop = int(sentences[first]), int(sentences[last])
        length = (tokens[last] - tokens[first]) / (stop - start)
        while start < stop:
            at = bisect_right(firsts, start) - 1
            end = min(stop, firsts[at + 1])
            stretch = Stretch(parts[at], start - firsts[at], end - firsts[at])
            yield Passage(stretch, rules, length * (end - start))
            start = end


@dataclass
class _Batch:
    rules: Rules
    stretches: list[Stretch]
    tokens: float = 0


def _batches(text: Iterable[Passage], limit: int) -> list[_Batch]:
    """Pack consecutive passages with the same rules into batches of about `limit` tokens."""
    batches: list[_Batch] = []
    for passage in text:
        whole = passage.stretch
        pieces = max(1, round(passage.tokens / limit))
        step = -(-(whole.stop - whole.start) // pieces)
        for start in range(whole.start, whole.stop, step):
            size = passage.tokens / pieces
            if (
                not batches
                or batches[-1].rules != passage.rules
                or batches[-1].tokens + size > 1.1 * limit
            ):
                batches.append(_Batch(passage.rules, []))
            batches[-1].stretches.append(Stretch(whole.part, start, min(start + step, whole.stop)))
            batches[-1].tokens += size
    return batches


def _halves(stretches: list[Stretch]) -> tuple[list[Stretch], list[Stretch]]:
    if len(stretches) > 1:
        return stretches[: len(stretches) // 2], stretches[len(stretches) // 2 :]
    (whole,) = stretches
    if whole.stop - whole.start == 1:
        raise StoreError(
            f"a stored sentence joins its words into over {MAX_PAIRS:,} pairs under today's rules. "
            "Ingest the corpus from its files again, which leaves that sentence out."
        )
    middle = (whole.start + whole.stop) // 2
    return [replace(whole, stop=middle)], [replace(whole, start=middle)]


@dataclass
class Recounted:
    """A batch of stored text, counted again."""

    run: Run
    part: Part | None  # if the text was written again

    def hashes(self) -> Array:
        """Return the hash of each sentence. Only text that was written again has them."""
        return np.fromfile(part_file(self.run.path, "hashes"), HASH)


def _count(plan: tuple[Path, Extraction, bool], batch: _Batch) -> list[Recounted]:
    folder, extraction, keep_text = plan
    sentences = load_sentences(batch.stretches, with_roles=extraction.links != "syntax")
    try:
        found = find_occurrences(sentences, batch.rules, extraction.links)
        counts, links = tally(found, extraction)
    except TooManyPairsError:
        halves = (_Batch(batch.rules, half) for half in _halves(batch.stretches))
        return [recounted for half in halves for recounted in _count(plan, half)]
    stem, part = folder / os.urandom(8).hex(), None
    if keep_text:
        files = write_part(stem, sentences, counts.names["word"], sentences.lines, found, links)
        part = Part.staged(stem, files, len(sentences.starts))
        sentence_hashes(sentences).tofile(part_file(stem, "hashes"))
    return [Recounted(write_run(stem, counts), part)]


def recount(work: Work, text: Iterable[Passage], *, keep_text: bool = True) -> list[Recounted]:
    """Count the passages, and with `keep_text` write them as new parts. The order is kept."""
    batches = _batches(text, work.workers.batch_bytes // BYTES_PER_TOKEN + 1)
    meter = Meter(work.progress, "Counting", sum(batch.tokens for batch in batches), "tokens")
    results = work.workers.map(_count, (work.folder, work.extraction, keep_text), batches)
    recounted = []
    for batch, result in zip(batches, results, strict=True):
        recounted += result
        for part in new_parts(result):
            part.sync()
        meter.advance(batch.tokens)
    return recounted


def new_parts(recounted: Sequence[Recounted]) -> list[Part]:
    """Return the parts that `recount` wrote."""
    return [batch.part for batch in recounted if batch.part]
