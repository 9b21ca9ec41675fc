"""The random effects that a design calls for, and simplifying them when the fit is singular."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .arrays import Codes, Reals, distinct_within, encode
from .criterion import Grouping
from .fixed_effects import INTERCEPT, FixedEffects, ModelTerm, Predictors, independent
from .reml import SINGULAR, Fit, Specification, fit_reml, starting_point

MOST_CORRELATED = 4  # effects of one grouping; the correlations to estimate grow with the square
FEW_GROUPS = 50
LEAST_VARYING_SHARE = 0.4  # of the groups, within which a term must vary to get a slope
LEAST_SHARED_WORDS = 0.2  # of the ratings, whose word must be in several items to be a grouping
KEEP_CORRELATIONS_BELOW = 0.2  # the p-value that Matuschek et al. (2017) advise for such choices


@dataclass(frozen=True)
class RandomEffects:
    """What varies between the groups of one grouping, such as the raters."""

    name: str
    codes: Codes
    predictors: Predictors
    terms: dict[str, list[str]]  # the predictors of each term that has a slope
    correlated: bool = False
    may_correlate: bool = True

    @property
    def grouping(self) -> Grouping:
        """The same, as the fit takes it."""
        effects = np.column_stack(list(self.predictors.values()))
        return Grouping(self.codes, effects, self.correlated)

    @property
    def with_correlations(self) -> "RandomEffects":
        """The same effects, correlated if there are few enough."""
        is_few = 1 < len(self.predictors) <= MOST_CORRELATED
        return replace(self, correlated=is_few and self.may_correlate)

    @property
    def formula(self) -> str:
        """In lme4's notation. A term of which only some contrasts are left shows those."""
        parts = ["1" if INTERCEPT in self.predictors else "0"]
        for term, names in self.terms.items():
            kept = [name for name in names if name in self.predictors]
            parts += [term.replace(" × ", ":")] if kept == names else kept
        bar = "|" if self.correlated or len(self.predictors) == 1 else "||"
        return f"({' + '.join(parts)} {bar} {self.name})"


def choose_random_effects(
    groups: Mapping[str, Codes],
    words: Mapping[str, Codes],
    fixed: FixedEffects,
    *,
    slopes: bool,
    notes: list[str],
) -> list[RandomEffects]:
    """The maximal structure (Barr et al. 2013): a slope for each term that varies within a group.

    `groups` has the raters and the items. Each of the `words`, such as the verbs, is a grouping
    too if it ties several items together.
    """
    candidates = dict(groups)
    for name, codes in words.items():
        is_shared = distinct_within(codes, groups["item"])[codes] > 1
        if is_shared.mean() >= LEAST_SHARED_WORDS and not _is_fixed(codes, fixed):
            candidates[name] = codes
    chosen: list[RandomEffects] = []
    for name, codes in candidates.items():
        if _is_fixed(codes, fixed):
            notes.append(
                f"The mixed model cannot tell the {name}s from the conditions, so its tests hold "
                f"only for these {name}s: {codes.max() + 1}."
            )
        elif codes.max() + 1 < len(codes) and not any(_same(codes, c.codes) for c in chosen):
            chosen.append(_maximal(name, codes, fixed.terms if slopes else []))
    return [one for one in chosen if not any(_is_implied(one, other) for other in chosen)]


def _same(codes: Codes, others: Codes) -> bool:
    return np.array_equal(encode(codes), encode(others))


def _is_fixed(codes: Codes, fixed: FixedEffects) -> bool:
    """Whether the fixed effects already give each group a mean of its own."""
    if (groups := int(codes.max()) + 1) > len(fixed.predictors):
        return False
    both = np.hstack([fixed.matrix, np.eye(groups)[codes]])
    return bool(np.linalg.matrix_rank(both) == len(fixed.predictors))


def _maximal(name: str, codes: Codes, terms: Sequence[ModelTerm]) -> RandomEffects:
    def varies(values: Codes) -> bool:
        return bool(np.mean(distinct_within(codes, values) > 1) >= LEAST_VARYING_SHARE)

    predictors: Predictors = {INTERCEPT: np.ones(len(codes))}
    sloped, may_correlate = {}, True
    for term in sorted(terms, key=lambda term: not term.factors):  # covariates last
        parts = [f.codes for f in term.factors] if term.values is None else [encode(term.values)]
        own = term.predictors(orthogonal=True)
        if not all(map(varies, parts)):
            # The estimate for a covariate of the groups draws on the correlations. Satterthwaite's
            # test takes no account of their errors, which are large when the groups are few.
            if not term.factors and codes.max() + 1 < FEW_GROUPS:
                may_correlate = False
            continue
        # With as many effects as ratings in every group, the last ones are the residual itself.
        if len(predictors) + len(own) < np.bincount(codes).max():
            predictors |= own
            sloped[term.name] = list(own)
    return RandomEffects(name, codes, independent(predictors), sloped, may_correlate=may_correlate)


def _is_implied(fine: RandomEffects, coarse: RandomEffects) -> bool:
    """Whether `coarse` already gives each group of `fine` an effect of its own.

    So it is when each verb has one item in each condition, and a slope for the conditions.
    """
    if fine is coarse or len(fine.predictors) > 1:
        return False
    if distinct_within(fine.codes, coarse.codes).max() > 1:
        return False
    ranks = np.linalg.matrix_rank(coarse.grouping.cross_products)
    return bool(np.all(distinct_within(coarse.codes, fine.codes) <= ranks))


def fit_and_simplify(
    response: Reals, fixed: Reals, maximal: Sequence[RandomEffects], steps: list[str]
) -> tuple[list[RandomEffects], Fit]:
    """The final random effects, and their fit. Each simplification is added to `steps`.

    1. Fit the maximal model, with correlations in each grouping of up to MOST_CORRELATED effects.
    2. Where a grouping's fit is singular, drop its correlations, unless that fits clearly worse.
    3. Drop each uncorrelated effect whose variance is estimated as 0. This changes no estimate.
    """

    def fitted(effects: Sequence[RandomEffects], start: Sequence[Reals] | None) -> Fit:
        return fit_reml(Specification(response, fixed, [each.grouping for each in effects]), start)

    # The model without correlations is quick to fit, and a good start for the others.
    effects = [each.with_correlations for each in maximal]
    fit = plain = fitted(maximal, None)
    if any(each.correlated for each in effects):
        fit = fitted(effects, starting_point(plain))
    for at, each in enumerate(effects):
        if each.correlated and (fit.singular[at] or not fit.converged):
            simpler = [*effects[:at], maximal[at], *effects[at + 1 :]]
            is_plain = not any(other.correlated for other in simpler)
            refit = plain if is_plain else fitted(simpler, starting_point(plain))
            if fit.converged and (p := _p_of_loss(fit, refit)) < KEEP_CORRELATIONS_BELOW:
                steps.append(
                    f"The effects by {each.name} are singular, and keep their correlations: the "
                    f"model fits worse without them (p = {p:.2g})."
                )
            else:
                effects[at], fit = maximal[at], refit
                steps.append(
                    f"The effects by {each.name} were singular, and lost their correlations."
                )
    return _without_zero_variances(effects, fit, steps)


def _p_of_loss(full: Fit, reduced: Fit) -> float:
    """The likelihood-ratio test."""
    loss = max(reduced.solution.deviance - full.solution.deviance, 0)
    return float(special.chdtrc(len(full.theta) - len(reduced.theta), loss))


def _without_zero_variances(
    effects: Sequence[RandomEffects], fit: Fit, steps: list[str]
) -> tuple[list[RandomEffects], Fit]:
    kept, theta = [], []
    for each, matrix in zip(effects, fit.model.lambdas(fit.theta), strict=True):
        values = matrix[np.tril_indices(len(matrix))] if each.correlated else np.diag(matrix)
        if not each.correlated:
            zero = [n for n, sd in zip(each.predictors, values, strict=True) if abs(sd) < SINGULAR]
            if zero:
                steps.append(f"Dropped by {each.name}, with a variance of 0: {'; '.join(zero)}.")
            left = {name: column for name, column in each.predictors.items() if name not in zero}
            each, values = replace(each, predictors=left), values[np.abs(values) >= SINGULAR]
        if each.predictors:
            kept.append(each)
            theta += values.tolist()
    model = Specification(fit.model.response, fit.model.fixed, [each.grouping for each in kept])
    return kept, Fit(model, np.array(theta), model.solve(np.array(theta)), fit.converged)
