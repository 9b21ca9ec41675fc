"""Counting source files into the staging folder, and publishing the result as segments."""

import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from ..schema.errors import InputError
from ..schema.manifest import Segment
from ..schema.progress import Meter
from . import findings
from .arrays import Array
from .execute.batches import Findings
from .execute.jobs import plan_jobs
from .read.sources import Source
from .store.records import Record
from .store.runs import Run
from .text.repeats import SHORTEST_RUN, HashedFiles
from .text.segments import publish_text, staged_documents, staged_parts
from .text.staged import StagedText
from .work import Work

log = logging.getLogger("themafit")


@dataclass
class CountedFiles:
    """Some files' counts and text, waiting to be published."""

    runs: list[Run] = field(default_factory=list)
    batches: list[StagedText] = field(default_factory=list)
    by_source: dict[int, Record] = field(default_factory=dict)  # in the order of the batches

    @property
    def records(self) -> list[Record]:
        """The files' records, in the order of their text."""
        return list(self.by_source.values())

    def hashes(self) -> Iterator[Array]:
        """Yield the hashes of all the sentences, in order."""
        return (batch.hashes() for batch in self.batches)

    def hashed_files(self, path: Path) -> HashedFiles:
        """Write all the hashes into one file, to look for repeated text."""
        with open(path, "wb") as file:
            file.writelines(some.data for some in self.hashes())
        return HashedFiles(path, [record.sentences for record in self.records])

    def publish_text(self, work: Work, corpus: str) -> list[Segment]:
        """Return the segment of the text, if that was kept, ready to commit."""
        documents = staged_documents(self.batches, self.by_source)
        return publish_text(work.store, work.folder, corpus, staged_parts(self.batches), documents)


def _record(source: Source, found: Findings, keep_text: bool) -> Record:
    assert source.digest is not None
    file, layout = source.file, source.layout
    parses_head, parses_digest = source.parses or ("", "")
    return Record(
        *(file.origin, file.size, file.modified, source.head, source.digest),
        format=layout.name,
        scheme=source.scheme,
        language=source.language,
        labels_agents=source.rules.labels_agents,
        columns=layout.column_names if layout.name == "custom" else "",
        encoding=file.encoding or "",
        parser=source.parser,
        parses_head=parses_head,
        parses_digest=parses_digest,
        sentences=found.sentences,
        tokens=found.tokens,
        left_out=found.left_out,
        has_hashes=True,
        has_text=keep_text,
    )


def _check_has_roles(sources: list[Source]) -> None:
    for source in sources:
        if source.layout.predicate is None:
            raise InputError(
                source.file.name,
                None,
                f"the index takes its links from semantic roles, and {source.layout.name} has "
                "none. Use CoNLL-2009 or Universal PropBank files.",
            )


def count_files(
    work: Work, sources: list[Source], *, keep_text: bool, skip_malformed: bool
) -> CountedFiles:
    """Count the files, going on from any batches that an earlier attempt finished."""
    if work.extraction.links != "syntax":
        _check_has_roles(sources)
    meter = Meter(work.progress, "Counting", sum(source.file.size for source in sources), "B")
    jobs = plan_jobs(sources, work.extraction, work.folder, work.workers, keep_text=keep_text)
    result, resumed, found = CountedFiles(), 0, [Findings() for _ in sources]
    with closing(work.workers.run(jobs)) as results:
        for counted in chain.from_iterable(results):
            result.runs.append(counted.run)
            result.batches.append(counted.text)
            for part in staged_parts([counted.text]):
                part.sync()
            resumed += counted.resumed
            for number, more in counted.findings:
                found[number].add(more)
            for number, digest in counted.digests.items():
                sources[number].digest = sources[number].digest or digest
            meter.advance(counted.size_on_disk)
    if resumed:
        message = "Went on from an earlier attempt: %d of %d batches were done"
        log.info(message, resumed, len(result.runs))
    findings.review(sources, found, links=work.extraction.links, skip_malformed=skip_malformed)
    result.batches.sort(key=lambda batch: batch.order)
    for batch in result.batches:
        for number, essence in zip(batch.sources, batch.essences, strict=True):
            if number not in result.by_source:
                record = result.by_source[number] = _record(
                    sources[number], found[number], keep_text
                )
                record.essence = essence if record.sentences < SHORTEST_RUN else ""
    return result
