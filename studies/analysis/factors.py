"""Factors, and the cells of the design that they divide the ratings into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...stimuli.sheets.sheet import is_number
from .ratings import NO_LABEL, Codes, Mask, Reals, labels

UNDEFINED = -1

Term = tuple[int, ...]  # the positions of the factors in a main effect or an interaction


@dataclass(frozen=True)
class Factor:
    name: str
    levels: list[str]
    codes: Codes  # each row's position in `levels`, or UNDEFINED

    @classmethod
    def from_cells(cls, name: str, cells: Sequence[str]) -> "Factor":
        cells = labels(cells)
        levels = sorted(set(cells) - NO_LABEL, key=_natural_order)
        positions = {level: position for position, level in enumerate(levels)}
        return cls(name, levels, np.array([positions.get(cell, UNDEFINED) for cell in cells]))

    @property
    def defined(self) -> Mask:
        return np.asarray(self.codes != UNDEFINED)

    def within(self, rows: Mask) -> "Factor":
        """The factor on those rows, without the levels that they lack. It must be defined there."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Factor(self.name, [self.levels[code] for code in used], codes)

    def contrasts(self) -> dict[str, Reals]:
        """Centred dummies: a coefficient is a level less the first, averaged over other factors."""
        return {
            f"{self.name} ({level} - {self.levels[0]})": (self.codes == code) - 1 / len(self.levels)
            for code, level in enumerate(self.levels)
            if code
        }


def _natural_order(level: str) -> tuple[float, str, str]:
    number = float(level.replace(",", ".").replace("−", "-")) if is_number(level) else np.inf
    return number, level.casefold(), level


@dataclass(frozen=True)
class Layout:
    """Ratings, with factors that are defined for every one of them and have two levels or more."""

    values: Reals
    factors: list[Factor]

    @classmethod
    def of(cls, values: Reals, factors: Sequence[Factor], rows: Mask) -> "Layout":
        narrowed = (factor.within(rows) for factor in factors)
        return cls(values[rows], [factor for factor in narrowed if len(factor.levels) > 1])

    def holding_each_level(self) -> Iterator[tuple[str, "Layout"]]:
        """For each level of each factor, a label and the ratings at that level."""
        for factor in self.factors:
            for code, level in enumerate(factor.levels):
                held = Layout.of(self.values, self.factors, factor.codes == code)
                if held.factors:
                    yield f"{factor.name} = {level}", held

    def cells(self) -> tuple[Codes, Codes]:
        """The cells that have ratings, as rows of level codes, and the cell of each rating."""
        codes = np.column_stack([factor.codes for factor in self.factors])
        cells, cell_of_rating = np.unique(codes, axis=0, return_inverse=True)
        return cells, cell_of_rating.ravel()

    def terms(self) -> list[Term]:
        positions = range(len(self.factors))
        return [term for size in positions for term in combinations(positions, size + 1)]

    def name(self, term: Term) -> str:
        return " × ".join(self.factors[position].name for position in term)
