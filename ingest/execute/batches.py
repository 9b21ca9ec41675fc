"""A batch of text, the unit of work and of checkpoints, and what is found in it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...schema.errors import InputError
from ...schema.manifest import Extraction
from ..arrays import Array, encode, where
from ..counts import Counts
from ..extract.counting import tally
from ..extract.occurrences import find_occurrences
from ..extract.rules import Rules
from ..extract.schemes import SCHEMES
from ..extract.semantic_roles import is_known_role
from ..extract.tags import UNKNOWN
from ..read.layouts import Layout
from ..read.rows import Block, NotUtf8Error, RoleCells, Rows, concatenate, read_block
from ..read.sentences import find_sentences
from ..text.staged import BatchText
from .pieces import Piece

BLOCK_BYTES = 1 << 21  # what is scanned at once, to stay in the processor's cache
EXAMPLES_KEPT = 20


@dataclass
class Findings:
    """What reading some text found, besides its counts."""

    sentences: int = 0
    tokens: int = 0
    left_out: int = 0
    without_lemma: int = 0
    unknown_tags: int = 0
    unknown_labels: dict[str, int] = field(default_factory=dict)
    faults: list[tuple[int, str]] = field(default_factory=list)  # the first few, by line
    known_roles: int = 0
    unknown_roles: dict[str, int] = field(default_factory=dict)

    def add(self, other: "Findings") -> None:
        """Add what was found in more text."""
        self.known_roles += other.known_roles
        if other.unknown_roles:
            self.unknown_roles = dict(Counter(self.unknown_roles) + Counter(other.unknown_roles))
        self.sentences += other.sentences
        self.tokens += other.tokens
        self.left_out += other.left_out
        self.without_lemma += other.without_lemma
        self.unknown_tags += other.unknown_tags
        if other.unknown_labels:
            self.unknown_labels = dict(Counter(self.unknown_labels) + Counter(other.unknown_labels))
        if other.faults:
            self.faults = sorted([*self.faults, *other.faults])[:EXAMPLES_KEPT]


def _blocks(pieces: list[Piece]) -> Iterator[bytes]:
    """Join small pieces into blocks that are worth scanning."""
    texts, size = [], 0
    for piece in pieces:
        texts.append(piece.text)
        size += len(piece.text)
        if size >= BLOCK_BYTES // 2 or piece is pieces[-1]:
            yield b"".join(texts)
            texts, size = [], 0


def _place(pieces: list[Piece], piece_lines: Array, line: int) -> tuple[int, int]:
    """From a line of the batch to its piece, and its line in the file."""
    at = int(np.searchsorted(piece_lines, line, "right")) - 1
    return at, pieces[at].first_line + line - int(piece_lines[at])


def _read(pieces: list[Piece], piece_lines: Array, layout: Layout, links: str) -> Rows:
    blocks: list[Block] = []
    try:
        for text in _blocks(pieces):
            blocks.append(read_block(text, layout, with_roles=links != "syntax"))
    except NotUtf8Error as error:
        at, line = _place(pieces, piece_lines, sum(block.lines for block in blocks) + error.line)
        raise InputError(
            pieces[at].source,
            line,
            "this line is not valid in the encoding used (UTF-8 by default). "
            "Name the file's encoding, such as --encoding latin-1.",
        ) from None
    return concatenate(blocks)


def _count_roles(roles: RoleCells, first_token: Array, findings: list[Findings]) -> None:
    """Add to each piece's findings how many of its role labels are PropBank's."""
    labels, cells = roles.label.values.to_pylist(), where(roles.column > 0)
    pieces = np.searchsorted(first_token, roles.row[cells], "right") - 1
    keys, counts = np.unique(pieces * len(labels) + roles.label.codes[cells], return_counts=True)
    for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
        found, label = findings[key // len(labels)], labels[key % len(labels)].strip()
        if is_known_role(label):
            found.known_roles += count
        elif label != "-":  # some files' empty cell
            found.add(Findings(unknown_roles={label: count}))


def count_batch(
    pieces: list[Piece], layout: Layout, rules: Rules, extraction: Extraction
) -> tuple[Counts, list[Findings], BatchText]:
    """Return the counts of all the pieces, the findings of each, and the text to keep."""
    piece_lines = np.cumsum([0, *(piece.lines for piece in pieces)])
    rows = _read(pieces, piece_lines, layout, extraction.links)
    sentences = find_sentences(rows, layout, piece_lines)
    marks = rows.marks
    del rows
    found = find_occurrences(sentences, layout, rules, extraction.links)
    numbers, spellings = encode(sentences.label.values)
    names = spellings.to_pylist()
    meanings = [SCHEMES[rules.scheme].meaning(name) for name in names]

    first_sentence = np.searchsorted(sentences.lines, piece_lines)
    first_token = np.append(sentences.starts, len(sentences.head))[first_sentence]

    def tokens_with(kinds: Array, codes: Array) -> Array:
        return where(kinds.take(codes) if kinds.any() else kinds[:0])

    def per_piece(kinds: Array) -> Array:
        return np.diff(np.searchsorted(tokens_with(kinds, sentences.word.codes), first_token))

    tallies = (
        np.diff(first_sentence),
        np.diff(first_token),
        np.zeros(len(pieces), int),
        per_piece(found.types.lacks_lemma),
        per_piece(found.types.word_class == UNKNOWN),
    )
    findings = [Findings(*row) for row in np.column_stack(tallies).tolist()]
    unknown = np.array([label is None for label in meanings], bool)[numbers]
    odd = tokens_with(unknown, sentences.label.codes)
    keys = (np.searchsorted(first_token, odd, "right") - 1) * len(names)
    keys, counts = np.unique(keys + numbers[sentences.label.codes[odd]], return_counts=True)
    for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
        findings[key // len(names)].unknown_labels[names[key % len(names)]] = count
    for line, cause in sentences.faults:
        at, line = _place(pieces, piece_lines, line)
        findings[at].add(Findings(left_out=1, faults=[(line, cause)]))
    for piece, found_in_piece in zip(pieces, findings, strict=True):
        if piece.left_out:
            found_in_piece.add(Findings(left_out=1, faults=[piece.left_out]))
    if sentences.roles:
        _count_roles(sentences.roles, first_token, findings)
    tallied, links = tally(found, extraction)
    return tallied, findings, BatchText(sentences, layout, found, links, piece_lines, marks)
