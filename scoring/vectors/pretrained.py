"""Pretrained vectors: word2vec and GloVe text, and .npz with `words` and `vectors`."""

import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xopen import xopen

from ...schema.errors import InputError
from ...schema.files import checksum
from ...schema.progress import Meter, Progress
from ...schema.words import normalise, split_word
from .. import cache

Array = NDArray[Any]
CHUNK_BYTES = 1 << 24


@dataclass
class Pretrained:
    """`words` are in lower case, in the file's order, which is usually by falling frequency."""

    words: pa.Array
    matrix: Array
    key: tuple[str, int, int]  # names the file's state, for caches that depend on it
    digest: str  # of its content

    def rows_of(self, words: Sequence[str]) -> Array:
        """The row for each `lemma-pos`, or -1. A file may hold such words, or bare lemmas."""
        lemmas = [split_word(word)[0] for word in words]
        spellings = [[w.replace(" ", "_") for w in ws] for ws in (words, lemmas)] + [words, lemmas]
        wanted = pa.array([word for spelling in spellings for word in spelling], pa.string())
        if len(wanted) < len(self.words):  # hashing all the file's words would cost more
            rows = np.flatnonzero(pc.is_in(self.words, wanted).to_numpy(zero_copy_only=False))
        else:
            rows = np.arange(len(self.words))
        places = pc.index_in(wanted, self.words.take(rows)).fill_null(len(rows)).to_numpy()
        options = np.append(rows, -1)[places].reshape(len(spellings), len(words))
        found: Array = options[np.argmax(options >= 0, axis=0), np.arange(len(words))]
        return found

    def vectors_of(self, words: Sequence[str]) -> tuple[list[str], Array]:
        rows = self.rows_of(words)
        found = [word for word, row in zip(words, rows.tolist(), strict=True) if row >= 0]
        return found, self.matrix[rows[rows >= 0]]


def _read_npz(path: Path) -> tuple[list[str], Array]:
    try:
        with np.load(path, allow_pickle=False) as file:
            words, matrix = file["words"].astype(str).tolist(), file["vectors"].astype(np.float32)
        if matrix.ndim != 2 or len(words) != len(matrix):
            raise ValueError(f"{len(words)} words, and vectors of shape {matrix.shape}")
    except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            path, None, f"cannot read it ({error}). Save np.savez(file, words=..., vectors=...)."
        ) from None
    return words, matrix


def _numbers(cells: list[bytes], width: int) -> Array:
    parts = pc.ascii_split_whitespace(pa.array(cells, pa.string()))
    if pc.any(pc.not_equal(pc.list_value_length(parts), width)).as_py():
        raise ValueError("a row has another width")
    numbers: Array = parts.flatten().cast(pa.float32()).to_numpy().reshape(len(cells), width)
    return numbers


def _parse(path: Path, lines: list[tuple[int, bytes]], width: int) -> tuple[list[str], Array]:
    """A word may hold spaces, as some of GloVe's do: the numbers are counted from the right."""
    try:
        words, cells = [], []
        for _, line in lines:
            *word, numbers = line.split(b" ", max(line.count(b" ") - width + 1, 1))
            words.append(b" ".join(word).decode("utf-8-sig"))
            cells.append(numbers)
        return words, _numbers(cells, width)
    except ValueError:
        if len(lines) > 1:  # halve, to find the line
            _parse(path, lines[: len(lines) // 2], width)
            _parse(path, lines[len(lines) // 2 :], width)
        raise InputError(
            path,
            lines[0][0],
            f"expected a word in UTF-8 and {width} numbers. Use word2vec's or GloVe's text format, "
            "not a binary one.",
        ) from None


def _read_text(path: Path) -> tuple[list[str], Array]:
    words: list[str] = []
    blocks, width, promised, seen = [], 0, None, 0
    with xopen(path, "rb", threads=0) as file:
        while chunk := file.readlines(CHUNK_BYTES):
            tidy = (line.rstrip().replace(b"\t", b" ") for line in chunk)
            lines = [(seen + n, line) for n, line in enumerate(tidy, 1) if line]
            seen += len(chunk)
            if lines and not width:
                first = lines[0][1].removeprefix("\ufeff".encode()).split()
                width = max(len(first) - 1, 1)
                if len(first) == 2 and all(map(bytes.isdigit, first)):  # word2vec's header
                    promised, width = map(int, first)
                    del lines[0]
            more, block = _parse(path, lines, width)
            words += more
            blocks.append(block)
    if not words or promised not in (None, len(words)):
        raise InputError(
            path,
            None,
            f"expected {promised or 'some'} vectors, found {len(words)}. Is it cut short?",
        )
    return words, np.concatenate([block for block in blocks if len(block)])


def _read(path: Path, progress: Progress | None) -> cache.Arrays:
    meter = Meter(progress, "Reading the vectors", 1, "file")
    try:
        words, matrix = _read_npz(path) if path.suffix.lower() == ".npz" else _read_text(path)
    except (OSError, EOFError) as error:
        raise InputError(path, None, f"cannot read it ({error}). Copy it again.") from None
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise InputError(
            path, None, f"the vector of {words[finite.argmin()]!r} is not finite. Remove it."
        )
    # Of `Apple` and `apple`, the one written in lower case is the noun.
    chosen: dict[str, int] = {}
    for row, word in enumerate(words):
        if (plain := normalise(word)) == word or plain not in chosen:
            chosen[plain] = row
    meter.advance()
    return {
        "words": pa.array(list(chosen), pa.string()),
        "matrix": matrix[list(chosen.values())],
        "digest": pa.array([checksum(path)[:16]]),
    }


def load_pretrained(file: str, progress: Progress | None = None) -> Pretrained:
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(file, None, "there is no such file of vectors.")
    state = path.stat()
    key = (os.path.realpath(path), state.st_size, max(state.st_mtime_ns, state.st_ctime_ns))
    arrays = cache.cached("pretrained", key, lambda: _read(path, progress))
    return Pretrained(arrays["words"], arrays["matrix"], key, arrays["digest"][0].as_py())
