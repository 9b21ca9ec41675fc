"""The kinds of array that the analysis passes around, and numbering things for them."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]


def encode(keys: Iterable[Hashable]) -> Codes:
    """Number the distinct keys from 0, in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=np.intp)


def distinct_within(groups: Codes, codes: Codes) -> Codes:
    """For each group, the number of different codes in its rows."""
    span = int(codes.max()) + 2  # a code may be -1
    return np.bincount(np.unique(groups * span + codes + 1) // span)
