"""From token rows to well-formed sentences. A faulty sentence is left out whole."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array, marked, truth, where
from .layouts import Layout
from .rows import (
    ARC_FIELDS,
    NOT_A_WORD,
    WORD_FIELDS,
    Coded,
    RoleCells,
    TokenRows,
    numbers,
    split_span,
)
from .spelling import plain_spelling

MAX_TOKENS = 10_000
ROOT = -1


@dataclass
class Sentences:
    """The tokens of the well-formed sentences, concatenated."""

    starts: Array
    lines: Array  # where each sentence starts
    head: Array  # a position, or ROOT
    token_type: Array  # a number in each of `fields`
    fields: dict[str, pa.Array]  # the distinct tokens, in those of WORD_FIELDS that the file has
    label: Coded
    roles: RoleCells | None
    faults: list[tuple[int, str]]  # the line and cause for each sentence left out


def _keep_cells(roles: RoleCells | None, kept: Array) -> RoleCells | None:
    if roles is None:
        return None
    cells = kept[roles.row]
    rows = (np.cumsum(kept) - 1)[roles.row[cells]]
    return RoleCells(rows, roles.column[cells], Coded(roles.label.codes[cells], roles.label.values))


def _in_cycles(head: Array, longest: int) -> Array:
    """Return the tokens from which no root is reached, by pointer doubling."""
    top = len(head)
    above = np.append(head, top)
    above[where(head == ROOT)] = top  # looking up -1 is slow
    for _ in range(3):
        above = above.take(above)
    lost = where(above != top)
    for _ in range(3, longest.bit_length()):
        above[lost] = further = above.take(above.take(lost))
        lost = lost[further != top]
    return lost


def _sentence_starts(ids: Array, line: Array, broken: Array, breaks: Array) -> Array:
    """Mark the rows with id 1, and those after a blank line or tag unless the ids continue."""
    starts: Array = ids == 1
    starts[:1] = True
    after = np.searchsorted(line, breaks)
    after = after[(after > 0) & (after < len(ids))]
    goes_on = (ids[after] == ids[after - 1] + 1) | (broken[after] & broken[after - 1])
    starts[after[~goes_on]] = True
    return starts


class _Faults:
    """The first fault found in each sentence."""

    def __init__(self, starts: Array, line: Array) -> None:
        self.starts, self.line = starts, line
        self.found: dict[int, tuple[int, str]] = {}

    def add(self, rows: Array, cause: str, detail: Array | None = None) -> None:
        sentences, first = np.unique(np.searchsorted(self.starts, rows, "right"), return_index=True)
        for sentence, row in zip(sentences.tolist(), rows[first].tolist(), strict=True):
            text = cause if detail is None else cause.format(detail[row])
            self.found.setdefault(sentence - 1, (int(self.line[row]), text))


def _check_roles(faults: _Faults, roles: RoleCells, lengths: Array, role_columns: Array) -> None:
    """Check that each sentence has as many role columns as predicates."""
    sentence = np.repeat(np.arange(len(lengths)), lengths)[roles.row]
    predicates = np.bincount(sentence[roles.column == 0], minlength=len(lengths))
    faults.add(roles.row[roles.column > predicates[sentence]], "a role column has no predicate")
    too_few = np.maximum.reduceat(role_columns, faults.starts) < predicates
    faults.add(faults.starts[too_few], "a predicate has no role column")


def _heads(arc: dict[str, pa.Array], arcs: Array, ids: Array, first_id: int) -> Array:
    """Return each token's head as an id from 1: 0 for a root, and below 0 for no number."""
    written = numbers(arc["head"])
    labels = pc.ascii_lower(pc.ascii_trim_whitespace(arc["deprel"]))
    is_root = truth(pc.equal(labels, "root"))
    if first_id == 0:
        written = np.where(written >= 0, written + 1, np.where(is_root, 0, written))
    heads: Array = written.take(arcs)
    if (suspect := is_root & (written > 0)).any():  # spaCy's roots head themselves
        heads[suspect.take(arcs) & (heads == ids)] = 0
    return heads


def _check_is_parsed(faults: _Faults, arc: dict[str, pa.Array], arcs: Array) -> None:
    """Leave out sentences without labels, which a parser writes when it gives up."""
    blank = truth(pc.is_in(pc.ascii_trim_whitespace(arc["deprel"]), pa.array(["_", ""])))
    if blank.any():
        unlabelled = np.logical_and.reduceat(blank.take(arcs), faults.starts)
        faults.add(faults.starts[unlabelled], "the sentence is not parsed")


def find_sentences(rows: TokenRows, layout: Layout, piece_lines: Array) -> Sentences:
    """Group rows into checked sentences. One also starts at each of `piece_lines`."""
    ids, line, width, roles = rows.id, rows.line, rows.width, rows.roles
    words, arcs = rows.word.codes, rows.arc.codes
    if not (kept := ids != NOT_A_WORD).all():
        ids, line, width, words, arcs = (a[kept] for a in (ids, line, width, words, arcs))
        roles = _keep_cells(roles, kept)
    if layout.first_id == 0:
        ids = ids + (ids >= 0)
    broken = width < layout.width if layout.predicate else width != layout.width
    opens = _sentence_starts(ids, line, broken, rows.gaps)
    new_pieces = np.searchsorted(line, piece_lines.astype(line.dtype))
    opens[new_pieces[new_pieces < len(ids)]] = True
    starts = where(opens)
    lengths = np.diff(starts, append=len(ids))

    faults = _Faults(starts, line)
    faults.add(where(broken), f"expected {layout.width} columns, found {{}}", width)
    faults.add(starts[lengths > MAX_TOKENS], f"the sentence has over {MAX_TOKENS:,} tokens")
    before = np.repeat((starts - 1).astype(np.int32), lengths)
    expected = np.arange(len(ids), dtype=np.int32) - before
    as_written = expected if layout.first_id else expected - 1
    faults.add(where(ids != expected), "the token id should be {}", as_written)
    arc = split_span(rows.arc.values, layout, ARC_FIELDS)
    heads = _heads(arc, arcs, ids, layout.first_id)
    _check_is_parsed(faults, arc, arcs)
    faults.add(where(heads < 0), "the head is not a token id")
    outside = where(heads > np.repeat(lengths.astype(np.int32), lengths))
    faults.add(outside, "head {} is outside the sentence", heads)
    head = np.add(heads, before, dtype=np.intp)
    head[where(heads <= 0)] = head[outside] = ROOT
    faults.add(_in_cycles(head, int(lengths.max(initial=0))), "the heads form a cycle")
    if roles and layout.predicate and len(ids):
        _check_roles(faults, roles, lengths, width - layout.predicate - 1)

    lines = line[starts]
    if faults.found:
        sound = ~marked(len(starts), np.array(list(faults.found)))
        kept = np.repeat(sound, lengths)
        head = np.append(np.cumsum(kept) - 1, ROOT)[head[kept]]
        words, arcs, roles = words[kept], arcs[kept], _keep_cells(roles, kept)
        lines, starts = lines[sound], np.cumsum(lengths[sound]) - lengths[sound]
    fields = split_span(plain_spelling(rows.word.values, layout), layout, WORD_FIELDS)
    label = Coded(arcs, arc["deprel"])
    return Sentences(
        starts, lines, head, words, fields, label, roles, sorted(faults.found.values())
    )
