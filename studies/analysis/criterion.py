"""The REML criterion of a linear mixed model with crossed groupings, and its derivatives.

It is the profiled deviance of Bates, Maechler, Bolker and Walker's lme4:

    log|C| + (n - p) (1 + log(2 pi r^2 / (n - p)))

A grouping's random effects have the covariance sigma^2 Psi, where Psi = Lambda Lambda'. With
U = [Z Lambda, X], C is U'U plus 1 on the diagonal for each random effect. There are p fixed
effects, and r^2 = y'Py is the penalised residual sum of squares, with P = I - U C^-1 U'.

statsmodels' MixedLM takes crossed groupings only as one dense group, cannot correlate their
slopes, and has no Satterthwaite test. Here the largest grouping, whose part of C is block
diagonal, is eliminated first, and only the rest is factored as a dense matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse

from .arrays import Codes, Reals

_RIDGE = 1e-10  # added to Psi's diagonal, so that Lambda has an inverse even in a singular fit
_DENSE_SHARE = 0.08  # a matrix with more of its cells filled multiplies faster as a dense one
_GROUPS_AT_ONCE = 256


@dataclass(frozen=True)
class Grouping:
    """The raters, the items or the verbs, with the effects that vary between them."""

    codes: Codes  # each row's group, numbered from 0 without gaps
    effects: Reals  # rows by random effects: ones for the intercept, then the slopes' predictors
    correlated: bool = True

    @cached_property
    def groups(self) -> int:
        """The number of groups."""
        return int(self.codes.max()) + 1

    @property
    def width(self) -> int:
        """The number of random effects of one group."""
        return int(self.effects.shape[1])

    @property
    def size(self) -> int:
        """The number of random effects of all groups."""
        return self.groups * self.width

    @cached_property
    def columns(self) -> Codes:
        """For each row, its columns in the design matrix Z."""
        return self.codes[:, None] * self.width + np.arange(self.width)

    @cached_property
    def cross_products(self) -> Reals:
        """The diagonal blocks of Z'Z, one for each group."""
        blocks = np.zeros((self.groups, self.width, self.width))
        np.add.at(blocks, self.codes, self.effects[:, :, None] * self.effects[:, None, :])
        return blocks

    def totals(self, values: Reals) -> Reals:
        """Z' times the values, with a row for each group."""
        products = (self.effects * values[:, None]).ravel()
        sums = np.bincount(self.columns.ravel(), products, self.size)
        return np.asarray(sums, float).reshape(self.groups, self.width)


class Solution:
    """The mixed-model equations, solved for one Psi for each grouping. The largest comes first.

    Raises LinAlgError if the fixed effects are not of full rank, or leave no residual.
    """

    def __init__(
        self, response: Reals, fixed: Reals, groupings: Sequence[Grouping], psis: Sequence[Reals]
    ) -> None:
        self.groupings, self.df = groupings, len(response) - fixed.shape[1]
        self._lambdas = [np.linalg.cholesky(psi + _RIDGE * np.eye(len(psi))) for psi in psis]
        log_determinant = self._eliminate_largest() + self._factor_rest(fixed)
        self._first_fixed = sum(grouping.size for grouping in groupings[1:])
        coefficients, self._residuals = self._solve(response)
        self.estimates: Reals = coefficients[self._first_fixed :]
        self._squares = float(response @ self._residuals)
        if self.df < 1 or self._squares <= 1e-10 * float(response @ response):
            raise np.linalg.LinAlgError("no residual variation")
        self.variance = self._squares / self.df
        profiled = self.df * (1 + np.log(2 * np.pi * self.variance))
        self.deviance = float(log_determinant + profiled)

    def _eliminate_largest(self) -> float:
        largest, scale = self.groupings[0], self._lambdas[0]
        blocks = np.linalg.cholesky(scale.T @ largest.cross_products @ scale + np.eye(len(scale)))
        self._whitener = np.linalg.inv(blocks)
        values = np.einsum("nij,nj->ni", self._whitener[largest.codes], largest.effects @ scale)
        self._whitened = _sparse_rows(values, largest.columns, largest.size)
        return 2 * float(np.log(np.diagonal(blocks, axis1=1, axis2=2)).sum())

    def _factor_rest(self, fixed: Reals) -> float:
        values, columns, start = [], [], 0
        for grouping, scale in zip(self.groupings[1:], self._lambdas[1:], strict=True):
            values.append(grouping.effects @ scale)
            columns.append(grouping.columns + start)
            start += grouping.size
        columns.append(np.broadcast_to(start + np.arange(fixed.shape[1]), fixed.shape))
        order = start + fixed.shape[1]
        self._rest = _sparse_rows(np.hstack([*values, fixed]), np.hstack(columns), order)
        self._coupling = (self._whitened.T @ self._rest).tocsr()
        if self._coupling.nnz >= _DENSE_SHARE * np.prod(self._coupling.shape):
            self._coupling = self._coupling.toarray()
        schur = _dense(self._rest.T @ self._rest) - _dense(self._coupling.T @ self._coupling)
        schur[np.diag_indices(start)] += 1
        self._factor = linalg.cholesky(schur.T, lower=True, overwrite_a=True, check_finite=False)
        return 2 * float(np.log(np.diag(self._factor)).sum())

    def _solve(self, values: Reals) -> tuple[Reals, Reals]:
        """The coefficients of all but the largest grouping, and P times the values."""
        by_largest = self._whitened.T @ values
        right = self._rest.T @ values - self._coupling.T @ by_largest
        rest = linalg.cho_solve((self._factor, True), right, check_finite=False)
        fitted = self._whitened @ (by_largest - self._coupling @ rest) + self._rest @ rest
        return rest, values - fitted

    @cached_property
    def covariance(self) -> Reals:
        """The covariance matrix of the fixed effects' estimates."""
        inverse = np.linalg.inv(self._factor[self._first_fixed :, self._first_fixed :])
        return np.asarray(self.variance * inverse.T @ inverse)

    @cached_property
    def _totals(self) -> list[Reals]:
        return [grouping.totals(self._residuals) for grouping in self.groupings]

    @cached_property
    def gradients(self) -> list[Reals]:
        """The deviance's derivative by each Psi: the sum over groups of Z'PZ - Z'Py y'PZ / s^2."""
        gradients = []
        for grouping, scale, blocks, totals in zip(
            self.groupings, self._lambdas, self._inverse_blocks(), self._totals, strict=True
        ):
            unscale = np.linalg.inv(scale)
            trace = unscale.T @ (grouping.groups * np.eye(grouping.width) - blocks) @ unscale
            gradients.append(trace - totals.T @ totals / self.variance)
        return gradients

    def _inverse_blocks(self) -> list[Reals]:
        """For each grouping, the sum of its groups' diagonal blocks of C^-1."""
        lower = linalg.lapack.dpotri(self._factor, lower=True)[0]
        inverse = lower + lower.T
        inverse[np.diag_indices(len(inverse))] /= 2
        sums, start = [self._inverse_blocks_of_largest(inverse)], 0
        for grouping in self.groupings[1:]:
            at = start + np.arange(grouping.size).reshape(grouping.groups, grouping.width)
            sums.append(inverse[at[:, :, None], at[:, None, :]].sum(axis=0))
            start += grouping.size
        return sums

    def _inverse_blocks_of_largest(self, inverse: Reals) -> Reals:
        width = self.groupings[0].width
        total = np.zeros((width, width))
        for start in range(0, len(self._whitener), _GROUPS_AT_ONCE):
            whitener = self._whitener[start : start + _GROUPS_AT_ONCE]
            rows = self._coupling[start * width : (start + len(whitener)) * width]
            shape = (len(whitener), width, len(inverse))
            inner = (rows @ inverse).reshape(shape) @ _dense(rows).reshape(shape).mT
            total += (whitener.mT @ (np.eye(width) + inner) @ whitener).sum(axis=0)
        return total

    def average_information(self, directions: Sequence[tuple[int, Reals]]) -> Reals:
        """Gilmour, Thompson and Cullis's approximation of the Hessian.

        A direction is the position of a grouping, and a change in its Psi.
        """
        changes = np.empty((len(self._residuals), len(directions)))
        for column, (position, change) in enumerate(directions):
            grouping = self.groupings[position]
            by_row = (self._totals[position] @ change)[grouping.codes]
            changes[:, column] = np.einsum("ni,ni->n", by_row, grouping.effects)
        shared = self._residuals @ changes
        products = changes.T @ self._solve(changes)[1] - np.outer(shared, shared) / self._squares
        return np.asarray(products / self.variance)


def _sparse_rows(values: Reals, columns: Codes, width: int) -> sparse.csr_array:
    starts = np.arange(len(values) + 1) * values.shape[1]
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(values), width))


def _dense(matrix: Any) -> Reals:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)
