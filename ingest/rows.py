"""The one reader of all column formats: bytes to dictionary-coded token rows.

Only the positions of tabs and newlines are found for each token. Everything else is decided
once for each distinct value.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from themafit.ingest.arrays import Array, encode, ranges, truth, where
from themafit.ingest.layouts import Layout

TAB, NEWLINE, SPACE, HASH, OPEN_TAG = b"\t\n #<"
BYTE_ORDER_MARK = "\ufeff".encode()
WORD_FIELDS = ("form", "lemma", "upos", "xpos")
ARC_FIELDS = ("head", "deprel")

_SHORT_NUMBERS = pa.array(map(str, range(100)), pa.string())
_TWO_BYTES = np.full(1 << 16, -1, np.int32)
_TWO_BYTES[[int.from_bytes(f"{n}\t"[:2].encode(), "little") for n in range(100)]] = range(100)


class NotUtf8Error(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


@dataclass
class Coded:
    """A column as numbers that stand for its distinct values."""

    codes: Array
    values: pa.Array

    @staticmethod
    def concatenate(parts: list["Coded"]) -> "Coded":
        renumber, values = encode(pa.chunked_array([part.values for part in parts]))
        tables = np.split(renumber, np.cumsum([len(part.values) for part in parts]))
        codes = np.empty(sum(len(part.codes) for part in parts), np.intp)  # as `take` wants them
        start = 0
        for table, part in zip(tables, parts, strict=False):
            stop = start + len(part.codes)
            table.astype(np.intp).take(part.codes, out=codes[start:stop], mode="clip")
            start = stop
        return Coded(codes, values)


@dataclass
class RoleCells:
    """The filled cells from the predicate column on. Column 0 is the predicate column."""

    row: Array
    column: Array
    label: Coded


@dataclass
class Rows:
    """Every line that is not blank, markup or a comment. Lines count from 0."""

    lines: int
    line: Array
    width: Array
    gaps: Array  # the blank and markup lines
    id: Coded
    word: Coded  # the columns that span WORD_FIELDS, tabs included
    arc: Coded  # the same for ARC_FIELDS
    roles: RoleCells | None


def span_of(layout: Layout, fields: tuple[str, ...]) -> tuple[int, int]:
    columns = [at for field in fields if (at := getattr(layout, field)) is not None]
    return min(columns), max(columns)


def split_span(values: pa.Array, layout: Layout, fields: tuple[str, ...]) -> dict[str, pa.Array]:
    """Take spans apart into the fields that the layout has."""
    cells = pc.split_pattern(pc.ascii_rtrim(values, "\r"), "\t")
    bounds = cells.offsets.to_numpy()
    first = span_of(layout, fields)[0]
    # A broken row has too few cells; what it gets does not matter, as its sentence is left out.
    return {
        field: cells.values.take(np.minimum(bounds[:-1] + (at - first), bounds[1:] - 1))
        for field in fields
        if (at := getattr(layout, field)) is not None
    }


def _slices(text: pa.Buffer, starts: Array, ends: Array) -> Coded:
    """Code ordered pieces of the text without copying: what lies between them is marked null."""
    offsets = np.zeros(2 * len(starts) + 1, np.int32)
    offsets[1::2], offsets[2::2] = starts, ends
    every_second = pa.py_buffer(b"\xaa" * (len(starts) // 4 + 1))
    buffers = [every_second, pa.py_buffer(offsets), text]
    pieces = pa.Array.from_buffers(pa.string(), 2 * len(starts), buffers, len(starts))
    encoded = pieces.dictionary_encode()
    codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(pieces))
    return Coded(codes[1::2], encoded.dictionary)


def _check_utf8(text: bytes) -> None:
    offsets = pa.py_buffer(np.array([0, len(text)], np.int32))
    whole = pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(text)])
    try:
        whole.validate(full=True)
    except pa.ArrowInvalid:
        try:
            text.decode()  # Arrow is quicker, but only Python says where
        except UnicodeDecodeError as error:
            raise NotUtf8Error(text.count(b"\n", 0, error.start)) from None
        raise


class _Lines:
    """Where each line and each of its cells lies in a block of text."""

    def __init__(self, text: bytes) -> None:
        self.text = pa.py_buffer(text)
        self.data = data = np.frombuffer(text, np.uint8)
        stops = where(data <= NEWLINE)
        kinds = data.take(stops, mode="clip")
        if kinds.min() < TAB:
            stops, kinds = stops[kinds >= TAB], kinds[kinds >= TAB]
        self.stops = stops
        # `first` and `last` are the places in `stops` where a line's first and last cells end.
        self.last = where(kinds == NEWLINE)
        self.first = np.append(0, self.last[:-1] + 1)
        self.end = stops.take(self.last)
        self.start = np.append(0, self.end[:-1] + 1)
        marks = where(data.take(self.start) == BYTE_ORDER_MARK[0])
        for offset in (1, 2):
            marks = marks[data[self.start[marks] + offset] == BYTE_ORDER_MARK[offset]]
        self.start[marks] += len(BYTE_ORDER_MARK)

    def keep(self, lines: Array) -> None:
        self.start, self.first, self.last = (
            a.take(lines) for a in (self.start, self.first, self.last)
        )

    def _bounds(self, left: int, right: int) -> tuple[Array, Array]:
        ends = self.stops.take(np.minimum(self.first + right, self.last))
        if left == 0:
            return self.start, ends
        starts = self.stops.take(self.first + (left - 1), mode="clip") + 1
        return np.minimum(starts, ends), ends

    def span(self, left: int, right: int) -> Coded:
        return _slices(self.text, *self._bounds(left, right))

    def short_numbers(self, column: int) -> Coded:
        """As `span`. Most cells hold one or two digits, and are looked up without hashing."""
        starts, ends = self._bounds(column, column)
        second = self.data.take(starts + 1, mode="clip").astype(np.uint16)
        codes = _TWO_BYTES.take(second << 8 | self.data.take(starts))
        others = where((codes < 0) | (ends - starts > 2))
        rest = _slices(self.text, starts[others], ends[others])
        codes[others] = rest.codes + len(_SHORT_NUMBERS)
        return Coded(codes, pa.concat_arrays([_SHORT_NUMBERS, rest.values]))

    def role_cells(self, predicate: int) -> RoleCells:
        first = self.first + predicate
        row, stop = ranges(first, np.maximum(self.last - first + 1, 0))
        starts, ends = self.stops[stop - 1] + 1, self.stops[stop]
        filled = where((self.data[starts] > SPACE) & (self.data[starts] != ord("_")))
        labels = _slices(self.text, starts[filled], ends[filled])
        return RoleCells(row[filled], (stop - first[row])[filled], labels)


def read_block(text: bytes, layout: Layout, *, with_roles: bool) -> Rows:
    """Read whole lines. The text ends in a newline."""
    _check_utf8(text)
    lines = _Lines(text)
    width = lines.last - lines.first + 1
    opening = lines.data.take(lines.start)
    comment, tag = opening == HASH, opening == OPEN_TAG
    if layout.id > 0:  # `#` and `<` may be words
        comment &= width != layout.width
        tag &= width != layout.width
    gap = opening == NEWLINE
    unsure = where(((opening <= SPACE) & ~gap) | tag)
    whole = _slices(lines.text, lines.start[unsure], lines.end[unsure])
    gap[unsure] = truth(pc.match_substring_regex(whole.values, r"^\s*(<.*>)?\s*$"))[whole.codes]
    tokens = where(~(gap | comment))
    lines.keep(tokens)
    return Rows(
        lines=len(width),
        line=tokens,
        width=width[tokens].astype(np.int32),
        gaps=where(gap),
        id=lines.short_numbers(layout.id),
        word=lines.span(*span_of(layout, WORD_FIELDS)),
        arc=lines.span(*span_of(layout, ARC_FIELDS)),
        roles=lines.role_cells(layout.predicate) if with_roles and layout.predicate else None,
    )


def _shifted(arrays: list[Array], sizes: list[int]) -> Array:
    starts = np.cumsum([0, *sizes])
    return np.concatenate([array + start for array, start in zip(arrays, starts, strict=False)])


def concatenate(blocks: list[Rows]) -> Rows:
    lines = [block.lines for block in blocks]
    roles = None
    if cells := [block.roles for block in blocks if block.roles]:
        roles = RoleCells(
            _shifted([cell.row for cell in cells], [len(block.line) for block in blocks]),
            np.concatenate([cell.column for cell in cells]),
            Coded.concatenate([cell.label for cell in cells]),
        )
    return Rows(
        lines=sum(lines),
        line=_shifted([block.line for block in blocks], lines),
        width=np.concatenate([block.width for block in blocks]),
        gaps=_shifted([block.gaps for block in blocks], lines),
        id=Coded.concatenate([block.id for block in blocks]),
        word=Coded.concatenate([block.word for block in blocks]),
        arc=Coded.concatenate([block.arc for block in blocks]),
        roles=roles,
    )
