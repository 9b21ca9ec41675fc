"""Raw text: parse it with spaCy, a chunk at a time, into CoNLL-U that is then counted as usual."""

import re
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ...schema.errors import InputError, OptionError
from ...schema.files import replacing
from ...schema.progress import Meter, Progress
from ..execute.workers import Workers
from ..store.staging import name_for
from .files import File, content_hash, plain_name, reading
from .sources import Source, file_head, inspect, is_document, is_parsed, note_all
from .spacy_models import model_identity
from .spacy_parser import load_parser

CHUNK_BYTES = 100_000
LONGEST_PARAGRAPH = 10_000  # the parser's memory grows with its input
PARSER_MEMORY = 700 * 10**6
# Where to cut, best first: between paragraphs, after a sentence, between lines, between words.
_BREAKS = (rb"\n\s*\n", rb"(?:[.!?][\"']?\s|\xe3\x80\x82)", rb"\n", rb"\s")


def _cut(text: bytes) -> int:
    """Return the best place to cut in the second half of the text, or 0."""
    for pattern in _BREAKS:
        if ends := [match.end() for match in re.compile(pattern).finditer(text, len(text) // 2)]:
            return ends[-1]
    return 0


def _paragraphs(text: bytes) -> Iterator[str]:
    for paragraph in re.split(_BREAKS[0], text):
        while paragraph:
            whole = len(paragraph) <= LONGEST_PARAGRAPH
            cut = len(paragraph) if whole else _cut(paragraph[:LONGEST_PARAGRAPH]) or len(paragraph)
            if words := paragraph[:cut].decode().replace("\ufeff", "").split():
                yield " ".join(words)
            paragraph = paragraph[cut:]


def _parse_chunk(model: str, text: bytes, target: Path) -> None:
    parsed = load_parser(model).conllu(list(_paragraphs(text)))
    with replacing(target, durable=True) as temporary:
        temporary.write_bytes(pa.compress(parsed.encode(), "gzip", asbytes=True))


def _chunks(file: File) -> Iterator[tuple[bytes, int]]:
    """Yield pieces of valid text, each with the position on disk after it."""
    rest, line = b"", 1
    with reading(file) as reader:
        while True:
            text = rest + (more := reader.read(CHUNK_BYTES))
            ended = len(more) < CHUNK_BYTES
            if not (cut := len(text) if ended else _cut(text)) and not ended:
                raise InputError(file.name, line, "there is no space in 50 kB here. Is this text?")
            text, rest = text[:cut], text[cut:]
            try:
                text.decode()
                bad = text.find(b"\0")
            except UnicodeDecodeError as error:
                bad = error.start
            if bad >= 0:
                line += text.count(b"\n", 0, bad)
                raise InputError(file.name, line, "this is not UTF-8 text. Use --encoding.")
            line += text.count(b"\n")
            yield text, reader.position()
            if ended:
                return


def _parse_all(
    pool: Executor,
    model: str,
    files: list[File],
    folder: Path,
    workers: int,
    progress: Progress | None,
) -> tuple[str, list[list[Path]]]:
    """Return the model's identity and each file's parsed chunks. Finished chunks are reused."""
    loading = [pool.submit(model_identity, model) for _ in range(workers)]  # all at once
    identity, *others = {future.result() for future in loading}
    if others:
        raise OptionError(
            f"the workers have {identity} and {others[0]}. Install one version on all."
        )
    meter = Meter(progress, "Parsing", sum(file.size for file in files), "B")
    waiting: deque[tuple[Future[None] | None, int]] = deque()

    def wait(at_most: int) -> None:
        while len(waiting) > at_most:
            future, size = waiting.popleft()
            if future:
                future.result()
            meter.advance(size)

    parts: list[list[Path]] = []
    for file in files:
        parts.append([])
        before = 0
        for text, position in _chunks(file):
            parts[-1].append(target := folder / f"{name_for(identity, text)}.parsed")
            future = None if target.exists() else pool.submit(_parse_chunk, model, text, target)
            waiting.append((future, position - before))
            before = position
            wait(2 * workers)
    wait(0)
    return identity, parts


def _join(parts: list[Path], target: Path) -> None:
    """Concatenate gzip files, which makes one valid gzip file."""
    with replacing(target) as temporary, open(temporary, "wb") as joined:
        for part in parts:
            joined.write(part.read_bytes())


def _keep(parsed: Path, file: File, digest: str, folder: Path) -> None:
    """Copy parses to the user's folder. A hash in the name prevents overwriting other files."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = Path(plain_name(file.name)).stem
    with replacing(folder / f"{stem}.{digest[:8]}.conllu.gz") as temporary:
        shutil.copyfile(parsed, temporary)


def _raw_texts(files: list[File]) -> list[File]:
    """Return the files to parse, passing over a folder's documents and parsed files."""
    texts: list[File] = []
    others: list[File] = []
    for file in files:
        (others if is_document(file) or is_parsed(file) else texts).append(file)
    for file in others:
        if not (is_document(file) or (texts and file.in_folder)):
            raise InputError(file.name, None, "this is parsed already. Leave out --parse.")
    note_all("Passed over, as they are no raw text", [file.name for file in others])
    return texts


def parse_files(
    files: list[File],
    admit: Callable[[list[File], list[str]], list[bool]],
    model: str,
    scheme: str | None,
    folder: Path,
    keep: Path | None,
    workers: Workers,
    progress: Progress | None,
) -> list[Source]:
    """Parse the files that `admit` accepts. A source has the parses and the raw file's hash."""
    files = _raw_texts(files)
    new = admit(files, list(map(file_head, files)))
    if not (files := [file for file, wanted in zip(files, new, strict=True) if wanted]):
        return []
    with workers.processes(PARSER_MEMORY) as (pool, size):
        identity, parts = _parse_all(pool, model, files, folder, size, progress)
    sources = []
    for number, (file, own) in enumerate(zip(files, parts, strict=True)):
        _join(own, parsed := folder / f"parsed-{number}")
        digest = content_hash(file)
        if keep:
            _keep(parsed, file, name_for(digest, identity), keep)
        as_parsed = replace(file, path=parsed, encoding=None, in_folder=False)
        for source in inspect([as_parsed], "conllu", scheme):
            source.parser, source.parses = identity, (source.head, content_hash(as_parsed))
            sources.append(replace(source, head=file_head(file), digest=digest))
    return sources
