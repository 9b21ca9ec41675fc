"""`ingest`: find the files, skip what is known, count, merge, commit."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..schema.errors import InputError, OptionError, check_choice
from ..schema.languages import check_language
from ..schema.manifest import LINK_KINDS, RULES_VERSION, Corpus, Extraction
from ..schema.progress import Progress
from .counted_files import Work, count_files
from .execute.resources import Budget, explaining_memory, plan_budget
from .execute.workers import Workers
from .extract.schemes import SCHEMES
from .languages import choose_languages
from .read.converters import CONVERTERS
from .read.files import File, check_request, find_files
from .read.layouts import LAYOUTS, Layout, from_columns
from .read.sources import Source, inspect, note_all, settle_schemes
from .store.commits import Store, check_same_extraction, with_counts_added, writing
from .store.ledger import Ledger
from .store.maintenance import compact
from .store.publishing import publish
from .store.records import Record
from .store.staging import staging

log = logging.getLogger("themafit")

MAX_WINDOW = 10
SKIPPED = "Skipped, as the corpus already has their content"


@dataclass(frozen=True)
class Options:
    """None means: as recognised, as the index has it, or as the machine allows."""

    corpus: str = "main"
    format: str | None = None
    columns: Sequence[str] | None = None
    scheme: str | None = None
    language: str | None = None
    encoding: str | None = None
    links: str | None = None
    window: int | None = None
    text: bool | None = None
    as_new: bool = False
    skip_malformed: bool = False
    parse: str | None = None
    keep_parses: Path | str | None = None
    workers: int | None = None
    memory: int | str | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class Added:
    """What one command put into the index."""

    corpus: str
    files: int = 0
    skipped: int = 0
    sentences: int = 0
    tokens: int = 0
    left_out: int = 0
    formats: tuple[str, ...] = ()
    schemes: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()

    @staticmethod
    def of(corpus: str, records: list[Record], skipped: int) -> "Added":
        return Added(
            corpus,
            len(records),
            skipped,
            sum(record.sentences for record in records),
            sum(record.tokens for record in records),
            sum(record.left_out for record in records),
            tuple(sorted({record.format for record in records})),
            tuple(sorted({record.scheme for record in records})),
            tuple(sorted({record.language for record in records} - {""})),
        )


def check_corpus_name(corpus: str) -> None:
    if not corpus.strip() or not corpus.isprintable():
        raise OptionError(f"{corpus!r} cannot name a corpus. Use printable characters.")


def _check(options: Options) -> Layout | str | None:
    check_corpus_name(options.corpus)
    for what, value, choices in (
        ("format", options.format, [*LAYOUTS, *CONVERTERS]),
        ("scheme", options.scheme, SCHEMES),
        ("kind of links", options.links, LINK_KINDS),
    ):
        if value is not None:
            check_choice(what, value, choices)
    if options.window is not None and not 1 <= options.window <= MAX_WINDOW:
        raise OptionError(f"the window must be from 1 to {MAX_WINDOW} tokens.")
    if options.keep_parses and not options.parse:
        raise OptionError("--keep-parses needs --parse MODEL.")
    if options.parse and (options.format or options.columns):
        raise OptionError("--parse reads raw text, which has no --format or --columns.")
    return from_columns(options.columns) if options.columns else options.format


def _extraction(store: Store, options: Options) -> Extraction:
    current = store.manifest.extraction if store.manifest.segments else Extraction()
    wanted = Extraction(options.links or current.links, options.window or current.window)
    if store.manifest.segments:
        check_same_extraction(current, wanted, "this ingest")
    return wanted


@contextmanager
def _workers(budget: Budget, scheduler: str | None, index: Path) -> Iterator[Workers]:
    if scheduler is None:
        yield Workers(budget)
        return
    from .execute.cluster import cluster_workers

    with cluster_workers(scheduler, budget, index) as workers:
        yield workers


def _add(work: Work, sources: list[Source], options: Options) -> list[Record]:
    store, corpus = work.store, options.corpus
    keep_text = (
        not store.manifest.corpus(corpus).counts_only if options.text is None else options.text
    )
    about = with_counts_added(
        store.manifest, corpus, Corpus(RULES_VERSION, not keep_text), "new text"
    )
    new = count_files(work, sources, keep_text=keep_text, skip_malformed=options.skip_malformed)
    segments = publish(
        store, work.folder, corpus, new.runs, new.records, work.workers, work.progress, new.hashes()
    )
    store.commit(
        [*store.manifest.segments, *segments],
        texts=(*store.manifest.texts, *new.publish_text(work, corpus)),
        extraction=work.extraction,
        about=about,
    )
    return new.records


def ingest(
    index: Path, paths: Sequence[Path], options: Options, progress: Progress | None = None
) -> Added:
    """The counts of all the files are committed at once, or none are."""
    format, corpus = _check(options), options.corpus
    language = None if options.language is None else check_language(options.language)
    check_request(paths, options.encoding)
    budget = plan_budget(options.workers, options.memory)
    with (
        explaining_memory(budget),
        writing(index, create=True) as store,
        _workers(budget, options.scheduler, index) as workers,
    ):
        extraction = _extraction(store, options)
        ledger = Ledger(index, store.manifest.segments)

        def admit(files: list[File], heads: list[str]) -> list[bool]:
            new = ledger.admit(corpus, files, heads, workers, as_new=options.as_new)
            skip([file.name for file, wanted in zip(files, new, strict=True) if not wanted])
            return new

        def skip(names: list[str]) -> None:
            skipped.extend(names)
            note_all(SKIPPED, names)

        skipped: list[str] = []
        records: list[Record] = []
        with staging(index, corpus, paths) as folder:
            files = find_files(paths, index, folder, options.encoding)
            if options.parse:
                from .read.parsing import parse_files

                keep = Path(options.keep_parses).expanduser() if options.keep_parses else None
                sources = parse_files(
                    files, admit, options.parse, options.scheme, folder, keep, workers, progress
                )
                new = [not ledger.holds(corpus, s.file.name, s.parses[1]) for s in sources]
                skip([s.file.name for s, wanted in zip(sources, new, strict=True) if not wanted])
            else:
                sources = inspect(files, format, options.scheme)
                settle_schemes(sources, (n for s in store.manifest.of([corpus]) for n in s.schemes))
                new = admit([s.file for s in sources], [s.head for s in sources])
            sources = [source for source, wanted in zip(sources, new, strict=True) if wanted]
            if not sources and not skipped and any(file.size for file in files):
                raise InputError(
                    paths[0], None, "no parsed sentences here. For raw text, use --parse."
                )
            if sources:
                known = (code for s in store.manifest.of([corpus]) for code in s.languages)
                choose_languages(sources, language, known)
                work = Work(store, extraction, folder, workers, progress)
                records = _add(work, sources, options)
        compact(store, workers, progress)
    return Added.of(corpus, records, len(skipped))
