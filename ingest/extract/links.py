"""Links between tokens, as the rules build and change them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, where
from .labels import Label

OBLIQUES = (Label.OBL, Label.NMOD, Label.OBL_AGENT)


@dataclass
class Links:
    """One entry per link. `phrase` is the token whose preposition or case names an oblique."""

    head: Array
    label: Array
    dependent: Array
    phrase: Array

    @staticmethod
    def between(head: Array, label: Label, dependent: Array) -> "Links":
        """Return links that all have one label."""
        return Links(head, np.full(len(head), label, np.uint8), dependent, dependent)

    def select(self, mask: Array) -> "Links":
        """Return the links for which the mask is true."""
        at = where(mask)
        return Links(*(column.take(at) for column in vars(self).values()))

    def __add__(self, other: "Links") -> "Links":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Links(*map(np.concatenate, pairs))

    def is_labelled(self, *labels: Label) -> Array:
        """Return whether each link has one of the labels."""
        mask: Array = np.logical_or.reduce([self.label == int(label) for label in labels])
        return mask
