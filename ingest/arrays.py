"""Array operations that take the place of loops over tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..schema.words import normalise

Array = NDArray[Any]
MAX_PAIRS = 1_000_000  # each takes about 140 bytes until it is counted


class TooManyPairsError(Exception):
    """Pairing would take too much memory. The caller tries again with fewer sentences."""


def where(mask: Array) -> Array:
    """Return `np.flatnonzero(mask)`, but faster when few are true, by skipping empty stretches."""
    octets = np.packbits(mask)
    # numpy is fast only if over a tenth are true. Counting the octets first rules that out sooner.
    if 2 * np.count_nonzero(octets) > len(octets) and 10 * np.count_nonzero(mask) > len(mask):
        return np.flatnonzero(mask)
    filled = np.flatnonzero(octets != 0)
    places = np.flatnonzero(np.unpackbits(octets.take(filled)).view(bool))
    found: Array = filled.take(places >> 3) << 3 | places & 7
    return found


def marked(size: int, positions: Array) -> Array:
    """Return a mask that is true at the given positions."""
    mask = np.zeros(size, bool)
    mask[positions] = True
    return mask


def run_starts(values: Array) -> Array:
    """Return whether each value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Concatenate ranges of integers. Return each element's range number, and its value."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner]


def _pairs(starts: Array, lengths: Array) -> tuple[Array, Array]:
    if lengths.sum() > MAX_PAIRS:
        raise TooManyPairsError
    return ranges(starts, lengths)


def join(left: Array, right: Array) -> tuple[Array, Array]:
    """Return all pairs of positions (i, j) with left[i] == right[j]."""
    order = np.argsort(right, kind="stable")
    right = right[order]
    first = np.searchsorted(right, left)
    i, j = _pairs(first, np.searchsorted(right, left, "right") - first)
    return i, order[j]


def pairs_within(groups: Array) -> tuple[Array, Array]:
    """Return all pairs of positions i < j in the same run of equal values."""
    starts = where(run_starts(groups))
    lengths = np.diff(starts, append=len(groups))
    later = np.arange(1, len(groups) + 1)
    return _pairs(later, np.repeat(starts + lengths, lengths) - later)


def follow(pointer: Array, moved: Array) -> None:
    """Make the `moved` entries of an acyclic pointer array point to the end of their chains."""
    while len(moved):
        target = pointer[moved]
        pointer[moved] = further = pointer[target]
        moved = moved[further != target]


def _spread(values: Array) -> tuple[int, int]:
    """Return the least value, and how many integers lie from it to the greatest."""
    low = int(values.min()) if len(values) else 0
    return low, int(values.max(initial=0)) - low + 1


def sort_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """Sort rows of integers stably. Return the order, and a mask of where each new row starts."""
    rows = len(columns[0])
    key, size = np.zeros(rows, np.int64), 1
    for column in columns:
        low, width = _spread(column)
        if size * width >= 2**63:
            first, key = group_rows([key])
            size = len(first)
        key *= width
        key += column - column.dtype.type(low) if low else column
        size *= width
    place_bits = rows.bit_length()
    # Sorting values is three times as fast as sorting positions, so carry these in spare bits.
    # A key that leaves too few is sorted by its low bits first, and then by its high ones.
    room, whole, order = 64 - place_bits, key.view(np.uint64), None
    for shift in range(0, max(size - 1, 1).bit_length(), room):
        packed = (whole if order is None else whole.take(order)) >> np.uint64(shift)
        packed <<= np.uint64(place_bits)
        packed |= np.arange(rows, dtype=np.uint64)
        packed.sort()
        places = packed.view(np.int64) & (1 << place_bits) - 1
        order = places if order is None else order.take(places)
    assert order is not None
    return order, run_starts(key.take(order) if shift else packed >> np.uint64(place_bits))


def group_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """Return one position for each distinct row, in sorted order, and each row's group."""
    order, starts = sort_rows(columns)
    groups = np.empty(len(order), np.int64)
    groups[order] = np.cumsum(starts) - 1
    return order[starts], groups


def encode(strings: pa.Array | pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """Number the distinct strings. Return each string's number, and the strings by number."""
    encoded = pc.dictionary_encode(strings)
    chunks = encoded.chunks if isinstance(encoded, pa.ChunkedArray) else [encoded]
    if not chunks:
        return np.empty(0, np.int32), pa.array([], strings.type)
    return np.concatenate([chunk.indices.to_numpy() for chunk in chunks]), chunks[-1].dictionary


def sort_names(names: pa.Array) -> tuple[Array, pa.Array]:
    """Return each name's place in sorted order, and the sorted names."""
    order = pc.sort_indices(names).to_numpy()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return places, names.take(order)


def truth(mask: pa.Array) -> Array:
    """Convert an Arrow mask to numpy."""
    result: Array = mask.to_numpy(zero_copy_only=False)
    return result


def normalised(strings: pa.Array) -> pa.Array:
    """Apply `normalise` to each string. Beyond ASCII, Arrow's lower case is not Python's."""
    other = pc.invert(pc.string_is_ascii(strings))
    spelled = pa.array(map(normalise, strings.filter(other).to_pylist()), pa.string())
    return pc.replace_with_mask(pc.ascii_lower(strings), other, spelled)
