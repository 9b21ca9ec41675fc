"""The one place that decides whether content is already in an index, so that none counts twice.

Before a file is read, it is known by its path and the hashes of its bytes. Once it is counted,
it is known by its sentences, or if it is a table of counts, by its triples.
"""

import logging
import os
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import xxhash

from ...schema.errors import InputError, StoreError
from ...schema.manifest import Segment
from ...schema.snapshot import Snapshot, check_intact
from ..execute.workers import Workers
from ..read.files import File, content_hash, plain_name, reading
from ..read.sources import HEAD_BYTES, Source, note_all
from ..text.repeats import HashedFiles, find_repeats
from .known_counts import TableSummary, holder_of_counts
from .records import Record, read_records

log = logging.getLogger("themafit")

_AS_NEW = "If it is all new text, add --as-new."


class Entry(NamedTuple):
    """A file in a corpus. `name` is what the user calls it, if it is only now coming in."""

    corpus: str
    record: Record
    name: str = ""

    def __str__(self) -> str:
        if self.name:
            return f"{self.name}, which comes in with it"
        return f"{self.record.place} in corpus {self.corpus!r}"


def _hash(_: None, file: File) -> str:
    return content_hash(file)


def _heads_if_saved_otherwise(file: File) -> list[str]:
    """Return the heads that a file would have with other line ends, with or without a BOM."""
    with reading(file) as reader:
        start = reader.read(3 * HEAD_BYTES).removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    texts = (start, start.replace(b"\n", b"\r\n"))
    return [
        xxhash.xxh3_64_hexdigest((mark + t)[:HEAD_BYTES]) for t in texts for mark in (b"", BOM_UTF8)
    ]


def _hashed_files(
    index: Path, segments: Iterable[Segment]
) -> tuple[list[HashedFiles], list[Entry]]:
    lists, entries = [], []
    for segment in segments:
        for path in segment.paths(index, "sentence_hashes"):
            records = [record for record in read_records(index, [segment]) if record.has_hashes]
            lists.append(HashedFiles(check_intact(path, segment), [r.sentences for r in records]))
            entries += [Entry(segment.corpus, record) for record in records]
    return lists, entries


class Ledger:
    """What an index holds, and what one command has added so far.

    With `as_new`, only the very same bytes are turned away. With `replace`, the earlier versions
    of new files are collected in `replaced`, and are no reason to refuse them.
    """

    def __init__(
        self, index: Path, segments: Sequence[Segment], *, as_new: bool, replace: bool = False
    ) -> None:
        self.index, self.as_new, self.replace = index, as_new, replace
        self.skipped = 0
        self.replaced: dict[str, Record] = {}  # by digest
        self._stored = [(index, segments)]
        self._by_head: dict[str, list[Entry]] = defaultdict(list)
        self._by_digest: dict[str, Entry] = {}
        self._by_path: dict[str, Entry] = {}
        self._by_essence: dict[str, Entry] = {}
        self._heads_of_parses: set[str] = set()
        for segment in segments:
            for record in read_records(index, [segment]):
                self._add(Entry(segment.corpus, record))

    def _add(self, entry: Entry) -> None:
        record = entry.record
        self._by_head[record.head].append(entry)
        self._by_digest[record.digest] = entry
        if record.essence:
            self._by_essence[record.essence] = entry
        if record.parser:
            self._heads_of_parses.add(record.parses_head)
            self._by_digest.setdefault(record.parses_digest, entry)
        if record.is_whole_file:
            self._by_path[plain_name(record.path)] = entry

    # The same bytes

    def _holds(self, corpus: str, name: str, digest: str | None) -> bool:
        """Return whether the corpus has this content. That another one has it is an error."""
        if not (known := self._by_digest.get(digest or "")):
            return False
        if known.corpus != corpus:
            raise InputError(
                name,
                None,
                f"corpus {known.corpus!r} already holds this content ({known.record.place}), "
                "and the index would count it twice. Leave it out, or use another index.",
            )
        return True

    def _skip(self, names: list[str]) -> None:
        self.skipped += len(names)
        note_all("Skipped, as the corpus already has their content", names)

    def _digests(
        self, files: Sequence[File], heads: Sequence[str], workers: Workers
    ) -> dict[int, str]:
        """Return the digests of the files that may be known: only those are read to the end."""
        digests, unsure, repeats = {}, [], Counter(heads)
        for number, (file, head) in enumerate(zip(files, heads, strict=True)):
            known = self._by_path.get(plain_name(file.origin))
            stamp = known and (known.record.size, known.record.modified, known.record.head)
            if known and stamp == (file.size, file.modified, head):
                digests[number] = known.record.digest
            elif head in self._by_head or head in self._heads_of_parses or repeats[head] > 1:
                unsure.append(number)
        hashes = workers.map(_hash, None, [files[number] for number in unsure])
        return digests | dict(zip(unsure, hashes, strict=True))

    def new_by_bytes(
        self, corpus: str, files: Sequence[File], heads: Sequence[str], workers: Workers
    ) -> list[bool]:
        """Return for each file whether its content is new. The others are noted as skipped."""
        digests, seen, verdicts = self._digests(files, heads, workers), set(), []
        for number, file in enumerate(files):
            digest = digests.get(number)
            verdicts.append(digest not in seen and not self._holds(corpus, file.name, digest))
            seen.update([digest] if digest else [])
        self._skip([file.name for file, new in zip(files, verdicts, strict=True) if not new])
        return verdicts

    # Another version of a known file

    def _earlier_versions(self, path: str, heads: Sequence[str]) -> list[Entry]:
        """Return the file known at this path, and those that begin alike and may be the same."""
        earlier = [known] if (known := self._by_path.get(plain_name(path))) else []
        name = plain_name(os.path.basename(path))
        for entry in (entry for head in heads for entry in self._by_head.get(head, [])):
            record = entry.record
            moved = plain_name(os.path.basename(record.path)) == name or not os.path.exists(
                record.path
            )
            # Without the hashes of a text's sentences, its beginning is all there is to go by.
            if moved or record.inherited or not (record.has_hashes or record.imported):
                earlier.append(entry)
        return earlier

    def _replaces(self, corpus: str, earlier: Entry) -> bool:
        if (
            self.replace
            and earlier.corpus == corpus
            and not (earlier.record.imported or earlier.name)
        ):
            self.replaced[earlier.record.digest] = earlier.record
        return earlier.record.digest in self.replaced

    def _check_version(self, corpus: str, name: str, path: str, heads: Sequence[str]) -> None:
        for earlier in [] if self.as_new else self._earlier_versions(path, heads):
            if not self._replaces(corpus, earlier):
                remedy = (
                    "To replace it, `themafit remove` that corpus and add its files again."
                    if earlier.record.imported
                    else f"To swap it in, ingest it with --replace --corpus {earlier.corpus}."
                )
                raise InputError(
                    name,
                    None,
                    f"this has changed since it went into corpus {earlier.corpus!r} "
                    f"({earlier.record.place}), and its old text would be counted twice. "
                    f"{remedy} {_AS_NEW}",
                )

    def admit(
        self, corpus: str, files: Sequence[File], heads: Sequence[str], workers: Workers
    ) -> list[bool]:
        """As `new_by_bytes`, for text. It also refuses a changed version of a known file."""
        verdicts = self.new_by_bytes(corpus, files, heads, workers)
        unhashed = any(not entry.record.has_hashes for entry in self._by_digest.values())
        for file, head, new in zip(files, heads, verdicts, strict=True):
            if new:
                others = _heads_if_saved_otherwise(file) if unhashed else []
                self._check_version(corpus, file.name, file.origin, [head, *others])
        return verdicts

    def admit_parses(self, corpus: str, sources: Sequence[Source]) -> list[bool]:
        """Return for each parsed raw text whether the corpus lacks its parses too."""
        verdicts = [not self._holds(corpus, s.file.name, s.parses[1]) for s in sources]
        self._skip([s.file.name for s, new in zip(sources, verdicts, strict=True) if not new])
        return verdicts

    # The same sentences

    def _refuse_repeat(self, later: Entry, earlier: Entry, what: str) -> None:
        swap = (
            ""
            if self.replace or earlier.name
            else "If it corrects that file, ingest it with --replace. "
        )
        raise InputError(
            later.name,
            None,
            f"this repeats {what} of {earlier}, which would be counted twice. "
            f"{swap}To count it all the same, add --as-new.",
        )

    def _check_runs(
        self, entries: Sequence[Entry], hashed: Sequence[HashedFiles], *, among_themselves: bool
    ) -> None:
        stored = [_hashed_files(*place) for place in self._stored]
        known = [entry for _, some in stored for entry in some]
        if not (known or (among_themselves and len(entries) > 1)):
            return
        every = [*known, *entries]
        found = find_repeats([one for lists, _ in stored for one in lists], hashed)
        repeats = [
            (every[earlier], every[later], shared)
            for (earlier, later), shared in sorted(found.items(), key=lambda pair: -pair[1])
            if among_themselves or earlier < len(known)
        ]
        for earlier, later, shared in repeats:
            if 2 * shared >= earlier.record.sentences:  # a mere extract replaces nothing
                self._replaces(later.corpus, earlier)
        for earlier, later, _ in repeats:
            if earlier.record.digest not in self.replaced:
                self._refuse_repeat(later, earlier, "a long run of the sentences")

    def check_sentences(self, entries: Sequence[Entry], hashed: HashedFiles) -> None:
        """Refuse counted files that repeat a long run of sentences from any other file."""
        if self.as_new:
            return
        for entry in (entry for entry in entries if entry.record.essence):
            earlier = self._by_essence.setdefault(entry.record.essence, entry)
            if earlier is not entry and not self._replaces(entry.corpus, earlier):
                self._refuse_repeat(entry, earlier, "the text")
        self._check_runs(entries, [hashed], among_themselves=True)

    # Counts from elsewhere

    def _check_inherited(self, name: str, record: Record) -> None:
        """Refuse an export of text that the index has, since no part can be taken out of it."""
        if known := self._by_digest.get(record.digest):
            problem = f"the index has text that this was made of ({known}). Use another index."
        elif not self.as_new and (alike := self._by_head.get(record.head)):
            problem = (
                f"this was made of a file that begins like one in the index ({alike[0]}), whose "
                f"text would be counted twice. {_AS_NEW}"
            )
        else:
            return
        raise InputError(name, None, problem)

    def admit_import(self, corpus: str, name: str, record: Record, inherited: list[Record]) -> None:
        """Refuse a file of counts that has changed, or that was made of text in the index."""
        for source in inherited:  # check overlaps first: --as-new cannot override them
            self._check_inherited(name, source)
        self._check_version(corpus, name, record.path, [record.head])
        for source in inherited:
            self._add(Entry(corpus, source))

    def check_whole_export_is_known(self, file: File, export_digest: str) -> None:
        """Refuse to skip an exported folder whose triples came in without its other files."""
        known = self._by_digest.get(content_hash(file))
        if known and not known.record.inherited and export_digest != known.record.export_digest:
            raise InputError(
                file.name,
                None,
                "the index has these triples without this folder's other files. Use a new index.",
            )

    def check_triples(self, entry: Entry, table: TableSummary) -> None:
        """Refuse a table that came in before in any format, or that has the index's own counts."""
        entry.record.essence = table.essence
        if self.as_new:
            return
        earlier = self._by_essence.setdefault(table.essence, entry)
        holder = str(earlier) if earlier is not entry else None
        if holder := holder or holder_of_counts(self.index, table):
            raise InputError(
                entry.name,
                None,
                f"these are the counts of {holder}, and would be counted twice. "
                "To add them all the same, use --as-new.",
            )

    # Other indexes

    def _is_new_corpus(self, other: Snapshot, corpus: str, entries: list[Entry]) -> bool:
        held = [
            any(self._holds(corpus, name, digest) for digest in (r.digest, r.parses_digest))
            for _, r, name in entries
        ]
        if all(held):
            log.warning("Skipped corpus %r of %s: it is already in the index", corpus, other.path)
        elif any(held):
            raise StoreError(
                f"corpus {corpus!r} of {other.path} overlaps the index in part "
                f"({entries[held.index(True)].record.place}). Ingest its other files instead."
            )
        return not any(held)

    def admit_index(self, other: Snapshot) -> list[str]:
        """Return the corpora of another index that are new. Refuses one that is partly known.

        What that index repeats within itself was accepted there, and is not checked again.
        """
        corpora, incoming = [], []
        for corpus in other.manifest.corpora:
            records = read_records(other.path, other.manifest.of([corpus]))
            entries = [Entry(corpus, record, f"{other.path}: {record.path}") for record in records]
            if self._is_new_corpus(other, corpus, entries):
                corpora.append(corpus)
                incoming += entries
        for entry in incoming:
            corpus, record, name = entry
            if record.inherited:
                self._check_inherited(name, record)
            else:
                self._check_version(corpus, name, record.path * record.is_whole_file, [record.head])
            if not self.as_new and (earlier := self._by_essence.get(record.essence)):
                self._refuse_repeat(entry, earlier, "the content")
        hashed, entries = _hashed_files(other.path, other.manifest.of(corpora))
        entries = [e._replace(name=f"{other.path}: {e.record.path}") for e in entries]
        if not self.as_new:
            self._check_runs(entries, hashed, among_themselves=False)
        for entry in incoming:
            self._add(entry._replace(name=""))
        self._stored.append((other.path, other.manifest.of(corpora)))
        return corpora
