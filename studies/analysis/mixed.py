"""The mixed model of a rating study, and its results as tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

import numpy as np
import pyarrow as pa

from ..surveys.columns import NO_LABEL
from .arrays import Codes, Mask, encode
from .factors import Factor, FactorLayout
from .fixed_effects import FixedEffects
from .holm import with_holm
from .plan import Plan
from .random_effects import RandomEffects, choose_random_effects, fit_and_simplify
from .ratings import Ratings
from .reml import Fit
from .satterthwaite import f_test, t_test

MOST_DENSE_EFFECTS = 6000  # each step of the fit inverts a square matrix of this order

_NOT_GROUPINGS = ("role", "sentence", "preposition")
_TEXT, _REAL = pa.string(), pa.float64()
_ESTIMATE = dict.fromkeys(("estimate", "se", "ci_low", "ci_high", "df", "t", "p"), _REAL)
_TESTS = {"term": _TEXT, "df": pa.int64(), "df_denominator": _REAL, "F": _REAL, "p": _REAL}
_COMPARISONS = dict.fromkeys(("held", "factor", "a", "b"), _TEXT) | _ESTIMATE | {"p_holm": _REAL}
_RANDOM = {"group": _TEXT, "term": _TEXT, "sd": _REAL, "correlation": _REAL}


@dataclass(frozen=True, eq=False)
class MixedModel:
    """A fitted model. Its formulas are for the reader, in lme4's notation, and never parsed."""

    maximal_formula: str  # before any simplification
    simplifications: list[str]
    layout: FactorLayout = field(repr=False)
    fixed_effects: FixedEffects = field(repr=False)
    random_effects: list[RandomEffects] = field(repr=False)
    fit: Fit = field(repr=False)

    @property
    def formula(self) -> str:
        """The model that was fitted in the end."""
        return _formula(self.fixed_effects, self.random_effects)

    @property
    def ratings(self) -> int:
        """The number of ratings that it was fitted to."""
        return len(self.layout.values)

    @property
    def reml_deviance(self) -> float:
        """The REML criterion, as lme4 gives it."""
        return self.fit.solution.deviance

    @property
    def converged(self) -> bool:
        """Whether the search reached a minimum of the criterion."""
        return self.fit.converged

    @property
    def singular(self) -> bool:
        """Whether the final model is singular, as it is when it keeps correlations of 1."""
        return any(self.fit.singular)

    @property
    def tests(self) -> pa.Table:
        """A Type III F test of each term."""
        rows = []
        for term in self.fixed_effects.terms:
            contrasts = self.fixed_effects.contrasts_of(term)
            tested = f_test(self.fit, contrasts) if len(contrasts) else {"df": 0}
            rows.append({"term": term.name, **tested})
        return pa.Table.from_pylist(rows, pa.schema(_TESTS))

    @property
    def fixed(self) -> pa.Table:
        """Each coefficient, with its interval and t test."""
        names = self.fixed_effects.predictors
        rows = [
            {"term": name, **t_test(self.fit, contrast)}
            for name, contrast in zip(names, np.eye(len(names)), strict=True)
        ]
        return pa.Table.from_pylist(rows, pa.schema({"term": _TEXT} | _ESTIMATE))

    @property
    def comparisons(self) -> pa.Table:
        """Level a less level b of each factor: overall, then with another factor held."""
        rows = []
        for label, held, factor in self._held_and_compared():
            for a, b in combinations(range(len(factor.levels)), 2):
                row = {"held": label, "factor": factor.name}
                row |= {"a": factor.levels[a], "b": factor.levels[b]}
                first, second = (
                    self.fixed_effects.mean_at({**held, factor.name: c}) for c in (a, b)
                )
                tested = {} if first is None or second is None else t_test(self.fit, first - second)
                rows.append({**row, **tested})
        return pa.Table.from_pylist(with_holm(rows), pa.schema(_COMPARISONS))

    def _held_and_compared(self) -> Iterator[tuple[str | None, dict[str, int], Factor]]:
        yield from ((None, {}, factor) for factor in self.layout.factors)
        for pair in (term.factors for term in self.fixed_effects.terms if len(term.factors) == 2):
            for held, factor in (pair, pair[::-1]):
                for code, level in enumerate(held.levels):
                    yield f"{held.name} = {level}", {held.name: code}, factor

    def means(self, factors: list[Factor]) -> dict[tuple[int, ...], dict[str, float]]:
        """The estimated mean and its interval in each cell of these factors, where there is one."""
        cells = {}
        for codes in product(*(range(len(factor.levels)) for factor in factors)):
            levels = {factor.name: code for factor, code in zip(factors, codes, strict=True)}
            if (weights := self.fixed_effects.mean_at(levels)) is not None:
                cells[codes] = t_test(self.fit, weights)
        return cells

    @property
    def random(self) -> pa.Table:
        """Laid out like lme4's VarCorr: the standard deviations, then the correlations."""
        rows: list[dict[str, Any]] = []
        for effects, covariance in zip(self.random_effects, self.fit.covariances, strict=True):
            group, names, sd = effects.name, list(effects.predictors), np.sqrt(np.diag(covariance))
            rows += [{"group": group, "term": name, "sd": sd[i]} for i, name in enumerate(names)]
            for i, j in combinations(range(len(names) if effects.correlated else 0), 2):
                correlation = covariance[i, j] / (sd[i] * sd[j]) if sd[i] * sd[j] else None
                pair = f"{names[i]} with {names[j]}"
                rows.append({"group": group, "term": pair, "correlation": correlation})
        rows.append({"group": "residual", "sd": np.sqrt(self.fit.solution.variance)})
        return pa.Table.from_pylist(rows, pa.schema(_RANDOM))


def mixed_model(
    ratings: Ratings, plan: Plan, partial: Factor | None = None, *, slopes: bool, notes: list[str]
) -> MixedModel | None:
    """Fit the plan's factors and covariates; with a `partial` factor, on the rows that have it."""
    rows = _measured_rows(ratings, plan, notes) & (partial.defined if partial else True)
    if not rows.any():
        notes.append("There is no mixed model: no rating has all of its covariates.")
        return None
    layout = FactorLayout.of(ratings.values, [partial, *plan.main] if partial else plan.main, rows)
    covariates = {covariate.label: covariate.values[rows] for covariate in plan.covariates}
    fixed = FixedEffects(layout, plan.additive, covariates)
    groups = {"rater": encode(ratings.raters[rows]), "item": encode(ratings.items[rows])}
    words = _word_groups(ratings, rows)
    maximal = choose_random_effects(groups, words, fixed, slopes=slopes, notes=notes)
    if sum(sorted(each.grouping.size for each in maximal)[:-1]) > MOST_DENSE_EFFECTS:
        notes.append(
            f"There is no mixed model: besides its largest grouping it has over "
            f"{MOST_DENSE_EFFECTS} random effects. Analyse fewer factors, or use lme4."
        )
        return None
    steps: list[str] = []
    try:
        random, fit = fit_and_simplify(layout.values, fixed.matrix, maximal, steps)
    except np.linalg.LinAlgError:
        notes.append("There is no mixed model: its terms leave no variation in the ratings.")
        return None
    first = _formula(fixed, [each.with_correlations for each in maximal])
    model = MixedModel(first, steps, layout, fixed, random, fit)
    notes += _doubts(model, slopes)
    return model


def _formula(fixed: FixedEffects, random: list[RandomEffects]) -> str:
    return "rating ~ " + " + ".join([fixed.formula, *(each.formula for each in random)])


def _measured_rows(ratings: Ratings, plan: Plan, notes: list[str]) -> Mask:
    rows = plan.rows
    for covariate in plan.covariates:
        if (gaps := np.flatnonzero(rows & np.isnan(covariate.values))).size:
            notes.append(
                f"Ratings without {covariate.column!r} are left out of the mixed model: "
                f"{gaps.size}, from line {ratings.sheet.lines[gaps[0]]}."
            )
        rows = rows & ~np.isnan(covariate.values)
    return rows


def _word_groups(ratings: Ratings, rows: Mask) -> Mapping[str, Codes]:
    """The ratings grouped by their verb, and by each of their nouns."""
    groups = {}
    for meaning in sorted(ratings.word_columns, key=lambda meaning: meaning != "verb"):
        cells = np.array(ratings.sheet.cells[ratings.word_columns[meaning]], object)[rows]
        if meaning not in _NOT_GROUPINGS:
            # An item without the word shares it with no other.
            pairs = zip(cells, ratings.items[rows], strict=True)
            groups[meaning] = encode(item if c in NO_LABEL else c.casefold() for c, item in pairs)
    return groups


def _doubts(model: MixedModel, slopes: bool) -> Iterator[str]:
    if model.fixed_effects.dropped:
        yield (
            "The mixed model leaves out terms that the data cannot tell from the others, and takes "
            f"them to be zero: {'; '.join(model.fixed_effects.dropped)}."
        )
    if not model.converged:
        yield "The mixed model did not converge, so do not rely on its figures."
    if not slopes:
        yield "Without slopes, p-values are too small if effects differ between raters or items."
