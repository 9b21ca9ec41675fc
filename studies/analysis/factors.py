"""Factors, and the cells of the design that they divide the ratings into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...stimuli.sheets.sheet import is_number
from ..surveys.columns import NO_LABEL, labels
from .arrays import Codes, Mask, Reals

UNDEFINED = -1

Term = tuple[int, ...]  # the positions of the factors in a main effect or an interaction


@dataclass(frozen=True)
class Factor:
    """A column of conditions."""

    name: str
    levels: list[str]
    codes: Codes  # each row's position in `levels`, or UNDEFINED

    @classmethod
    def from_cells(cls, name: str, cells: Sequence[str]) -> "Factor":
        """The factor with the cells' distinct labels as its levels, in sorted order."""
        cells = labels(cells)
        levels = sorted(set(cells) - NO_LABEL, key=_natural_order)
        positions = {level: position for position, level in enumerate(levels)}
        return cls(name, levels, np.array([positions.get(cell, UNDEFINED) for cell in cells]))

    @property
    def defined(self) -> Mask:
        """Which rows have a level."""
        return np.asarray(self.codes != UNDEFINED)

    def within(self, rows: Mask) -> "Factor":
        """The factor on those rows, without the levels that they lack. It must be defined there."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Factor(self.name, [self.levels[code] for code in used], codes)

    def with_reference(self, level: str) -> "Factor":
        """The same factor, with that level first."""
        levels = [level, *(other for other in self.levels if other != level)]
        moved = np.array([*map(levels.index, self.levels), UNDEFINED])
        return Factor(self.name, levels, moved[self.codes])

    def contrasts(self) -> dict[str, Reals]:
        """Centred dummies, by level: a coefficient is a level less the first."""
        codes = np.arange(len(self.levels))
        return {
            f"{self.name} ({level} - {self.levels[0]})": (codes == code) - 1 / len(codes)
            for code, level in enumerate(self.levels)
            if code
        }

    def helmert_contrasts(self) -> dict[str, Reals]:
        """Orthogonal contrasts, by level: each level less the mean of those that sort before it.

        They follow the sorted order, so that the choice of a reference level changes no test.
        """
        ordered = sorted(self.levels, key=_natural_order)
        places = np.array([ordered.index(level) for level in self.levels])
        contrasts = {}
        for place, level in enumerate(ordered[1:], 1):
            before = ordered[0] if place == 1 else f"mean of {', '.join(ordered[:place])}"
            weights = (place * (places == place) - (places < place)) / (place + 1)
            contrasts[f"{self.name} ({level} - {before})"] = weights
        return contrasts


def _natural_order(level: str) -> tuple[float, str, str]:
    number = float(level.replace(",", ".").replace("−", "-")) if is_number(level) else np.inf
    return number, level.casefold(), level


@dataclass(frozen=True)
class FactorLayout:
    """Ratings, with factors that are defined for every one of them and have two levels or more."""

    values: Reals
    factors: list[Factor]

    @classmethod
    def of(cls, values: Reals, factors: Sequence[Factor], rows: Mask) -> "FactorLayout":
        """The layout of these rows, without the factors that have one level there."""
        narrowed = (factor.within(rows) for factor in factors)
        return cls(values[rows], [factor for factor in narrowed if len(factor.levels) > 1])

    def holding_each_level(self) -> Iterator[tuple[str, "FactorLayout"]]:
        """For each level of each factor, a label and the ratings at that level."""
        for factor in self.factors:
            for code, level in enumerate(factor.levels):
                held = FactorLayout.of(self.values, self.factors, factor.codes == code)
                if held.factors:
                    yield f"{factor.name} = {level}", held

    def cells(self) -> tuple[Codes, Codes]:
        """The cells that have ratings, as rows of level codes, and the cell of each rating."""
        codes = np.column_stack([factor.codes for factor in self.factors])
        cells, cell_of_rating = np.unique(codes, axis=0, return_inverse=True)
        return cells, cell_of_rating.ravel()

    def terms(self) -> list[Term]:
        """Every main effect and interaction, the simplest first."""
        positions = range(len(self.factors))
        return [term for size in positions for term in combinations(positions, size + 1)]

    def name(self, term: Term) -> str:
        """The names of a term's factors, joined by multiplication signs."""
        return " × ".join(self.factors[position].name for position in term)
