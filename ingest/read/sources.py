"""Looking into each file: is it a corpus, in what format, with which labels?"""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import xxhash

from ...schema.errors import InputError
from ...schema.languages import UNDETERMINED
from ..extract.identification import Evidence, gather_evidence, uses_agent_label
from ..extract.rules import Rules
from ..extract.schemes import SCHEMES, best_schemes
from .converters import CONVERTERS, converted_format, reading_columns
from .files import File, Reader, plain_name, reading
from .layouts import LAYOUTS, Layout
from .recognition import SampleRows, column, recognise, token_rows
from .unread import UnrecognisedError

log = logging.getLogger("themafit")

HEAD_BYTES = 4096
# More is read only while the format, the scheme or the language is in doubt.
SAMPLE_BYTES = (HEAD_BYTES, 1 << 15, 1 << 20)
ENOUGH_ROWS = 20
_CORPUS_NAME = re.compile(r"\.(conll.*|cupt|vert|vrt)$", re.IGNORECASE)
_DOCUMENT_NAME = re.compile(
    r"(read_?me|licen[cs]e|copying|changelog|contributing)(\.(md|rst|txt|html))?$"
    r"|.*\.(pdf|docx|xlsx|pptx|od[tsp])$",
    re.IGNORECASE,
)
# How zip, 7z, rar, lz4 and compress begin; then gzip, bzip2, xz and zstd.
_PACKED = (b"PK\3\4", b"7z\xbc\xaf", b"Rar!\x1a", b"\x04\x22M\x18", b"\x1f\x9d")
_PACKED_AGAIN = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_CONTROL_BYTES = bytes([*range(9), *range(14, 32)])


@dataclass
class Source:
    """A corpus file, and how it is to be read."""

    file: File
    head: str  # a hash of the first bytes, which tells most files apart without reading them
    layout: Layout
    scheme: str
    digest: str | None = None  # a hash of all the content, once known
    parser: str = ""  # the model that parsed it, if it came as raw text
    parses: tuple[str, ...] = ()  # for raw text, the head and digest of its parses
    fitting: tuple[str, ...] = ()  # all the schemes that its labels fit equally well
    evidence: Evidence = field(default_factory=Evidence)
    language: str = UNDETERMINED
    labels_agents: bool = True

    @property
    def rules(self) -> Rules:
        """The settings that choose the rules for this file."""
        return Rules(self.scheme, self.language, self.labels_agents or self.scheme != "ud")


def is_document(file: File) -> bool:
    """Tell whether a file found in a folder is a README, a licence or an office document."""
    return file.in_folder and bool(_DOCUMENT_NAME.match(os.path.basename(file.name)))


def _head_hash(start: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(start[:HEAD_BYTES])


def file_head(file: File) -> str:
    """Return the hash of a file's first bytes."""
    with reading(file) as reader:
        return _head_hash(reader.read(HEAD_BYTES))


def _check_is_text(start: bytes) -> None:
    if start[257:262] == b"ustar" or start.startswith(_PACKED + _PACKED_AGAIN):
        raise UnrecognisedError(
            "this is an archive, such as tar or zip. Unpack it, and name what comes out."
        )
    if start.count(b"\0") > len(start) // 8:
        raise UnrecognisedError(
            "this is not UTF-8 text. If it is UTF-16, use --encoding utf-16.",
            line=1,
            columnar=start.count(b"\t\0") > 10,
        )
    if len(start) - len(start.translate(None, _CONTROL_BYTES)) > 16 + len(start) // 32:
        raise UnrecognisedError("this is not text.", columnar=False)
    if b"\t" in start and start.count(b"\r") > 2 * start.count(b"\n") + 1:
        raise UnrecognisedError("the lines end in CR alone. Save the file with LF or CRLF.", line=1)


def _choose_scheme(candidates: list[str], rows: list[list[str]], layout: Layout) -> str:
    """Take the first candidate, or spaCy's scheme if the file has universal tags and `ROOT`."""
    labels = column(rows, layout.deprel)
    if not candidates:
        commonest = sorted(set(labels), key=lambda label: (-labels.count(label), label))[:6]
        raise UnrecognisedError(
            f"the dependency labels ({', '.join(commonest)}) are of no known scheme. Convert the "
            f"corpus to Universal Dependencies, or force --scheme {'|'.join(SCHEMES)}."
        )
    if "ROOT" in labels and layout.name in ("conllu", *CONVERTERS) and "spacy" in candidates:
        return "spacy"
    return candidates[0]


def _samples(reader: Reader) -> Iterator[tuple[str, SampleRows, bool]]:
    """Yield (text, its token rows, whether it is the last) for ever longer starts of a file."""
    start = b""
    for size in SAMPLE_BYTES:
        start += reader.read(size - len(start))
        whole = len(start) < size
        _check_is_text(start)
        sample = start.decode(errors="replace").replace("\ufeff", "")
        if not whole and "\n" in sample:
            sample = sample[: sample.rindex("\n")]
        rows, last = token_rows(sample), whole or size == SAMPLE_BYTES[-1]
        if whole and not rows and not re.search(r"^\s*[^#\s]", sample, re.MULTILINE):
            return  # nothing but comments
        if last and not whole and b"\n" not in start and b"\r" not in start:
            problem = "this line is longer than the limit of 1 MB. Is it a parsed corpus?"
            raise UnrecognisedError(problem, line=1, columnar=False)
        if last or len(rows) >= ENOUGH_ROWS:
            yield sample, rows, last


def _inspect(file: File, format: Layout | str | None, scheme: str | None) -> Source | None:
    """Return what a file holds, or None if it is empty."""
    with reading(file) as reader:
        head = reader.read(HEAD_BYTES)
    format = format or converted_format(head)
    converted = format if isinstance(format, str) and format in CONVERTERS else None
    if converted:
        if not CONVERTERS[converted].recognises(head):
            raise UnrecognisedError(f"this is not in the format {converted}. Leave out --format.")
        format = replace(LAYOUTS["conllu"], name=converted)
    with reading_columns(file, converted) as reader:
        for sample, rows, last_try in _samples(reader):
            try:
                layout = recognise(sample, rows, format)
            except UnrecognisedError:
                if last_try:
                    raise
                continue
            rows = [row for row in rows if row[min(layout.id, len(row) - 1)].strip().isdigit()]
            labels = [label for label in column(rows, layout.deprel) if label not in ("_", "")]
            candidates = [scheme] if scheme else best_schemes(labels)
            evidence = gather_evidence(sample, rows, layout)
            if (len(candidates) == 1 and evidence.is_clear) or last_try:
                break
        else:
            return None
    labels_agents = True
    if "ud" in candidates:
        with reading_columns(file, converted) as reader:
            labels_agents = uses_agent_label(reader.read(SAMPLE_BYTES[-1]))
    scheme = _choose_scheme(candidates, rows, layout)
    source = Source(file, _head_hash(head), layout, scheme, fitting=tuple(candidates))
    source.evidence, source.labels_agents = evidence, labels_agents
    return source


def is_parsed(file: File) -> bool:
    """Tell whether a file holds parses, in a layout that is read or not."""
    try:
        return _inspect(file, None, None) is not None
    except UnrecognisedError as error:
        return error.parsed


def resolve_schemes(sources: list[Source], of_corpus: Iterable[str]) -> None:
    """Give a file that fits several schemes the one that the other files have."""
    evident = {*of_corpus, *(source.scheme for source in sources if len(source.fitting) == 1)}
    for source in sources:
        choices = (source.scheme, *source.fitting)
        source.scheme = next((name for name in choices if name in evident), source.scheme)


def note_all(message: str, names: list[str]) -> None:
    """Log one warning for any number of files."""
    if names:
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        log.warning("%s: %s%s", message, ", ".join(names[:5]), more)


def inspect(files: list[File], format: Layout | str | None, scheme: str | None) -> list[Source]:
    """Recognise each file. In a folder, pass over those that do not look like a corpus."""
    sources, passed_over = [], []
    for file in files:
        try:
            source = None if is_document(file) else _inspect(file, format, scheme)
        except UnrecognisedError as error:
            expected = error.columnar or _CORPUS_NAME.search(plain_name(file.name))
            if expected or not file.in_folder:
                raise InputError(file.name, error.line, str(error)) from None
            source = None
        if source:
            sources.append(source)
        else:
            passed_over.append(file.name)
    note_all("Passed over, as they are documents or hold no parsed sentences", passed_over)
    return sources
