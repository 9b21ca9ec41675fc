"""Fitting a linear mixed model by restricted maximum likelihood (REML), with Newton's method.

The parameters, theta, are the free entries of each grouping's Lambda (see criterion.py). The sign
of a column of Lambda does not matter, so the search needs no bounds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Reals
from .criterion import Grouping, Solution

MOST_ITERATIONS = 100
SINGULAR = 1e-3  # a standard deviation below this share of the residual's counts as 0
_SMALLEST_GAIN = 1e-6  # in deviance
_SMALLEST_START = 0.15  # 0 is a stationary point, which Newton's method would not leave
_MOST_HALVINGS = 20
_DIFFERENCE_STEP = 1e-5


class Specification:
    """The data and the structure of a model. `fixed` must have full column rank."""

    def __init__(self, response: Reals, fixed: Reals, groupings: Sequence[Grouping]) -> None:
        self.response, self.fixed, self.groupings = response, fixed, list(groupings)
        self._by_size = sorted(range(len(groupings)), key=lambda at: -groupings[at].size)
        # For each entry of theta: its grouping, and its row and column in Lambda.
        self.entries = [
            (at, row, column)
            for at, grouping in enumerate(groupings)
            for row in range(grouping.width)
            for column in range(0 if grouping.correlated else row, row + 1)
        ]

    def lambdas(self, theta: Reals) -> list[Reals]:
        """Each grouping's Lambda."""
        matrices = [np.zeros((grouping.width, grouping.width)) for grouping in self.groupings]
        for (at, row, column), value in zip(self.entries, theta, strict=True):
            matrices[at][row, column] = value
        return matrices

    def solve(self, theta: Reals) -> Solution:
        """The deviance and the estimates at these parameters."""
        lambdas = self.lambdas(theta)
        groupings = [self.groupings[at] for at in self._by_size]
        psis = [lambdas[at] @ lambdas[at].T for at in self._by_size]
        if not groupings:  # plain regression: one group, without effects
            rows = len(self.response)
            groupings = [Grouping(np.zeros(rows, np.intp), np.empty((rows, 0)))]
            psis = [np.empty((0, 0))]
        return Solution(self.response, self.fixed, groupings, psis)

    def gradient(self, theta: Reals, solution: Solution) -> Reals:
        """The derivative of the deviance by theta."""
        by_lambda = [
            2 * solution.gradients[self._by_size.index(at)] @ matrix
            for at, matrix in enumerate(self.lambdas(theta))
        ]
        return np.array([by_lambda[at][row, column] for at, row, column in self.entries])

    def approximate_hessian(self, theta: Reals, solution: Solution) -> Reals:
        """The average information, plus the curvature that comes from Psi = Lambda Lambda'."""
        lambdas, directions = self.lambdas(theta), []
        curvature = np.zeros((len(theta), len(theta)))
        for first, (at, row, column) in enumerate(self.entries):
            position = self._by_size.index(at)
            change = np.zeros_like(lambdas[at])
            change[row] = lambdas[at][:, column]
            directions.append((position, change + change.T))
            for second, (other_at, other_row, other_column) in enumerate(self.entries):
                if (other_at, other_column) == (at, column):
                    curvature[first, second] = 2 * solution.gradients[position][row, other_row]
        return solution.average_information(directions) + curvature


@dataclass(frozen=True)
class Fit:
    """A model at its best parameters."""

    model: Specification
    theta: Reals
    solution: Solution
    converged: bool

    @property
    def covariances(self) -> list[Reals]:
        """The covariance matrix of each grouping's random effects."""
        return [self.solution.variance * each @ each.T for each in self.model.lambdas(self.theta)]

    @property
    def singular(self) -> list[bool]:
        """For each grouping, whether some combination of its effects has no variance."""
        lambdas = self.model.lambdas(self.theta)
        return [bool(np.linalg.svdvals(each).min() < SINGULAR) for each in lambdas]

    @cached_property
    def derivatives(self) -> tuple[Reals, Reals]:
        """By theta: the deviance's Hessian, and the derivatives of the estimates' covariance."""
        size, covariance = len(self.theta), self.solution.covariance
        hessian, jacobian = np.empty((size, size)), np.empty((size, *covariance.shape))
        gradient = self.model.gradient(self.theta, self.solution)
        for at, moved in enumerate(self.theta + _DIFFERENCE_STEP * np.eye(size)):
            solution = self.model.solve(moved)
            hessian[at] = (self.model.gradient(moved, solution) - gradient) / _DIFFERENCE_STEP
            jacobian[at] = (solution.covariance - covariance) / _DIFFERENCE_STEP
        return (hessian + hessian.T) / 2, jacobian


def fit_reml(model: Specification, start: Sequence[Reals] | None = None) -> Fit:
    """Fit a model, starting from each grouping's standard deviations relative to the residual's.

    Raises LinAlgError if the model leaves no residual variation.
    """
    theta = np.array(
        [
            (row == column) * (0.5 if start is None else start[at][row])
            for at, row, column in model.entries
        ]
    )
    solution = model.solve(theta)
    if not model.entries:
        return Fit(model, theta, solution, converged=True)
    for _ in range(MOST_ITERATIONS):
        gradient = model.gradient(theta, solution)
        curvatures, axes = np.linalg.eigh(model.approximate_hessian(theta, solution))
        # Taking the absolute curvature turns a step toward a saddle into one away from it.
        step = -axes @ (axes.T @ gradient / (np.abs(curvatures) + 1e-6))
        expected_gain = -float(gradient @ step)
        step *= min(1, max(1, np.abs(theta).max()) / np.abs(step).max(initial=1e-12))
        better = _line_search(model, theta, step, solution.deviance)
        theta, solution = better or (theta, solution)
        if better is None or expected_gain < _SMALLEST_GAIN:
            return Fit(model, theta, solution, converged=expected_gain < 1e3 * _SMALLEST_GAIN)
    return Fit(model, theta, solution, converged=False)


def starting_point(fit: Fit) -> list[Reals]:
    """A fit's relative standard deviations, raised so that another fit can move each of them."""
    deviations = (np.linalg.norm(each, axis=1) for each in fit.model.lambdas(fit.theta))
    return [np.maximum(each, _SMALLEST_START) for each in deviations]


def _line_search(
    model: Specification, theta: Reals, step: Reals, deviance: float
) -> tuple[Reals, Solution] | None:
    for halvings in range(_MOST_HALVINGS):
        moved = theta + step / 2**halvings
        if (solution := model.solve(moved)).deviance <= deviance + 1e-9:
            return moved, solution
    return None
