"""The mixed model of a rating study: its terms, and its results as tables."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import stats

from .factors import Factor, Layout
from .plan import Plan
from .ratings import Codes, Mask, Ratings, Reals, encode
from .reml import Fit, Grouping, fit_reml

MOST_SLOPES = 3  # for each grouping; the correlations to estimate grow with the square
MOST_DENSE_EFFECTS = 3000  # each step of the fit factors a square matrix of this order
FEW_GROUPS = 20

Predictors = dict[str, Reals]


@dataclass(frozen=True)
class MixedModel:
    formula: str  # for the reader, in lme4's notation; it is never parsed
    fixed: pa.Table
    random: pa.Table
    ratings: int
    reml_deviance: float
    converged: bool
    singular: bool


def mixed_model(
    ratings: Ratings, plan: Plan, *, slopes: bool, notes: list[str]
) -> MixedModel | None:
    """The factors, crossed, and the covariates, with random effects by rater and by item."""
    rows = _measured_rows(ratings, plan, notes)
    layout = Layout.of(ratings.values, plan.main, rows)
    crossed = [factor for factor in layout.factors if factor.name not in plan.additive]
    groups = {
        name: np.unique(codes[rows], return_inverse=True)[1]
        for name, codes in (("rater", ratings.raters), ("item", ratings.items))
    }
    if obstacle := _obstacle(groups):
        notes.append(f"There is no mixed model: {obstacle}")
        return None
    fixed = _estimable(_fixed_predictors(layout, crossed, plan, rows), notes)
    sloped = {n: _sloped(n, codes, crossed if slopes else [], notes) for n, codes in groups.items()}
    random = {name: _predictors(len(layout.values), sloped[name]) for name in groups}
    fit = _fit(layout.values, fixed, groups, random, notes)
    if fit is None:
        return None
    _note_doubts(fit, groups, notes)
    terms = [" * ".join(factor.name for factor in crossed)]
    terms += [*plan.additive, *(covariate.label for covariate in plan.covariates)]
    terms += [f"({' + '.join(['1', *(f.name for f in sloped[n])])} | {n})" for n in groups]
    return MixedModel(
        formula="rating ~ " + " + ".join(filter(None, terms)),
        fixed=_fixed_table(list(fixed), fit),
        random=_random_table(random, fit),
        ratings=len(layout.values),
        reml_deviance=fit.deviance,
        converged=fit.converged,
        singular=fit.singular,
    )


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


def _obstacle(groups: dict[str, Codes]) -> str:
    for name, codes in groups.items():
        if len(set(codes)) < 2:
            return f"it needs at least two {name}s."
        if len(set(codes)) == len(codes):
            return f"each {name} has only one rating."
    if np.array_equal(encode(groups["rater"]), encode(groups["item"])):
        return "each rater saw one item, which no one else saw."
    return ""


def _predictors(length: int, factors: list[Factor]) -> Predictors:
    contrasts = {name: column for f in factors for name, column in f.contrasts().items()}
    return {"intercept": np.ones(length), **contrasts}


def _fixed_predictors(layout: Layout, crossed: list[Factor], plan: Plan, rows: Mask) -> Predictors:
    predictors = _predictors(len(layout.values), layout.factors)
    for covariate in plan.covariates:
        values = covariate.values[rows]
        # Rounding must not turn a constant into a predictor.
        centred = values - values.mean() if np.ptp(values) else np.zeros(len(values))
        predictors[f"{covariate.label} (centred)"] = centred
    for term in Layout(layout.values, crossed).terms():
        if len(term) > 1:
            for parts in product(*(crossed[position].contrasts().items() for position in term)):
                names, columns = zip(*parts, strict=True)
                predictors[" × ".join(names)] = np.prod(columns, axis=0)
    return predictors


def _estimable(predictors: Predictors, notes: list[str]) -> Predictors:
    """Drop each predictor that the earlier ones determine, as lme4 does."""
    kept: Predictors = {}
    basis = np.empty((len(predictors["intercept"]), 0))
    for name, column in predictors.items():
        rest = column - basis @ (basis.T @ column)
        if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(column):
            kept[name] = column
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    if dropped := [name for name in predictors if name not in kept]:
        notes.append(
            "The mixed model leaves out terms that the data cannot tell from the others, and takes "
            f"them to be zero: {'; '.join(dropped)}."
        )
    return kept


def _sloped(name: str, codes: Codes, factors: list[Factor], notes: list[str]) -> list[Factor]:
    """The factors that get a random slope: those that vary within most of the groups."""
    groups = int(codes.max()) + 1

    def varies(factor: Factor) -> bool:
        seen = np.unique(np.column_stack([codes, factor.codes]), axis=0)[:, 0]
        return bool(2 * np.sum(np.bincount(seen) > 1) > groups)

    varying = list(filter(varies, factors))
    slopes = sum(len(factor.levels) - 1 for factor in varying)
    if slopes > MOST_SLOPES or groups * (slopes + 1) >= len(codes):
        reason = f"more than {MOST_SLOPES}" if slopes > MOST_SLOPES else "more ratings"
        notes.append(
            f"The mixed model has no slopes by {name}, since it would need {reason}. "
            f"If effects differ between {name}s, its p-values are too small."
        )
        return []
    return varying


def _fit(
    values: Reals,
    fixed: Predictors,
    groups: dict[str, Codes],
    random: dict[str, Predictors],
    notes: list[str],
) -> Fit | None:
    raters, items = (Grouping(groups[name], _matrix(random[name])) for name in groups)
    if min(raters.size, items.size) > MOST_DENSE_EFFECTS:
        notes.append(
            f"There is no mixed model: raters and items each have over {MOST_DENSE_EFFECTS} "
            "random effects. Try --no-slopes, or lme4."
        )
        return None
    try:
        if len(values) > len(fixed):
            return fit_reml(values, _matrix(fixed), raters, items)
    except np.linalg.LinAlgError:
        pass
    notes.append("There is no mixed model: its terms leave no variation in the ratings.")
    return None


def _matrix(predictors: Predictors) -> Reals:
    return np.column_stack(list(predictors.values()))


def _note_doubts(fit: Fit, groups: dict[str, Codes], notes: list[str]) -> None:
    remedy = " Try --no-slopes." if any(len(each) > 1 for each in fit.covariances) else ""
    if not fit.converged:
        notes.append(f"The mixed model did not converge, so do not rely on its figures.{remedy}")
    elif fit.singular:
        notes.append(
            "The mixed model is singular: a variance is estimated as 0, or a correlation as 1 or "
            f"-1. The data do not support all of its random effects.{remedy}"
        )
    for name, codes in groups.items():
        if codes.max() + 1 < FEW_GROUPS:
            notes.append(
                f"With only {codes.max() + 1} {name}s, the mixed model's p-values are too small: "
                "they assume a large sample."
            )


def _fixed_table(terms: list[str], fit: Fit) -> pa.Table:
    z = fit.estimates / fit.standard_errors
    margin = stats.norm.ppf(0.975) * fit.standard_errors
    return pa.table(
        {
            "term": terms,
            "estimate": fit.estimates,
            "se": fit.standard_errors,
            "ci_low": fit.estimates - margin,
            "ci_high": fit.estimates + margin,
            "z": z,
            "p": 2 * stats.norm.sf(np.abs(z)),
        }
    )


def _random_table(random: dict[str, Predictors], fit: Fit) -> pa.Table:
    """Laid out like lme4's VarCorr: the standard deviations, then the correlations."""
    rows: list[dict[str, Any]] = []
    for (group, predictors), covariance in zip(random.items(), fit.covariances, strict=True):
        names, sd = list(predictors), np.sqrt(np.diag(covariance))
        rows += [{"group": group, "term": name, "sd": sd[i]} for i, name in enumerate(names)]
        for i, j in zip(*np.triu_indices(len(names), 1), strict=True):
            correlation = covariance[i, j] / (sd[i] * sd[j]) if sd[i] * sd[j] else None
            pair = f"{names[i]} with {names[j]}"
            rows.append({"group": group, "term": pair, "correlation": correlation})
    rows.append({"group": "residual", "sd": np.sqrt(fit.residual_variance)})
    text, real = pa.string(), pa.float64()
    schema = pa.schema({"group": text, "term": text, "sd": real, "correlation": real})
    return pa.Table.from_pylist(rows, schema)
