"""A 32-bit hash of each sentence's words, by which the index knows its text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array, normalised
from ..read.sentences import Sentences

CHUNK = 1 << 18  # sentences read at once
_SENTENCES_AT_ONCE = 2000  # hashed together, so that they stay in the processor's cache
HASH = np.dtype("<u4")
HASHES_FILE = "sentence_hashes.u32"  # in the segment that lists the sources, in their order


def mixed(values: Array) -> Array:
    """Scramble 64-bit numbers in place, with SplitMix64's finaliser. Indexes store its results."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    values ^= values >> np.uint64(31)
    return values


def _sequence_hashes(items: Array, starts: Array) -> Array:
    """Hash consecutive sequences, none of them empty, as the sum of item times place weight."""
    lengths = np.diff(starts, append=len(items))
    weights = mixed(np.arange(1, lengths.max(initial=0) + 1, dtype=np.uint64)) | np.uint64(1)
    terms = weights.take(np.arange(len(items)) - np.repeat(starts, lengths))
    terms *= items
    return mixed(np.add.reduceat(terms, starts))


def string_hashes(strings: pa.Array) -> Array:
    """Return a 64-bit hash of each string."""
    padded = pc.binary_join_element_wise(strings, "\t", "")  # so that none is empty
    if not len(padded):
        return np.empty(0, np.uint64)
    bounds = np.frombuffer(padded.buffers()[1], np.int32, len(padded) + 1)
    return _sequence_hashes(np.frombuffer(padded.buffers()[2], np.uint8, bounds[-1]), bounds[:-1])


def sentence_hashes(sentences: Sentences) -> Array:
    """Hash the forms alone, in lower case and NFC: no annotation or encoding changes the result."""
    forms = string_hashes(normalised(sentences.fields["form"]))
    bounds = np.append(sentences.starts, len(sentences.token_type))
    hashes = np.empty(len(sentences.starts), HASH)
    for at in range(0, len(hashes), _SENTENCES_AT_ONCE):
        own = bounds[at : at + _SENTENCES_AT_ONCE + 1]
        tokens = forms.take(sentences.token_type[own[0] : own[-1]])
        hashes[at : at + _SENTENCES_AT_ONCE] = _sequence_hashes(tokens, own[:-1] - own[0])
    return hashes


def read_hashes(path: Path, start: int, count: int) -> Array:
    """Return `count` hashes from a file of them, from the one numbered `start`."""
    return np.fromfile(path, HASH, count, offset=start * HASH.itemsize)


def read_hashes_in_chunks(path: Path, start: int, count: int) -> Iterator[Array]:
    """As `read_hashes`, in bounded memory."""
    for done in range(0, count, CHUNK):
        yield read_hashes(path, start + done, min(CHUNK, count - done))
