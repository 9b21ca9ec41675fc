"""Training a Network on ratings and on pairs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from themafit.scoring.backoff.arrays import Array
from themafit.scoring.backoff.weights import Network

UNITS, MEMBERS, ITERATIONS = 10, 4, 200
# A rating says more than a pair does, and a pair is judged by twice its difference in score.
RATING_WEIGHT, PAIR_SHARPNESS = 4, 2


@dataclass
class Targets:
    """What the scores of some rows should be. Rows are numbered as their features are."""

    rated: Array
    shares: Array  # the rating of each rated row, from 0 to 1
    rating_weights: Array
    better: Array
    worse: Array
    pair_weights: Array

    def loss(self, scores: Array) -> tuple[float, Array]:
        """Return the cross-entropy of the ratings and the pairs, and its gradient."""
        logits, weights = scores[self.rated], RATING_WEIGHT * self.rating_weights
        loss = weights @ (np.logaddexp(0, logits) - self.shares * logits)
        gradient = np.bincount(self.rated, weights * (expit(logits) - self.shares), len(scores))
        margins = PAIR_SHARPNESS * (scores[self.better] - scores[self.worse])
        loss += self.pair_weights @ np.logaddexp(0, -margins)
        slopes = PAIR_SHARPNESS * self.pair_weights * expit(-margins)
        gradient = gradient + np.bincount(self.worse, slopes, len(scores))
        return float(loss), gradient - np.bincount(self.better, slopes, len(scores))


def _train_member(
    rows: Array, rising: Array, targets: Targets, penalty: float, seed: int
) -> tuple[Array, Array, Array]:
    """Return weights, biases and outputs. A rising feature can only ever raise the score."""
    random, shape = np.random.default_rng(seed), (rows.shape[1], UNITS + 1)
    first = random.normal(0, 0.15, shape)
    first = np.where(rising[:, None], abs(first) / 2, first)
    start = np.r_[first.ravel(), random.normal(0, 1, UNITS + 1), np.full(UNITS, 0.2)]
    is_positive = np.r_[np.repeat(rising, UNITS + 1), np.zeros(UNITS + 1), np.ones(UNITS)]

    def unpack(flat: Array) -> tuple[Array, Array, Array]:
        weights, biases, outputs = np.split(flat.astype(np.float32), [first.size, -UNITS])
        return weights.reshape(shape), biases, outputs

    def objective(flat: Array) -> tuple[float, Array]:
        weights, biases, outputs = unpack(flat)
        inputs = rows @ weights + biases
        units = np.tanh(inputs[:, 1:])
        loss, slope = targets.loss((inputs[:, 0] + units @ outputs).astype(float))
        slope = slope.astype(np.float32)
        back = np.c_[slope, slope[:, None] * outputs * (1 - units * units)]
        loss += penalty * float((weights**2).sum() + (outputs**2).sum())
        parts = rows.T @ back + 2 * penalty * weights, back.sum(axis=0)
        gradient = np.r_[parts[0].ravel(), parts[1], slope @ units + 2 * penalty * outputs]
        return loss, gradient.astype(float)

    bounds = Bounds(np.where(is_positive, 0, -np.inf), np.inf)
    options = {"maxiter": ITERATIONS}
    return unpack(minimize(objective, start, jac=True, bounds=bounds, options=options).x)


def train(
    features: Mapping[str, Array], rising: Collection[str], targets: Targets, penalty: float
) -> Network:
    """Return the mean of several networks from different starts, written as one."""
    names = list(features)
    mean = np.array([features[name].mean() for name in names])
    # A flag that is seldom set would otherwise lie dozens of deviations out.
    deviation = np.array([features[name].std() for name in names]).clip(min=0.1)
    network = Network(names, mean, deviation, *[np.zeros(0)] * 3)
    rows = network.standardised(features).astype(np.float32)
    is_rising = np.array([name in rising for name in names])
    members = [_train_member(rows, is_rising, targets, penalty, seed) for seed in range(MEMBERS)]
    weights, biases, outputs = (np.array(part, float) for part in zip(*members, strict=True))
    network.weights = np.hstack([weights[..., :1].mean(axis=0), *weights[..., 1:]])
    network.biases = np.hstack([biases[:, :1].mean(axis=0), *biases[:, 1:]])
    network.outputs = outputs.ravel() / MEMBERS
    return network
