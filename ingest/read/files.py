"""Finding users' files, and reading them as UTF-8 whatever their compression."""

import bz2
import codecs
import io
import lzma
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import xxhash
from xopen import xopen

from ...schema.errors import InputError, OptionError

STANDARD_INPUT = "-"
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


@dataclass
class File:
    """An input file."""

    name: str  # for messages
    path: Path  # where to read it
    origin: str  # its real path, which the index records; empty for a pipe
    size: int
    modified: int
    in_folder: bool = False
    encoding: str | None = None


def plain_name(name: str) -> str:
    """Return a file's name or path without its compression suffix."""
    stem, suffix = os.path.splitext(name)
    return stem if suffix.lower() in COMPRESSED else name


def is_pipe(path: Path) -> bool:
    """Tell whether a path is standard input or a named pipe."""
    return str(path) == STANDARD_INPUT or not (path.is_dir() or path.is_file())


def check_request(paths: Sequence[Path], encoding: str | None) -> None:
    """Raise an error if a path does not exist or the encoding is unknown."""
    if not paths:
        raise OptionError("name at least one file or folder.")
    for path in paths:
        if str(path) != STANDARD_INPUT and not path.exists():
            raise InputError(path, None, "there is no such file or folder.")
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise OptionError(
            f"unknown encoding {encoding!r}. Try latin-1, cp1252 or utf-16."
        ) from None


def _walk(folder: Path, index: Path) -> Iterator[tuple[str, str]]:
    """Yield each file's path as given and its real path, skipping hidden files and the index."""

    def refuse(error: OSError) -> None:
        raise InputError(error.filename, None, f"cannot list this folder: {error.strerror}.")

    seen = {os.path.realpath(index)}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(f for f in folders if not f.startswith("."))
        for name in [] if real in seen else sorted(names):
            path = os.path.join(parent, name)
            if not name.startswith("."):
                yield (
                    path,
                    os.path.realpath(path) if os.path.islink(path) else os.path.join(real, name),
                )
        seen.add(real)


def _spool(path: Path, target: Path) -> None:
    """Copy a pipe to a file, since its content is read more than once."""
    with ExitStack() as stack:
        pipe = sys.stdin.buffer
        if str(path) != STANDARD_INPUT:
            pipe = stack.enter_context(open(path, "rb"))
        shutil.copyfileobj(pipe, stack.enter_context(open(target, "wb")), 1 << 20)


def _as_text(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def find_files(paths: Sequence[Path], index: Path, spool: Path, encoding: str | None) -> list[File]:
    """List the files under the paths. Pipes are first copied into the folder `spool`."""
    if encoding and codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        encoding = None
    found: list[tuple[str, str, str, bool]] = []
    for number, path in enumerate(paths):
        if is_pipe(path):
            _spool(path, copy := spool / f"pipe-{number}")
            name = "standard input" if str(path) == STANDARD_INPUT else str(path)
            found.append((name, str(copy), "", False))
        elif path.is_dir():
            found += [(name, real, real, True) for name, real in _walk(path, index)]
        else:
            found.append((str(path), real := os.path.realpath(path), real, False))
    files = []
    for name, location, origin, in_folder in found:
        if not os.path.isfile(location):
            raise InputError(name, None, "this is a broken link, or no ordinary file. Remove it.")
        state = os.stat(location)
        identity = (_as_text(origin), state.st_size, state.st_mtime_ns)
        files.append(File(_as_text(name), Path(location), *identity, in_folder, encoding))
    return files


class Reader:
    """A file's decompressed content. `position()` is how far it has come in the file on disk."""

    def __init__(self, file: File, read: Callable[[int], bytes], position: Callable[[], int]):
        self.file, self._read, self.position = file, read, position

    def lines(self) -> Iterator[bytes]:
        """Yield the lines, without their line feeds."""
        rest = b""
        while chunk := self.read(1 << 20):
            *whole, rest = (rest + chunk).split(b"\n")
            yield from whole
        if rest:
            yield rest

    def read(self, size: int) -> bytes:
        """Return the next `size` bytes, or fewer at the end."""
        try:
            return self._read(size)
        except MemoryError:
            raise
        except UnicodeError as error:
            raise InputError(
                self.file.name,
                None,
                f"this is not {self.file.encoding} ({error}). Check --encoding.",
            ) from None
        except Exception as error:  # each codec has its own
            if re.search("allocat|memory", str(error), re.IGNORECASE):  # zlib's and zstd's words
                raise MemoryError from error
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the file's
                problem = f"cannot read it: {error.strerror}."
                raise InputError(self.file.name, None, problem) from None
            raise InputError(
                self.file.name,
                None,
                f"the file is truncated or corrupt ({error}). Download or copy it again.",
            ) from None


class _Streams(io.RawIOBase):
    """Reads concatenated bzip2 or xz streams. Python's readers ignore a damaged later one."""

    def __init__(self, raw: BinaryIO, begin: Callable[[], Any]) -> None:
        self._raw, self._begin, self._stream = raw, begin, begin()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            data = b""
            if self._stream.eof:
                data = self._stream.unused_data
                while not (data := data.lstrip(b"\0")):  # padding
                    if not (data := self._raw.read(1 << 16)):
                        return 0
                self._stream = self._begin()
            elif self._stream.needs_input and not (data := self._raw.read(1 << 16)):
                raise EOFError("it ends within a compressed stream")
            if content := self._stream.decompress(data, len(buffer)):
                buffer[: len(content)] = content
                return len(content)


def _decompressed(raw: io.BufferedReader) -> BinaryIO:
    start = raw.peek(6)
    if re.match(rb"BZh[1-9]", start):
        return io.BufferedReader(_Streams(raw, bz2.BZ2Decompressor))
    if start.startswith(b"\xfd7zXZ\0"):
        return io.BufferedReader(_Streams(raw, lzma.LZMADecompressor))
    skippable_frame = re.match(rb"[P-_]\*M\x18", start)  # as pzstd begins its files
    return xopen(raw, "rb", threads=0, format="zst" if skippable_frame else None)


@contextmanager
def reading(file: File) -> Iterator[Reader]:
    """Open a file, decompressing it and converting its encoding to UTF-8."""
    with ExitStack() as stack:
        try:
            # Opened by descriptor, so that the content names the codec, and not the suffix.
            raw = stack.enter_context(open(os.open(file.path, os.O_RDONLY), "rb"))
        except OSError as error:
            raise InputError(file.name, None, f"cannot read it: {error.strerror}.") from None
        stream = stack.enter_context(_decompressed(raw))
        if file.encoding is None:
            yield Reader(file, stream.read, raw.tell)
            return
        # Undecodable bytes come out as invalid UTF-8, and are then reported with their line.
        text = io.TextIOWrapper(stream, file.encoding, "surrogateescape", newline="")
        stack.callback(text.detach)
        yield Reader(file, lambda size: text.read(size).encode(errors="surrogatepass"), raw.tell)


def content_hash(file: File) -> str:
    """Return a hash of a file's decompressed content."""
    hasher = xxhash.xxh3_128()
    with reading(file) as reader:
        while chunk := reader.read(1 << 20):
            hasher.update(chunk)
    return hasher.hexdigest()
