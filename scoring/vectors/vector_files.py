"""Reading files of vectors: word2vec's text and binary formats, GloVe's text, and .npz."""

import codecs
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xopen import xopen

from ...schema.errors import InputError

Array = NDArray[Any]
Block = tuple[list[bytes], bytes]  # some keys, and their vectors as 32-bit floats
CHUNK_BYTES = 1 << 24
LONGEST_KEY = 10_000

_HEADER = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")  # word2vec's: rows, then dimensions
_ENDS_IN_NUMBERS = re.compile(rb"\S[ \t][-+.\deE \t]*\d\s*$")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")
_OTHER_FILES = {
    b"\xba\x16\x4f\x2f": "a fastText model. Use the .vec file that comes with it.",
    b"\x80": "a pickle, as gensim saves. Save the vectors with save_word2vec_format.",
    b"\x93NUMPY": "a matrix without words. Save np.savez(file, words=..., vectors=...).",
    codecs.BOM_UTF16_LE: "UTF-16 text. Save it as UTF-8.",
    codecs.BOM_UTF16_BE: "UTF-16 text. Save it as UTF-8.",
}


def _read_npz(path: Path) -> tuple[list[bytes], Array]:
    try:
        with np.load(path, allow_pickle=False) as file:
            words, matrix = file["words"], file["vectors"].astype(np.float32)
        if matrix.ndim != 2 or len(words) != len(matrix):
            raise ValueError(f"{len(words)} words, and vectors of shape {matrix.shape}")
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(
            path, None, f"cannot read it ({error}). Save np.savez(file, words=..., vectors=...)."
        ) from None
    return [w if isinstance(w, bytes) else str(w).encode() for w in words.tolist()], matrix


def _only_member(path: Path, archive: zipfile.ZipFile) -> str:
    """Return the name of the archive's one file, apart from a licence, a README or hidden files."""
    names = [
        name
        for name in archive.namelist()
        if not name.endswith("/")
        and not PurePosixPath(name).name.lower().startswith((".", "readme", "licen"))
    ]
    if len(names) != 1:
        listed = ", ".join(names[:8]) or "no file"
        raise InputError(path, None, f"it holds {listed}. Unpack it, and name one file of vectors.")
    return names[0]


@contextmanager
def _unpacking(path: Path) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        raw = stack.enter_context(open(path, "rb"))
        if raw.peek(4).startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(raw))
            yield stack.enter_context(archive.open(_only_member(path, archive)))
        else:
            yield stack.enter_context(xopen(raw, "rb", threads=0))


def _numbers(cells: list[bytes], width: int) -> bytes:
    parts = pc.ascii_split_whitespace(pa.array(cells, pa.string()))
    if pc.any(pc.not_equal(pc.list_value_length(parts), width)).as_py():
        raise ValueError("a row has another width")
    return bytes(parts.flatten().cast(pa.float32()).to_numpy().tobytes())


def _parse_lines(path: Path, lines: list[tuple[int, bytes]], width: int) -> Block:
    """A key may hold spaces, as some of GloVe's do: the numbers are counted from the right."""
    try:
        keys, cells = [], []
        for _, line in lines:
            *key, numbers = line.split(b" ", max(line.count(b" ") - width + 1, 1))
            keys.append(b" ".join(key))
            cells.append(numbers)
        return keys, _numbers(cells, width)
    except ValueError:
        if len(lines) > 1:  # halve, to find the line
            _parse_lines(path, lines[: len(lines) // 2], width)
            _parse_lines(path, lines[len(lines) // 2 :], width)
        message = f"expected a word and {width} numbers, with single spaces or tabs between them."
        raise InputError(path, lines[0][0], message) from None


def _text_blocks(path: Path, chunks: Iterator[bytes], width: int, line: int) -> Iterator[Block]:
    rest = b""
    for chunk in chain(chunks, [b"\n"]):
        *whole, rest = (rest + chunk).replace(b"\t", b" ").split(b"\n")
        if len(rest) > CHUNK_BYTES + LONGEST_KEY + 100 * width:
            raise InputError(path, line, "this line does not end. Is it a file of vectors?")
        lines = [(n, tidy) for n, text in enumerate(whole, line) if (tidy := text.rstrip())]
        line += len(whole)
        yield _parse_lines(path, lines, width)


def _binary_blocks(path: Path, chunks: Iterator[bytes], width: int) -> Iterator[Block]:
    """Each record is a key, a space and the floats. Some programs add a line break."""
    record = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (LONGEST_KEY, 4 * width), re.DOTALL)
    rest = b""
    for chunk in chunks:
        data, at, keys, vectors = rest + chunk, 0, [], []
        while found := record.match(data, at):
            keys.append(found[1])
            vectors.append(found[2])
            at = found.end()
        if len(rest := data[at:]) > LONGEST_KEY + 4 * width + 2:
            break
        yield keys, b"".join(vectors)
    if rest.strip():
        message = f"it ends within a vector, or its vectors are not {width} floats of 32 bits."
        raise InputError(path, None, f"{message} Is it cut short?")


def _is_binary(body: bytes) -> bool:
    first_line = body[:100_000].lstrip().partition(b"\n")[0]
    numbers = first_line.partition(b" ")[2]
    if numbers.isascii() and len(numbers) > 2 and _ENDS_IN_NUMBERS.search(first_line):
        return False
    return bool(_NOT_TEXT.search(body[:1000].decode(errors="replace")[:-1]))


def _read_stream(path: Path, file: IO[bytes]) -> tuple[list[bytes], Array]:
    start = file.read(max(CHUNK_BYTES, 1 << 20)).removeprefix(codecs.BOM_UTF8)
    for magic, what in _OTHER_FILES.items():
        if start.startswith(magic):
            raise InputError(path, None, f"this is {what}")
    header = _HEADER.match(start)
    body = start[header.end() :] if header else start
    width = max(int(header[2]) if header else len(body.lstrip().partition(b"\n")[0].split()) - 1, 1)
    chunks = chain([body], iter(lambda: file.read(CHUNK_BYTES), b""))
    if header and _is_binary(body):
        blocks = _binary_blocks(path, chunks, width)
    else:
        blocks = _text_blocks(path, chunks, width, header[0].count(b"\n") + 1 if header else 1)
    keys, floats = [], bytearray()
    for more_keys, more_floats in blocks:
        keys += more_keys
        floats += more_floats
    if not keys or (header and int(header[1]) != len(keys)):
        promised = f"{int(header[1]):,}" if header else "some"
        message = f"expected {promised} vectors, found {len(keys):,}. Is it cut short?"
        raise InputError(path, None, message)
    return keys, np.frombuffer(floats, "<f4").reshape(len(keys), width)


def read_vector_file(path: Path) -> tuple[list[bytes], Array]:
    """Return the keys as the file spells them, and a writable matrix with a row for each."""
    try:
        if path.suffix.lower() == ".npz":
            return _read_npz(path)
        with _unpacking(path) as file:
            return _read_stream(path, file)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(path, None, f"cannot read it ({error}). Copy it again.") from None
