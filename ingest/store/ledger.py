"""The record of which files an index holds, so that no text is counted twice."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path

from ...schema.errors import InputError
from ...schema.manifest import Segment
from ..execute.workers import Workers
from ..read.files import File, content_hash, plain_name
from ..read.sources import note_all
from .records import Record, read_records

ALIKE = "These begin with the same 4 kB as another file, and any text they share is counted twice"


def _hash(_: None, file: File) -> str:
    return content_hash(file)


class Ledger:
    def __init__(self, index: Path, segments: Iterable[Segment]) -> None:
        self.by_head: dict[str, list[tuple[str, Record]]] = defaultdict(list)
        self.by_digest: dict[str, tuple[str, Record]] = {}
        self.by_path: dict[str, tuple[str, Record]] = {}
        self.heads_of_parses: set[str] = set()
        for segment in segments:
            for record in read_records(index, [segment]):
                self.add(segment.corpus, record)

    def add(self, corpus: str, record: Record) -> None:
        self.by_head[record.head].append((corpus, record))
        self.by_digest[record.digest] = corpus, record
        if record.parser:
            self.heads_of_parses.add(record.parses_head)
            self.by_digest.setdefault(record.parses_digest, (corpus, record))
        if record.path and not record.inherited:
            self.by_path[plain_name(record.path)] = corpus, record

    def holds(self, corpus: str, name: str, digest: str | None) -> bool:
        """Whether the corpus has this content. That another one has it is an error."""
        if digest not in self.by_digest:
            return False
        holder, record = self.by_digest[digest]
        if holder != corpus:
            raise InputError(
                name,
                None,
                f"corpus {holder!r} already holds this content ({record.place}), "
                "and the index would count it twice. Leave it out, or use another index.",
            )
        return True

    def check_is_no_new_version(self, name: str, path: str, head: str) -> None:
        """Refuse other content in a known file's place, or a moved file that begins the same."""
        earlier = [known] if (known := self.by_path.get(plain_name(path))) else []
        for holder, record in self.by_head.get(head, []):
            same_name = plain_name(os.path.basename(record.path)) == plain_name(
                os.path.basename(path)
            )
            if same_name or record.inherited or not os.path.exists(record.path):
                earlier.append((holder, record))
        if earlier:
            holder, record = earlier[0]
            raise InputError(
                name,
                None,
                f"this has changed since it went into corpus {holder!r} "
                f"({record.place}), and its old text would be counted twice. "
                f"To replace it, `themafit remove` that corpus and ingest its files again. "
                "If it is all new text, add --as-new.",
            )

    def note_alike(self, names: Sequence[str], heads: Sequence[str]) -> None:
        """A backup, a sample or a concatenation begins like its original, but so may new text."""
        first: dict[str, str] = {}
        alike = []
        for name, head in zip(names, heads, strict=True):
            known = self.by_head.get(head)
            if other := known[0][1].place if known else first.get(head):
                alike.append(f"{name} (like {other})")
            first.setdefault(head, name)
        note_all(ALIKE, alike)

    def check_sources_are_new(self, name: str, sources: Iterable[Record], as_new: bool) -> None:
        """Refuse an export of text that the index has, since no part can be taken out of it."""
        for source in sources:
            if known := self.by_digest.get(source.digest):
                problem = "the index has text that this was made of ({}). Use another index."
            elif not as_new and (known := next(iter(self.by_head.get(source.head, [])), None)):
                problem = (
                    "this was made of a file that begins like one in the index ({}), whose text "
                    "would be counted twice. If it is all new text, add --as-new."
                )
            else:
                continue
            raise InputError(name, None, problem.format(f"corpus {known[0]!r}, {known[1].place}"))

    def admit(
        self,
        corpus: str,
        files: Sequence[File],
        heads: Sequence[str],
        workers: Workers,
        *,
        as_new: bool,
    ) -> list[bool]:
        """Which files are new. Only those that begin like another are read to the end for it."""
        digests: dict[int, str] = {}
        repeats = Counter(heads)
        unsure = []
        for number, (file, head) in enumerate(zip(files, heads, strict=True)):
            _, known = self.by_path.get(plain_name(file.origin), (None, None))
            if known and (known.size, known.modified, known.head) == (
                file.size,
                file.modified,
                head,
            ):
                digests[number] = known.digest
            elif head in self.by_head or head in self.heads_of_parses or repeats[head] > 1:
                unsure.append(number)
        digests.update(
            zip(unsure, workers.map(_hash, None, [files[n] for n in unsure]), strict=True)
        )
        seen: set[str] = set()
        verdicts = []
        for number, (file, head) in enumerate(zip(files, heads, strict=True)):
            digest = digests.get(number)
            new = digest not in seen and not self.holds(corpus, file.name, digest)
            if new and not as_new:
                self.check_is_no_new_version(file.name, file.origin, head)
            seen.update([digest] if digest else [])
            verdicts.append(new)
        if not as_new:
            names = [file.name for file in compress(files, verdicts)]
            self.note_alike(names, list(compress(heads, verdicts)))
        return verdicts
