"""Finding again the files that an index was counted from, by their content."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath

from ..schema.errors import InputError, StoreError
from .languages import choose_languages
from .read.converters import CONVERTERS
from .read.files import File, content_hash, find_files
from .read.layouts import LAYOUTS, from_columns
from .read.sources import Source, file_head, inspect
from .store.records import Record
from .work import Work

FOLDERS_UP = 4


def _likely_places(index: Path, recorded: str) -> Iterator[Path]:
    """Yield the recorded path, then its last few parts below the index's or the working folder."""
    yield Path(recorded)
    parts = PureWindowsPath(recorded).parts[1:]  # it splits at both kinds of slash
    for folder in (*index.absolute().parents[:2], Path.cwd()):
        for depth in range(1, min(len(parts), FOLDERS_UP) + 1):
            yield folder.joinpath(*parts[-depth:])


def _head(file: File) -> str | None:
    with suppress(InputError):  # a folder may hold files of any kind
        return file_head(file)
    return None


def _is_the_file(file: File, record: Record) -> bool:
    with suppress(InputError):
        return file_head(file) == record.head and content_hash(file) == record.digest
    return False


def _locate(
    work: Work, records: Sequence[Record], paths: Sequence[Path], remedy: str
) -> list[File]:
    index = work.store.path

    @cache
    def named(encoding: str | None) -> dict[str | None, list[File]]:
        by_head = defaultdict(list)
        for file in find_files(paths, index, work.folder, encoding):
            by_head[_head(file)].append(file)
        return by_head

    def candidates(record: Record) -> Iterator[File]:
        encoding = record.encoding or None
        for place in filter(os.path.isfile, _likely_places(index, record.path)):
            yield from find_files([place], index, work.folder, encoding)
        yield from named(encoding).get(record.head, [])

    found = [next((f for f in candidates(r) if _is_the_file(f, r)), None) for r in records]
    if lost := [record for record, file in zip(records, found, strict=True) if not file]:
        state = (
            "has changed since it was counted" if os.path.isfile(lost[0].path) else "was not found"
        )
        more = f", like {len(lost) - 1:,} more" * (len(lost) > 1)
        raise StoreError(f"the source file {lost[0].place} {state}{more}. {remedy}")
    return [replace(file, in_folder=False) for file in found if file]


def _inspect(file: File, record: Record) -> list[Source]:
    """Read a file as before. Format 1 knew fewer formats, so for its files detect it anew."""
    if record.columns:
        return inspect([file], from_columns(record.columns), record.scheme)
    if record.format1_content:
        with suppress(InputError):
            return inspect([file], None, record.scheme)
    known = record.format in (*LAYOUTS, *CONVERTERS)
    return inspect([file], record.format if known else None, record.scheme)


def _parse_again(work: Work, files: list[File], record: Record) -> list[Source]:
    from .read.parsing import parse_files

    model = record.parser.rpartition("-")[0]
    return parse_files(
        *(files, lambda files, _: [True] * len(files), model, record.scheme),
        *(work.folder, None, work.workers, work.progress),
    )


def find_sources(
    work: Work, records: Sequence[Record], paths: Sequence[Path], remedy: str
) -> list[Source]:
    """Return the recorded files, ready to count. They may have moved, or be among `paths`."""
    files, sources = _locate(work, records, paths, remedy), []
    raw: dict[str, list[tuple[File, Record]]] = defaultdict(list)
    for file, record in zip(files, records, strict=True):
        if record.parser:
            raw[record.parser].append((file, record))
        else:
            sources += [replace(s, digest=record.digest) for s in _inspect(file, record)]
    for number, texts in enumerate(raw.values()):
        (folder := work.folder / f"parser-{number}").mkdir(exist_ok=True)
        sources += _parse_again(replace(work, folder=folder), [f for f, _ in texts], texts[0][1])
    languages = {record.digest: record.language for record in records}
    for source in sources:
        source.language = languages[source.digest or ""]
    if unknown := [source for source in sources if not source.language]:
        choose_languages(unknown, None, languages.values())
    return sources
