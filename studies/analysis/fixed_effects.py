"""The fixed effects of the mixed model: its terms, their predictors, and the means they imply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from .arrays import Reals
from .factors import Factor, FactorLayout

Predictors = dict[str, Reals]
INTERCEPT = "intercept"


@dataclass(frozen=True)
class ModelTerm:
    """A main effect, an interaction or a covariate."""

    name: str
    factors: tuple[Factor, ...] = ()
    values: Reals | None = None  # a covariate's, centred

    def predictors(self, *, orthogonal: bool = False) -> Predictors:
        """The term's columns. Random slopes take orthogonal ones, which may be uncorrelated."""
        if self.values is not None:
            if orthogonal:  # in units of two standard deviations, like a factor's -0.5 and 0.5
                return {f"{self.name} (per 2 sd)": self.values / (2 * self.values.std() or 1)}
            return {f"{self.name} (centred)": self.values}
        codings = (f.helmert_contrasts() if orthogonal else f.contrasts() for f in self.factors)
        columns = {}
        for parts in product(*(coding.items() for coding in codings)):
            names, weights = zip(*parts, strict=True)
            by_row = [each[f.codes] for each, f in zip(weights, self.factors, strict=True)]
            columns[" × ".join(names)] = np.prod(by_row, axis=0)
        return columns

    def at(self, levels: Mapping[str, int]) -> list[float]:
        """The predictors' values at these levels, averaged over the factors that are not named."""
        if self.values is not None:
            return [0.0]
        values = [
            [w[levels[f.name]] if f.name in levels else 0.0 for w in f.contrasts().values()]
            for f in self.factors
        ]
        return [float(np.prod(parts)) for parts in product(*values)]


class FixedEffects:
    """The design matrix, without the predictors that earlier ones determine, as in lme4."""

    def __init__(
        self, layout: FactorLayout, additive: Sequence[str], covariates: Mapping[str, Reals]
    ) -> None:
        crossed = FactorLayout(layout.values, [f for f in layout.factors if f.name not in additive])
        self.terms = [ModelTerm(factor.name, (factor,)) for factor in layout.factors]
        self.terms += [ModelTerm(name, values=_centred(v)) for name, v in covariates.items()]
        self.terms += [
            ModelTerm(crossed.name(term), tuple(crossed.factors[at] for at in term))
            for term in crossed.terms()
            if len(term) > 1
        ]
        others = [factor.name for factor in layout.factors if factor.name in additive]
        parts = [" * ".join(factor.name for factor in crossed.factors), *others, *covariates]
        self.formula = " + ".join(filter(None, parts)) or "1"

        every = {INTERCEPT: np.ones(len(layout.values))}
        for term in self.terms:
            every |= term.predictors()
        self.predictors = independent(every)
        self.dropped = [name for name in every if name not in self.predictors]
        self.matrix = np.column_stack(list(self.predictors.values()))
        self._kept = np.array([name in self.predictors for name in every])
        whole = np.column_stack(list(every.values()))
        self._aliases = np.linalg.lstsq(self.matrix, whole)[0]

    def contrasts_of(self, term: ModelTerm) -> Reals:
        """The rows of weights that a term's F test sets to 0.

        Their basis changes Satterthwaite's degrees of freedom slightly, so it is lmerTest's: the
        coefficients themselves, or sequential contrasts if the model has only this term.
        """
        own = term.predictors()
        rows = np.eye(len(self.predictors))
        if len(self.terms) == 1:
            upper = np.linalg.cholesky(self.matrix.T @ self.matrix).T
            rows = upper / np.diag(upper)[:, None]
        return rows[[name in own for name in self.predictors]]

    def mean_at(self, levels: Mapping[str, int]) -> Reals | None:
        """The weights that give the mean at these levels, or None if it needs an empty cell."""
        weights = np.array([1.0, *(value for term in self.terms for value in term.at(levels))])
        kept: Reals = weights[self._kept]
        return kept if np.allclose(kept @ self._aliases, weights, atol=1e-6) else None


def independent(predictors: Predictors) -> Predictors:
    """The predictors that are no linear combination of earlier ones."""
    kept: Predictors = {}
    basis = np.empty((len(predictors[INTERCEPT]), 0))
    for name, column in predictors.items():
        rest = column - basis @ (basis.T @ column)
        if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(column):
            kept[name] = column
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return kept


def _centred(values: Reals) -> Reals:
    # Rounding must not turn a constant into a predictor.
    return values - values.mean() if np.ptp(values) else np.zeros(len(values))
