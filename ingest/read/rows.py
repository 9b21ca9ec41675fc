"""The one reader of all column formats: bytes to dictionary-coded token rows.

Only the positions of tabs and newlines are found for each token. Everything else is decided
once for each distinct value.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array, ranges, truth, where
from .layouts import Layout

TAB, NEWLINE, SPACE, HASH, OPEN_TAG = b"\t\n #<"
BYTE_ORDER_MARK = "\ufeff".encode()
WORD_FIELDS = ("form", "lemma", "upos", "xpos", "feats")
ARC_FIELDS = ("head", "deprel")
NO_NUMBER, NOT_A_WORD = -1, -2
_DOCUMENT_MARK = r"^(?:#\s*(?:newdoc|meta::)|</?(?i:text|doc)[\s>])"

_TWO_BYTES = np.full(1 << 16, NO_NUMBER, np.int32)
_TWO_BYTES[[int.from_bytes(f"{n}\t"[:2].encode(), "little") for n in range(100)]] = range(100)


class NotUtf8Error(Exception):
    """A line of a block, counted from 0, is not valid UTF-8."""

    def __init__(self, line: int) -> None:
        self.line = line


@dataclass
class Coded:
    """A column as numbers that stand for its distinct values."""

    codes: Array
    values: pa.Array

    @staticmethod
    def of(slices: Sequence[pa.Array]) -> "Coded":
        """Code the concatenated results of `_slices`."""
        chunks = pa.chunked_array(slices, pa.string()).dictionary_encode().chunks
        if not chunks:
            return Coded(np.empty(0, np.intp), pa.array([], pa.string()))
        codes = [np.frombuffer(c.indices.buffers()[1], np.int32, len(c))[1::2] for c in chunks]
        return Coded(np.concatenate(codes, dtype=np.intp), chunks[-1].dictionary)


@dataclass
class RoleCells:
    """The filled cells from the predicate column on. Column 0 is the predicate column."""

    row: Array
    column: Array
    label: Coded


@dataclass
class RowBlock:
    """The `TokenRows` of one block of text, with cells that are not yet coded."""

    lines: int
    line: Array
    width: Array
    gaps: Array
    id: Array  # NO_NUMBER for those in `other_ids`
    other_ids: pa.Array  # the ids that are not one or two digits, as text
    word: pa.Array
    arc: pa.Array
    roles: tuple[Array, Array, pa.Array] | None
    marks: list[tuple[int, str]]


@dataclass
class TokenRows:
    """Every line that is not blank, markup or a comment. Lines count from 0."""

    line: Array
    width: Array
    gaps: Array  # the blank and markup lines
    id: Array  # as `numbers` gives them
    word: Coded  # the columns that span WORD_FIELDS, tabs included
    arc: Coded  # the same for ARC_FIELDS
    roles: RoleCells | None
    marks: list[tuple[int, str]]  # the comments and tags that are about documents, by line


def span_of(layout: Layout, fields: tuple[str, ...]) -> tuple[int, int]:
    """Return the first and the last of the columns that hold these fields."""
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


def numbers(texts: pa.Array) -> Array:
    """Parse token ids. Ranges and empty nodes give NOT_A_WORD, and other text NO_NUMBER."""
    texts = pc.ascii_trim_whitespace(texts)
    digits = pc.and_(pc.ascii_is_decimal(texts), pc.less(pc.binary_length(texts), 10))
    found: Array = pc.if_else(digits, texts, str(NO_NUMBER)).cast(pa.int32()).to_numpy().copy()
    if len(others := where(found < 0)):
        is_range = pc.match_substring_regex(texts.take(others), r"^[0-9]+[-.][0-9]+$")
        found[others[truth(is_range)]] = NOT_A_WORD
    return found


def _slices(text: pa.Buffer, starts: Array, ends: Array) -> pa.Array:
    """Return ordered slices of the text without copying, with a null before each."""
    offsets = np.zeros(2 * len(starts) + 1, np.int32)
    offsets[1::2], offsets[2::2] = starts, ends
    every_second = pa.py_buffer(b"\xaa" * (len(starts) // 4 + 1))
    buffers = [every_second, pa.py_buffer(offsets), text]
    return pa.Array.from_buffers(pa.string(), 2 * len(starts), buffers, len(starts))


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


def _may_be_marks(first: Array, second: Array, third: Array) -> Array:
    """Rule out most lines by their first bytes, which is much faster than `_DOCUMENT_MARK`."""
    letter = np.where((second <= SPACE) | (second == ord("/")), third, second) | 0x20  # lower case
    in_comment = (letter == ord("n")) | (letter == ord("m")) | (third <= SPACE)
    in_tag = (letter == ord("t")) | (letter == ord("d"))
    possible: Array = np.where(first == HASH, in_comment, in_tag)
    return possible


class _Lines:
    """Where each line and each of its cells lies in a block of text."""

    def __init__(self, text: bytes) -> None:
        self.text = pa.py_buffer(text)
        self.data = data = np.frombuffer(text, np.uint8)
        stops = np.flatnonzero(data <= NEWLINE)
        kinds = data.take(stops, mode="clip")
        if kinds.min() < TAB:
            stops, kinds = stops[kinds >= TAB], kinds[kinds >= TAB]
        self.stops = stops
        # `first` and `last` are the places in `stops` where a line's first and last cells end.
        last = where(kinds == NEWLINE)
        self.first = np.append(0, last[:-1] + 1)
        self.width = last - self.first + 1
        self.end = stops.take(last)
        self.start = np.append(0, self.end[:-1] + 1)
        self.opening = data.take(self.start)  # each line's first byte
        marks = where(self.opening == BYTE_ORDER_MARK[0])
        for offset in (1, 2):
            marks = marks[data[self.start[marks] + offset] == BYTE_ORDER_MARK[offset]]
        self.start[marks] += len(BYTE_ORDER_MARK)
        self.opening[marks] = data[self.start[marks]]
        self._ends_by_column: dict[int, Array] = {}

    def keep(self, lines: Array) -> None:
        """Drop the other lines. Call this before asking for any cells."""
        self.start, self.end, self.first = (
            a.take(lines) for a in (self.start, self.end, self.first)
        )
        self.width = self.width.take(lines)

    def _cell_ends(self, column: int) -> Array:
        if column not in self._ends_by_column:
            ends = self.stops[min(column, len(self.stops) - 1) :].take(self.first, mode="clip")
            self._ends_by_column[column] = np.minimum(ends, self.end, out=ends)
        return self._ends_by_column[column]

    def _bounds(self, left: int, right: int) -> tuple[Array, Array]:
        """Return where a span of columns starts and ends. In a short row it stops at the end."""
        ends = self._cell_ends(right)
        return np.minimum(self._cell_ends(left - 1) + 1, ends) if left else self.start, ends

    def span(self, left: int, right: int) -> pa.Array:
        return _slices(self.text, *self._bounds(left, right))

    def ids(self, column: int) -> tuple[Array, pa.Array]:
        """Look up the ids of one or two digits in a table. Return them, and the others' text."""
        starts, ends = self._bounds(column, column)
        second = self.data.take(starts + 1, mode="clip").astype(np.uint16)
        ids: Array = _TWO_BYTES.take(second << 8 | self.data.take(starts))
        others = where((ids < 0) | (ends - starts > 2))
        ids[others] = NO_NUMBER
        return ids, _slices(self.text, starts[others], ends[others])

    def document_marks(self, lines: Array) -> list[tuple[int, str]]:
        """Return those of the lines that begin or describe a document."""
        first_three = self.data.take(self.start[lines] + np.arange(3)[:, None], mode="clip")
        if not len(lines := lines[_may_be_marks(*first_three)]):
            return []
        texts = _slices(self.text, self.start[lines], self.end[lines])
        marks = pc.match_substring_regex(texts, _DOCUMENT_MARK).fill_null(False)
        at = lines[truth(marks)[1::2]]
        return list(zip(at.tolist(), texts.filter(marks).to_pylist(), strict=True))

    def role_cells(self, predicate: int) -> tuple[Array, Array, pa.Array]:
        first = self.first + predicate
        row, stop = ranges(first, np.maximum(self.width - predicate, 0))
        starts, ends = self.stops[stop - 1] + 1, self.stops[stop]
        filled = where((self.data[starts] > SPACE) & (self.data[starts] != ord("_")))
        labels = _slices(self.text, starts[filled], ends[filled])
        return row[filled], (stop - first[row])[filled], labels


def read_block(text: bytes, layout: Layout, *, with_roles: bool) -> RowBlock:
    """Read whole lines. The text ends in a newline."""
    _check_utf8(text)
    lines = _Lines(text)
    width, opening = lines.width, lines.opening
    comment, tag = opening == HASH, opening == OPEN_TAG
    if layout.id > 0:  # `#` and `<` may be words
        comment &= width != layout.width
        tag &= width != layout.width
    gap = opening == NEWLINE
    if len(unsure := where(((opening <= SPACE) & ~gap) | tag)):
        whole = Coded.of([_slices(lines.text, lines.start[unsure], lines.end[unsure])])
        is_gap = pc.match_substring_regex(whole.values, r"^\s*(<.*>)?\s*$")
        gap[unsure] = truth(is_gap)[whole.codes]
    tokens = where(~(gap | comment))
    marks = lines.document_marks(where(comment | (tag & gap)))
    lines.keep(tokens)
    ids, other_ids = lines.ids(layout.id)
    return RowBlock(
        lines=len(width),
        line=tokens.astype(np.int32),
        width=lines.width.astype(np.int32),
        gaps=where(gap),
        id=ids,
        other_ids=other_ids,
        word=lines.span(*span_of(layout, WORD_FIELDS)),
        arc=lines.span(*span_of(layout, ARC_FIELDS)),
        roles=lines.role_cells(layout.predicate) if with_roles and layout.predicate else None,
        marks=marks,
    )


def _shifted(arrays: Sequence[Array], sizes: list[int]) -> Array:
    starts = accumulate(sizes, initial=0)
    shifted = (np.add(a, start, dtype=np.int32) for a, start in zip(arrays, starts, strict=False))
    return np.concatenate(list(shifted))


def concatenate(blocks: list[RowBlock]) -> TokenRows:
    """Join consecutive blocks, and code their cells."""
    lines = [block.lines for block in blocks]
    roles = None
    if cells := [block.roles for block in blocks if block.roles]:
        rows, columns, labels = zip(*cells, strict=True)
        sizes = [len(block.line) for block in blocks]
        roles = RoleCells(_shifted(rows, sizes), np.concatenate(columns), Coded.of(labels))
    ids = np.concatenate([block.id for block in blocks])
    others = Coded.of([block.other_ids for block in blocks])
    ids[where(ids == NO_NUMBER)] = numbers(others.values).take(others.codes)
    return TokenRows(
        line=_shifted([block.line for block in blocks], lines),
        width=np.concatenate([block.width for block in blocks]),
        gaps=_shifted([block.gaps for block in blocks], lines),
        id=ids,
        word=Coded.of([block.word for block in blocks]),
        arc=Coded.of([block.arc for block in blocks]),
        roles=roles,
        marks=[
            (start + line, text)
            for block, start in zip(blocks, accumulate(lines, initial=0), strict=False)
            for line, text in block.marks
        ],
    )
