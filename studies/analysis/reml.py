"""A linear mixed model with two crossed groupings, fitted by restricted maximum likelihood.

The criterion is the profiled REML deviance of Bates, Maechler, Bolker and Walker's lme4:

    log|L|^2 + log|R_X|^2 + (n - p) (1 + log(2 pi r^2 / (n - p)))

L is the Cholesky factor of Lambda' Z' Z Lambda + I, where sigma^2 Lambda Lambda' is the covariance
of the random effects; R_X is the factor for the p fixed effects; r^2 is the penalised residual.

statsmodels' MixedLM takes crossed groupings only as one large dense group, which is too slow for
hundreds of raters with slopes, and cannot correlate those slopes. Here the larger grouping is
block diagonal, and is eliminated first; only the smaller is factored densely.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, sparse

from .ratings import Codes, Reals

MOST_ITERATIONS = 200
_FLAT_GRADIENT = 0.1  # deviance per unit of Lambda, whose entries are near 1
_SINGULAR = 1e-3


@dataclass(frozen=True)
class Grouping:
    codes: Codes  # each row's group, numbered from 0 without gaps
    effects: Reals  # rows by random effects: ones for the intercept, then the slopes' predictors

    @property
    def groups(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def width(self) -> int:
        return int(self.effects.shape[1])

    @property
    def size(self) -> int:
        return self.groups * self.width

    def matrix(self) -> sparse.csr_array:
        rows = np.repeat(np.arange(len(self.codes)), self.width)
        columns = (self.codes[:, None] * self.width + np.arange(self.width)).ravel()
        return sparse.csr_array((self.effects.ravel(), (rows, columns)))

    def cross_products(self) -> Reals:
        """The diagonal blocks of Z'Z, one for each group."""
        blocks = np.zeros((self.groups, self.width, self.width))
        np.add.at(blocks, self.codes, self.effects[:, :, None] * self.effects[:, None, :])
        return blocks


@dataclass(frozen=True)
class Fit:
    estimates: Reals
    standard_errors: Reals
    covariances: list[Reals]  # of each grouping's random effects
    residual_variance: float
    deviance: float
    converged: bool
    singular: bool  # a variance is 0, or a correlation is 1 or -1


def fit_reml(response: Reals, fixed: Reals, first: Grouping, second: Grouping) -> Fit:
    """`fixed` must have full column rank. Raises LinAlgError if no residual variation is left."""
    order = slice(None) if first.size >= second.size else slice(None, None, -1)
    large, small = [first, second][order]
    criterion = _Criterion(response, fixed, large, small)
    # The sign of a column of Lambda does not matter, so the search needs no bounds to stick at.
    start = np.concatenate([np.eye(g.width)[np.tril_indices(g.width)] / 2 for g in (large, small)])
    options = {"maxiter": MOST_ITERATIONS, "eps": 1e-6, "ftol": 1e-13, "gtol": 1e-2}
    found = optimize.minimize(criterion.deviance, start, method="L-BFGS-B", options=options)
    lower = criterion.factorise(found.x)[1]
    variance = float(lower[-1, -1] ** 2 / criterion.df)
    inverse = np.linalg.inv(lower[:-1, :-1])
    lambdas = criterion.lambdas(found.x)[order]
    return Fit(
        estimates=inverse.T @ lower[-1, :-1],
        standard_errors=np.sqrt(variance * np.sum(inverse**2, axis=0)),
        covariances=[variance * each @ each.T for each in lambdas],
        residual_variance=variance,
        deviance=float(found.fun),
        converged=bool(np.abs(found.jac).max() < _FLAT_GRADIENT),
        singular=any(linalg.svdvals(each).min() < _SINGULAR for each in lambdas),
    )


class _Criterion:
    """Holds the cross products of the data, so that no evaluation passes over the rows."""

    def __init__(self, response: Reals, fixed: Reals, large: Grouping, small: Grouping) -> None:
        data = np.column_stack([fixed, response])
        self.df = len(response) - fixed.shape[1]
        self.large, self.small = large, small
        self.large_large, self.small_small = large.cross_products(), small.cross_products()
        self.large_small = (large.matrix().T @ small.matrix()).tocsr()
        self.large_data, self.small_data = large.matrix().T @ data, small.matrix().T @ data
        self.data_data = data.T @ data

    def lambdas(self, theta: Reals) -> list[Reals]:
        """Theta holds the lower triangle of each grouping's Lambda."""
        matrices = []
        for grouping in (self.large, self.small):
            triangle = np.tril_indices(grouping.width)
            matrices.append(np.zeros((grouping.width, grouping.width)))
            matrices[-1][triangle], theta = np.split(theta, [len(triangle[0])])
        return matrices

    def factorise(self, theta: Reals) -> tuple[float, Reals]:
        """log|L|^2, and the Cholesky factor of what the random effects leave of [X y]'[X y]."""
        large, small = self.lambdas(theta)
        large_factors = np.linalg.cholesky(large.T @ self.large_large @ large + np.eye(len(large)))
        whiten = _block_diagonal(np.linalg.inv(large_factors) @ large.T)
        scale = _block_diagonal(np.tile(small, (self.small.groups, 1, 1)))
        coupling = whiten @ self.large_small @ scale
        own = _block_diagonal(small.T @ self.small_small @ small + np.eye(len(small)))
        small_factor = linalg.cholesky((own - coupling.T @ coupling).toarray(), lower=True)
        by_large = whiten @ self.large_data
        by_small = linalg.solve_triangular(
            small_factor, scale.T @ self.small_data - coupling.T @ by_large, lower=True
        )
        diagonals = np.append(np.diagonal(large_factors, axis1=1, axis2=2), np.diag(small_factor))
        left = self.data_data - by_large.T @ by_large - by_small.T @ by_small
        return 2 * float(np.log(diagonals).sum()), np.asarray(np.linalg.cholesky(left), float)

    def deviance(self, theta: Reals) -> float:
        log_determinant, lower = self.factorise(theta)
        *fixed, residual = np.diag(lower) ** 2
        profiled = self.df * (1 + np.log(2 * np.pi * residual / self.df))
        return float(log_determinant + np.log(fixed).sum() + profiled)


def _block_diagonal(blocks: Reals) -> sparse.csr_array:
    positions = np.arange(len(blocks) + 1)
    return sparse.bsr_array((blocks, positions[:-1], positions)).tocsr()
