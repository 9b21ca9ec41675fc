"""Cutting a file into pieces of whole sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import xxhash

from ..read.converters import CONVERTERS, reading_columns
from ..read.files import content_hash
from ..read.layouts import Layout
from ..read.sources import Source

MAX_SENTENCE_BYTES = 8_000_000
# Every line but a short comment or tag, which may begin a document.
_TOKEN_LINE = re.compile(rb"^(?![#<][^\t\n]{0,1000}$).+", re.MULTILINE)


@dataclass
class Piece:
    """Whole sentences of one file."""

    source: str
    first_line: int
    lines: int
    text: bytes
    left_out: tuple[int, str] | None = None  # the line and cause, if a sentence was blanked out


def _count_lines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def _first_token(layout: Layout) -> re.Pattern[bytes]:
    """Match the line break before a row with the first id. Such a row always starts a sentence."""
    return re.compile(rb"\n(?:[^\t\n]*\t){%d}%d[\t\r\n]" % (layout.id, layout.first_id))


def _last_sentence_start(text: bytes, first_token: re.Pattern[bytes]) -> int:
    """Return where the text's last sentence begins, or 0."""
    reach = 1024
    while True:
        starts = [
            match.start() + 1 for match in first_token.finditer(text, max(len(text) - reach, 0))
        ]
        if starts or reach >= len(text):
            return starts[-1] if starts else 0
        reach *= 8


def without_sentence(piece: Piece, cause: str) -> Piece:
    """Blank out a piece of one sentence, keeping its line breaks, comments and tags."""
    row = _TOKEN_LINE.search(piece.text)
    line = piece.first_line + piece.text.count(b"\n", 0, row.start() if row else 0)
    return replace(piece, text=_TOKEN_LINE.sub(b"", piece.text), left_out=(line, cause))


def halves(piece: Piece, layout: Layout) -> tuple[Piece, Piece] | None:
    """Cut a piece at its middle sentence. Return None if it has only one."""
    starts = [match.start() for match in _first_token(layout).finditer(b"\n" + piece.text)]
    if len(starts) < 2:
        return None
    cut = starts[len(starts) // 2]
    lines = _count_lines(piece.text[:cut])
    second = Piece(piece.source, piece.first_line + lines, piece.lines - lines, piece.text[cut:])
    return replace(piece, lines=lines, text=piece.text[:cut]), second


class _Cutter:
    """Takes a file's text in chunks, and holds back the sentence that each ends in."""

    def __init__(self, source: Source) -> None:
        self.name, self.first_token = source.file.name, _first_token(source.layout)
        self.line, self.rest = 1, b""
        self.dropping = False  # whether `rest` belongs to a sentence that is too long

    def _piece(self, text: bytes) -> Piece:
        piece = Piece(self.name, self.line, _count_lines(text), text)
        self.line += piece.lines
        return piece

    def _whole_sentences(self, chunk: bytes, ended: bool) -> bytes:
        if cut := len(chunk) if ended else _last_sentence_start(chunk, self.first_token):
            text, self.rest = b"".join([self.rest, memoryview(chunk)[:cut]]), chunk[cut:]
        else:
            text = self.rest + chunk
            cut = len(text) if ended else _last_sentence_start(text, self.first_token)
            text, self.rest = text[:cut], text[cut:]
        if self.dropping and text:
            start = self.first_token.search(b"\n" + text)
            cut = start.start() if start else len(text)
            text, self.dropping = _TOKEN_LINE.sub(b"", text[:cut]) + text[cut:], False
        return text + b"\n" if ended and not text.endswith(b"\n") else text

    def _drop_rest(self) -> Piece:
        text, line_break, begun = self.rest.rpartition(b"\n")
        if self.dropping and self.first_token.match(b"\n" + self.rest):
            self.dropping = False  # this is the next sentence already
        cause = f"the sentence is longer than the limit of {MAX_SENTENCE_BYTES // 10**6} MB"
        piece = without_sentence(self._piece(text + line_break), cause)
        if self.dropping:
            piece.left_out = None  # it was reported where it began
        self.rest = begun if len(begun) <= MAX_SENTENCE_BYTES // 2 else b"..."
        self.dropping = True
        return piece

    def feed(self, chunk: bytes, ended: bool) -> Iterator[Piece]:
        if text := self._whole_sentences(chunk, ended):
            yield self._piece(text)
        if len(self.rest) > MAX_SENTENCE_BYTES and (piece := self._drop_rest()):
            yield piece


def read_pieces(source: Source, block_bytes: int) -> Iterator[tuple[Piece, str, int, str | None]]:
    """Yield (piece, hash of the text so far, position on disk, the file's hash if it ends here)."""
    hasher, cutter, format = xxhash.xxh3_128(), _Cutter(source), source.layout.name
    with reading_columns(source.file, format) as reader:
        while len(chunk := reader.read(block_bytes)) == block_bytes:
            hasher.update(chunk)
            for piece in cutter.feed(chunk, ended=False):
                yield piece, hasher.hexdigest(), reader.position(), None
    hasher.update(chunk)
    digest = content_hash(source.file) if format in CONVERTERS else hasher.hexdigest()
    for piece in cutter.feed(chunk, ended=True):
        yield piece, hasher.hexdigest(), source.file.size, digest
