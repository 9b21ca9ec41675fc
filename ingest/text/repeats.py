"""Finding long runs of sentences that two files share, from the hashes of their sentences.

Each new file is sampled by probes: runs of consecutive sentences, each with one hash. Every run
of a probe's length in every other file is then looked up among the probes. Short files of the
index are sampled too, since one of them may stand inside a long new file.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, run_starts, where
from .hashes import CHUNK, HASH, mixed, read_hashes

# A file's probes are as long as half the file, within these bounds. Both are powers of two.
SHORTEST_RUN, LONG_RUN = 8, 64
WIDEST_STEP = 16  # between probes, so a run of LONG_RUN + 15 sentences always holds one
_FILTER_BITS = 24


@dataclass(frozen=True)
class HashedFiles:
    """A file of sentence hashes, and how many of them belong to each source file in turn."""

    path: Path
    sizes: Sequence[int]


@dataclass(frozen=True)
class _Chunk:
    hashes: Array
    file: Array  # by sentence: the number of its file, counted through all the lists
    place: Array  # by sentence: its number within that file
    own: int  # runs may start at this many sentences; the rest overlap the next chunk


def _chunks(lists: Sequence[HashedFiles], first_file: int) -> Iterator[_Chunk]:
    for hashed in lists:
        bounds = np.cumsum([0, *hashed.sizes])
        for start in range(0, bounds[-1], CHUNK):
            hashes = read_hashes(hashed.path, start, CHUNK + LONG_RUN).astype(np.uint64)
            within = np.diff(np.clip(bounds, start, start + len(hashes)))
            file = np.repeat(np.arange(len(within)), within)
            place = np.arange(start, start + len(hashes)) - bounds.take(file)
            yield _Chunk(hashes, file + first_file, place, min(CHUNK, len(hashes)))
        first_file += len(hashed.sizes)


def _run_hashes(chunk: _Chunk, lengths: set[int]) -> Iterator[tuple[int, Array]]:
    """Yield each of the lengths, with the hash of the run that starts at each sentence."""
    hashes, length = chunk.hashes, 1
    while length < max(lengths) and len(hashes) > length:
        hashes = mixed(hashes[:-length] * np.uint64(0x9E3779B97F4A7C15) + hashes[length:])
        length *= 2
        if length in lengths:
            yield length, hashes[: chunk.own]


def _step(length: int) -> int:
    return min(length // 2, WIDEST_STEP)


def _is_varied(chunk: _Chunk, starts: Array, length: int) -> Array:
    """Whether most sentences of each run differ. A refrain is no sign of a copied file."""
    runs = sliding_window_view(chunk.hashes.astype(HASH), length)[starts]
    runs.sort()
    varied: Array = 2 * (runs[:, 1:] != runs[:, :-1]).sum(axis=1, dtype=np.int16) >= length
    return varied


def _probe_lengths(sizes: Array, is_new: Array) -> Array:
    """Return the length of each file's probes, or 0 if it is not sampled."""
    halves = 1 << np.log2(np.clip(sizes // 2, SHORTEST_RUN, LONG_RUN)).astype(int)
    return np.where(is_new | (sizes < 2 * LONG_RUN), halves, 0)


def _probes(chunks: Iterator[_Chunk], sizes: Array, lengths: Array) -> tuple[Array, Array]:
    """Return the hash and the file of each probe, sorted by hash and then by file."""
    hashes: list[Array] = [np.empty(0, np.uint64)]
    files: list[Array] = [np.empty(0, np.int32)]
    for chunk in chunks:
        wanted = set(lengths[chunk.file[0] : chunk.file[-1] + 1].tolist())
        for length, runs in _run_hashes(chunk, wanted):
            at = where(lengths.take(chunk.file[: len(runs)]) == length)
            place, last = chunk.place[at], sizes[chunk.file[at]] - length
            at = at[((place % _step(length) == 0) & (place < last)) | (place == last)]
            at = at[_is_varied(chunk, at, length)]
            hashes.append(runs[at])
            files.append(chunk.file[at].astype(np.int32))
    hash, file = np.concatenate(hashes), np.concatenate(files)
    order = np.lexsort([file, hash])
    return hash.take(order), file.take(order)


def find_repeats(
    known: Sequence[HashedFiles], new: Sequence[HashedFiles]
) -> dict[tuple[int, int], int]:
    """Return the (earlier, later) files that share a long run, where the later one is new.

    Files are numbered through `known`, then `new`. With each pair comes a rough count of the
    sentences that they share.
    """
    sizes = np.array([size for hashed in (*known, *new) for size in hashed.sizes], np.int64)
    first_new = sum(len(hashed.sizes) for hashed in known)
    lengths = _probe_lengths(sizes, np.arange(len(sizes)) >= first_new)
    hashes, files = _probes(_chunks([*known, *new], 0), sizes, lengths)
    if not len(hashes):
        return {}
    # A hash that many files have is kept with the first and the last of them.
    first = where(run_starts(hashes))
    hashes, owners = hashes[first], (files[first], files[np.append(first[1:], len(files)) - 1])
    shift = np.uint64(64 - _FILTER_BITS)
    may_match = np.zeros(1 << _FILTER_BITS, bool)
    may_match[hashes >> shift] = True
    wanted = set(lengths.tolist())
    shared: Counter[tuple[int, int]] = Counter()
    for chunk in _chunks([*known, *new], 0):
        for length, runs in _run_hashes(chunk, wanted):
            at = where(may_match.take((runs >> shift).view(np.int64)))
            probe = np.minimum(np.searchsorted(hashes, runs[at]), len(hashes) - 1)
            hit = (hashes[probe] == runs[at]) & (chunk.file[at] == chunk.file[at + length - 1])
            file, probe = chunk.file[at[hit]], probe[hit]
            for number, owner in enumerate(side[probe] for side in owners):
                pairs = np.sort(np.column_stack([file, owner]), axis=1)
                counts = (file != owner) & (pairs[:, 1] >= first_new)
                counts &= (owner != owners[0][probe]) | (number == 0)
                pairs, times = np.unique(pairs[counts], axis=0, return_counts=True)
                for (earlier, later), hits in zip(pairs.tolist(), times.tolist(), strict=True):
                    shared[earlier, later] += hits * _step(length)
    return dict(shared)
