"""What to analyse: the factors, the rows that they cover, and the terms of the mixed model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...schema.errors import InputError, OptionError
from ...stimuli.headings import spelling
from ...stimuli.sheets.sheet import Sheet, is_number
from ..surveys.columns import find_column, listed, require_column
from .arrays import Codes, Mask, Reals, encode
from .factors import Factor, FactorLayout
from .ratings import Ratings

MOST_FACTORS = 5
MOST_LEVELS = 12
MOST_LEVELS_UNASKED = 6
# A factor that more of the experimental rows lack is empty by design, not by accident.
MOST_ACCIDENTAL_GAPS = 0.1

_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FILLER = ("filler", "fillers")
_BOOKKEEPING = {"list", "prompt", "score", "trial", "order", "block", "note", "notes", "comment"}
_BOOKKEEPING |= {"question", "expected", "rt", "trial_index", "stimulus", "alternatives"}
# What `match` and `score` measure. These are matched across conditions, or follow from them.
_BOOKKEEPING |= {"length", "zipf", "rating_estimate", "pair_count", "missing", "provenance"}


@dataclass(frozen=True)
class Covariate:
    """A measurement that enters the mixed model."""

    column: str
    label: str
    values: Reals  # NaN where the cell is empty


@dataclass(frozen=True)
class Plan:
    """The factors and covariates to test, and the rows to test them on."""

    main: list[Factor]  # crossed in the ANOVA
    partial: list[Factor]  # defined for only some of `rows`, as a verb's sense is
    rows: Mask  # the experimental ratings: those with every main factor
    additive: list[str]  # main factors that the mixed model takes without interactions or slopes
    covariates: list[Covariate]

    @property
    def factors(self) -> list[Factor]:
        """The main factors, then the partial ones."""
        return [*self.main, *self.partial]

    def layout(self, ratings: Ratings, partial: Factor | None = None) -> FactorLayout:
        """The experimental ratings by the main factors, and by a partial one if given."""
        if partial is None:
            return FactorLayout.of(ratings.values, self.main, self.rows)
        return FactorLayout.of(ratings.values, [partial, *self.main], self.rows & partial.defined)


def make_plan(
    ratings: Ratings,
    *,
    factors: Sequence[str] = (),
    covariates: Sequence[str] = (),
    log_covariates: Sequence[str] = (),
    notes: list[str],
) -> Plan:
    """The plan for the columns named, or else for those that look like factors."""
    sheet = ratings.sheet
    paper = {} if factors else _paper_factors(sheet)
    if paper and not (covariates or log_covariates):
        column = find_column(sheet, "verb_frequency")
        log_covariates = [column] if column and any(map(is_number, sheet.cells[column])) else []
    measured = [_covariate(sheet, name, log=False) for name in covariates]
    measured += [_covariate(sheet, name, log=True) for name in log_covariates]
    if paper:
        main = [factor for name, factor in paper.items() if name != "sense"]
        partial = [paper["sense"]] if "sense" in paper else []
    else:
        taken = {*ratings.columns.values(), *(covariate.column for covariate in measured)}
        chosen = _named(sheet, factors, taken) if factors else _guessed(ratings, taken, notes)
        main, partial = _split_by_coverage(chosen)
    additive = [paper["frequency"].name] if "frequency" in paper else []
    plan = Plan(main, partial, _experimental_rows(sheet, main, notes), additive, measured)
    _check_levels(sheet, plan, notes)
    return plan


def with_references(plan: Plan, references: Mapping[str, str]) -> Plan:
    """The plan with a level put first in each of these factors."""
    chosen = {}
    for name, level in references.items():
        factor = next((f for f in plan.factors if spelling(f.name) == spelling(name)), None)
        if factor is None:
            names = listed(factor.name for factor in plan.factors) or "none"
            raise OptionError(f"{name!r} is not a factor. The factors are: {names}.")
        levels = factor.within(plan.rows & factor.defined).levels
        alike = [own for own in levels if own.casefold() == str(level).casefold()]
        if not alike:
            raise OptionError(f"{name!r} has no level {level!r}. Choose from: {listed(levels)}.")
        chosen[factor.name] = factor.with_reference(level if level in alike else alike[0])
    main, partial = ([chosen.get(f.name, f) for f in some] for some in (plan.main, plan.partial))
    return replace(plan, main=main, partial=partial)


def _factor(sheet: Sheet, column: str) -> Factor:
    return Factor.from_cells(column, sheet.cells[column])


def _paper_factors(sheet: Sheet) -> dict[str, Factor]:
    """Greenberg et al.'s factors, if the sheet has their Polysemy and Fit."""
    found = {}
    for name in ("polysemy", "fit", "frequency", "sense"):
        if column := find_column(sheet, name):
            factor = _factor(sheet, column)
            if 1 < len(factor.levels) <= MOST_LEVELS:
                found[name] = factor
    return found if {"polysemy", "fit"} <= found.keys() else {}


def _named(sheet: Sheet, names: Sequence[str], taken: set[str]) -> list[Factor]:
    columns = dict.fromkeys(require_column(sheet, name) for name in names)
    factors = [_factor(sheet, column) for column in columns]
    for factor in factors:
        if factor.name in taken:
            message = f"{factor.name!r} is already the rater, item, rating or a covariate."
            raise InputError(sheet.source, sheet.header_line, f"{message} Choose another factor.")
        if len(factor.levels) > MOST_LEVELS:
            raise InputError(
                sheet.source,
                sheet.header_line,
                f"{factor.name!r} has {len(factor.levels)} levels, and a factor at most "
                f"{MOST_LEVELS}. If it is a measurement, give it as --covariate.",
            )
    if len(factors) > MOST_FACTORS:
        message = f"{len(factors)} factors are too many to cross. Give at most {MOST_FACTORS}."
        raise InputError(sheet.source, None, message)
    return factors


def _guessed(ratings: Ratings, taken: set[str], notes: list[str]) -> list[Factor]:
    sheet = ratings.sheet
    shown = encode(zip(*(sheet.cells[column] for column in ratings.naming_columns), strict=True))
    others = [
        _factor(sheet, column)
        for column in sheet.cells
        if column not in {*taken, *ratings.naming_columns} and spelling(column) not in _BOOKKEEPING
    ]
    factors = [
        factor
        for factor in others
        if 1 < len(factor.levels) <= MOST_LEVELS_UNASKED
        # Age and gender describe the rater, and are seldom what the study is about.
        and (_varies_within(factor, ratings.raters) or not _varies_within(factor, shown))
    ]
    # Of two that say the same, the one with more levels goes, or else the later one.
    for factor in sorted(factors, key=lambda factor: len(factor.levels))[::-1]:
        rest = [other for other in factors if other is not factor]
        if rest and (_restates(factor, rest) or _marks_fillers(factor, rest)):
            notes.append(
                f"{factor.name!r} is not taken as a factor: it adds nothing to the others."
            )
            factors = rest
    names = ", ".join(factor.name for factor in factors)
    if len(factors) >= MOST_FACTORS:
        message = f"any of these could be a factor: {names}. Give --factor for each that is."
        raise InputError(sheet.source, sheet.header_line, message)
    if factors:
        notes.append(f"Taken as factors: {names}. To choose others, give --factor for each.")
    else:
        notes.append("No column looks like a factor, so nothing is tested. Name one by --factor.")
    return factors


def _restates(factor: Factor, others: list[Factor]) -> bool:
    """Whether it is another factor in other words, or a name for the cells of several."""
    rows = _in_experiment(others)
    own = factor.codes[rows]
    parts = [other.codes[rows] for other in others if not _varies_within(other.within(rows), own)]
    cells = encode(zip(*parts, strict=True))
    return len(set(own)) > 1 and np.array_equal(cells, encode(own))


def _marks_fillers(factor: Factor, others: list[Factor]) -> bool:
    """Whether it only tells the rows that have conditions from those that have none."""
    says_so = "filler" in " ".join([factor.name, *factor.levels]).lower()
    return len(set(factor.codes[_in_experiment(others)])) == 1 and (says_so or len(others) > 1)


def _varies_within(factor: Factor, groups: Codes) -> bool:
    return len(set(zip(groups, factor.codes, strict=True))) > len(set(groups))


def _in_experiment(factors: Sequence[Factor]) -> Mask:
    """A filler item has nothing, or the word `filler`, under every factor."""
    conditions = [
        np.isin(
            f.codes, [code for code, level in enumerate(f.levels) if level.lower() not in _FILLER]
        )
        for f in factors
    ]
    return np.asarray(np.any(conditions, axis=0))


def _split_by_coverage(factors: list[Factor]) -> tuple[list[Factor], list[Factor]]:
    rows = _in_experiment(factors)
    covered = {factor.name: (factor.defined & rows).sum() for factor in factors}
    enough = (1 - MOST_ACCIDENTAL_GAPS) * max(covered.values(), default=0)
    return (
        [factor for factor in factors if covered[factor.name] >= enough],
        [factor for factor in factors if covered[factor.name] < enough],
    )


def _experimental_rows(sheet: Sheet, main: list[Factor], notes: list[str]) -> Mask:
    if not main:
        return np.zeros(len(sheet.lines), dtype=bool)
    complete: Mask = np.asarray(np.all([factor.defined for factor in main], axis=0))
    in_experiment = _in_experiment(main)
    if (gaps := np.flatnonzero(in_experiment & ~complete)).size:
        lacking = next(factor.name for factor in main if not factor.defined[gaps[0]])
        notes.append(
            f"Ratings with only some of their conditions are left out of the tests: {gaps.size}. "
            f"The first, on line {sheet.lines[gaps[0]]}, has no {lacking!r}."
        )
    return complete & in_experiment


def _check_levels(sheet: Sheet, plan: Plan, notes: list[str]) -> None:
    for factor in plan.factors:
        levels = factor.within(plan.rows & factor.defined).levels
        if len(levels) < 2 and factor.name in [main.name for main in plan.main]:
            raise InputError(
                sheet.source,
                sheet.header_line,
                f"{factor.name!r} has fewer than two levels in the rows that have every factor. "
                "Fill in its cells, or choose the factors by --factor.",
            )
        for level in (level for level in levels if level.lower() in _FILLER):
            notes.append(
                f"{level!r} is tested as a level of {factor.name!r}, since its rows have other "
                "conditions. To leave fillers out, empty every factor in their rows."
            )
        if len(set(map(str.casefold, levels))) < len(levels):
            notes.append(
                f"Some levels of {factor.name!r} differ only in case, and are kept apart: "
                f"{', '.join(levels)}. If they are the same, spell them alike."
            )


def _covariate(sheet: Sheet, name: str, *, log: bool) -> Covariate:
    column = require_column(sheet, name)
    values = np.array(sheet.numbers(column), dtype=float)
    if np.isnan(values).all():
        message = f"column {column!r} is empty. Fill it in, or leave out that covariate."
        raise InputError(sheet.source, sheet.header_line, message)
    _check_thousands(sheet, column)
    if not log:
        return Covariate(column, column, values)
    if (rows := np.flatnonzero(values <= 0)).size:
        raise sheet.error(
            int(rows[0]),
            f"{values[rows[0]]:g} in column {column!r} has no logarithm. "
            "Correct it, empty the cell, or give the column as --covariate.",
        )
    return Covariate(column, f"log {column}", np.log(values))


def _check_thousands(sheet: Sheet, column: str) -> None:
    """Among counts such as 840, a spreadsheet's 3.326 is more likely 3326 than a fraction."""
    cells = sheet.cells[column]
    numbers = [cell for cell in cells if is_number(cell)]
    marked = [cell for cell in numbers if not re.fullmatch(r"\d{1,3}", cell)]
    if 0 < len(marked) < len(numbers) and all(map(_THOUSANDS.fullmatch, marked)):
        raise sheet.error(
            cells.index(marked[0]),
            f"{marked[0]!r} in column {column!r} may have a decimal mark or a thousands mark. "
            "Remove the thousands marks, or give every number in the column its decimals.",
        )


def stimulus_codes(ratings: Ratings, plan: Plan) -> Codes:
    """What a rater saw: one item in one condition. A Latin square shows an item in several."""
    naming = [ratings.sheet.cells[column] for column in ratings.naming_columns]
    return encode(zip(*naming, *(factor.codes for factor in plan.factors), strict=True))
