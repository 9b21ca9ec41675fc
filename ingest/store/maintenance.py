"""Changing what an index holds without reading text: compacting, removing and merging."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...schema.errors import StoreError
from ...schema.manifest import Segment
from ...schema.progress import Progress
from ...schema.snapshot import Snapshot, check_intact, unfinished_ingests
from ..counts import COUNTED, Counts
from ..execute.resources import plan_budget
from ..execute.workers import Workers
from . import staging
from .commits import Store, check_same_extraction, with_counts_added, writing
from .grouping import largest_segment, vocabulary_memory
from .ledger import Ledger
from .publishing import publish
from .records import read_records, stored_hashes
from .runs import Run, write_run
from .saved_roles import roles_after_adding

log = logging.getLogger("themafit")

FEWEST_TO_COMPACT, SIMILAR_SIZE = 4, 4


def _segments_to_compact(index: Path, segments: list[Segment], workers: Workers) -> list[Segment]:
    """The most small segments whose largest few are of similar size.

    A small addition thus never sets off the rewriting of large segments. A row's segment grows by
    a factor each time it is rewritten, so that cost and the number of segments are logarithmic.
    """
    # A pruned segment's totals cannot be worked out again from its rows.
    segments = sorted((s for s in segments if not s.pruned), key=lambda segment: segment.rows)
    for end in range(len(segments), FEWEST_TO_COMPACT - 1, -1):
        alike = SIMILAR_SIZE * segments[end - FEWEST_TO_COMPACT].rows >= segments[end - 1].rows
        if (
            alike
            and sum(segment.rows for segment in segments[:end]) <= largest_segment(workers)
            and sum(vocabulary_memory(index, s) for s in segments[:end]) <= workers.vocabulary_bytes
        ):
            return segments[:end]
    return []


def _as_runs(plan: tuple[Path, int], part: tuple[str, Path, Segment]) -> list[Run]:
    (folder, rows), (table, path, segment) = plan, part
    check_intact(path, segment)
    return [
        write_run(
            folder / f"{segment.name}.{path.stem}.{number}",
            Counts.from_text({table: pa.table(batch)}),
        )
        for number, batch in enumerate(pq.ParquetFile(path).iter_batches(rows, use_threads=False))
    ]


def _rewrite(store: Store, old: list[Segment], workers: Workers, progress: Progress | None) -> None:
    parts = [
        (t, path, s) for s in old for t in COUNTED for path in s.paths(store.path.absolute(), t)
    ]
    with staging.scratch(store.path) as folder:
        found = workers.map(_as_runs, (folder, workers.part_rows // 2 + 1), parts)
        runs = [run for some in found for run in some]
        records = read_records(store.path, old)
        hashes = stored_hashes(store.path, old)
        new = publish(store, folder, old[0].corpus, runs, records, workers, progress, hashes)
        store.commit([*(s for s in store.manifest.segments if s not in old), *new])


def compact(store: Store, workers: Workers, progress: Progress | None = None) -> None:
    """Join small segments. It follows a commit, so a failure here loses nothing."""
    try:
        for corpus in store.manifest.corpora:
            if due := _segments_to_compact(store.path, store.manifest.of([corpus]), workers):
                _rewrite(store, due, workers, progress)
    except (OSError, StoreError) as error:
        log.warning("The counts are in, but small segments were not compacted: %s", error)


def remove(index: Path, corpus: str, *, only_unfinished: bool = False) -> None:
    with writing(index) as store:
        known = sorted({*store.manifest.corpora, *unfinished_ingests(index)})
        if corpus not in known:
            raise StoreError(
                f"{index} has no corpus {corpus!r}. It has: {', '.join(known) or 'none'}."
            )
        if corpus in store.manifest.corpora and not only_unfinished:
            store.commit(s for s in store.manifest.segments if s.corpus != corpus)
        staging.discard(index, corpus)


def save_roles(index: Path, definitions: Mapping[str, Sequence[str]]) -> None:
    with writing(index) as store:
        roles = {
            name: list(some)
            for name, some in {**store.manifest.roles, **definitions}.items()
            if some
        }
        store.commit(store.manifest.segments, roles=roles)


def _new_corpora(other: Snapshot, ledger: Ledger, as_new: bool) -> Iterator[str]:
    for corpus in other.manifest.corpora:
        records = read_records(other.path, other.manifest.of([corpus]))
        names = [f"{other.path}: {record.path}" for record in records]
        held = [
            any(ledger.holds(corpus, name, digest) for digest in (r.digest, r.parses_digest))
            for name, r in zip(names, records, strict=True)
        ]
        if all(held):
            log.warning("Skipped corpus %r of %s: it is already in the index", corpus, other.path)
            continue
        if any(held):
            raise StoreError(
                f"corpus {corpus!r} of {other.path} overlaps the index in part "
                f"({records[held.index(True)].place}). Ingest its other files instead."
            )
        for name, record in zip(names, records, strict=True):
            if record.inherited:
                ledger.check_sources_are_new(name, [record], as_new)
            elif not as_new:
                ledger.check_is_no_new_version(name, record.path, record.head)
        if not as_new:
            known = [record for record in records if record.head in ledger.by_head]
            ledger.note_alike([r.place for r in known], [r.head for r in known])
        for record in records:
            ledger.add(corpus, record)
        yield corpus


def merge(
    index: Path, others: Sequence[Path], progress: Progress | None, *, as_new: bool = False
) -> None:
    """All of the other indexes go in, or none."""
    with ExitStack() as stack:
        snapshots = [Snapshot(other) for other in others]
        for other in snapshots:
            stack.callback(other.close)
            if unfinished := unfinished_ingests(other.path):
                raise StoreError(
                    f"corpus {min(unfinished)!r} of {other.path} is incomplete. Finish its ingest, "
                    "or give that up with `themafit remove --unfinished`."
                )
            if not other.manifest.segments:
                log.warning("%s holds no counts. Did its ingest fail?", other.path)
        store = stack.enter_context(writing(index, create=True))
        ledger = Ledger(index, store.manifest.segments)
        extraction = store.manifest.extraction if store.manifest.segments else None
        incoming: list[tuple[Snapshot, Segment]] = []
        incoming_texts: list[tuple[Snapshot, Segment]] = []
        their_roles, merged = {}, store.manifest
        for other in (snapshot for snapshot in snapshots if snapshot.manifest.segments):
            extraction = extraction or other.manifest.extraction
            check_same_extraction(extraction, other.manifest.extraction, str(other.path))
            corpora = list(_new_corpora(other, ledger, as_new))
            if corpora and extraction.weights and (incoming or store.manifest.segments):
                raise StoreError("weights cannot be added up, so their indexes cannot be merged.")
            for name in corpora:
                theirs = other.manifest.corpus(name)
                about = with_counts_added(merged, name, theirs, str(other.path))
                merged = replace(merged, about=about)
            incoming += [(other, segment) for segment in other.manifest.of(corpora)]
            incoming_texts += [(other, segment) for segment in other.manifest.texts_of(corpora)]
            their_roles[str(other.path)] = other.manifest.roles
        if incoming:
            roles = roles_after_adding(store.manifest, their_roles)
            copies = [store.adopt_from(other.path, segment) for other, segment in incoming]
            texts = [store.adopt_from(other.path, segment) for other, segment in incoming_texts]
            store.commit(
                [*store.manifest.segments, *copies],
                texts=(*store.manifest.texts, *texts),
                extraction=extraction,
                roles=roles,
                about=merged.about,
            )
        compact(store, Workers(plan_budget(None, None)), progress)
