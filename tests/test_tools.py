"""The fitter's gradients and its training, on problems whose answers are known."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from themafit.tools import written_items
from themafit.tools.fit_distributions import TERMS, Problem
from themafit.tools.training import Targets, train

NONE = np.zeros(0, int)


def test_the_gradient_of_the_held_out_likelihood():
    random = np.random.default_rng(0)
    given, filler = np.array([0, 0, 1, 2]), np.array([1, 4, 2, 0])
    terms = random.normal(0, 0.3, (3, 6, len(TERMS))).astype(np.float32)
    totals, kinds = np.array([9.0, 4, 0]), np.array([3.0, 2, 0])
    problem = Problem(terms, totals, kinds, given, filler, np.array([5.0, 0, 1, 0]), np.ones(4))
    point = np.r_[random.normal(size=len(TERMS)), 0.6, 1.5]
    numeric = approx_fprime(point, lambda p: problem.loss(p)[0], 1e-3)
    assert problem.loss(point)[1] == pytest.approx(numeric, abs=0.01)


def test_a_network_learns_that_one_feature_gates_another():
    possible, related = np.random.default_rng(0).uniform(-1, 1, (2, 600))
    shares = 0.05 + 0.9 * (possible > 0) * (related + 1) / 2
    targets = Targets(np.arange(600), shares, np.ones(600), NONE, NONE, np.zeros(0))
    network = train({"possible": possible, "related": related}, ["possible"], targets, 0.1)
    corners = {"possible": np.array([-0.8, -0.8, 0.8, 0.8]), "related": np.array([-0.8, 0.8] * 2)}
    assert 1 / (1 + np.exp(-network(corners))) == pytest.approx([0.05, 0.05, 0.14, 0.86], abs=0.08)


def test_the_fresh_pairs_are_not_among_those_fitted_on():
    def events(rows):
        return {(row.get("agent"), row["verb"], row["role"], row["filler"]) for row in rows}

    pairs = written_items.patient_pairs
    fitted = events(pairs("typical", "related")) | events(written_items.event_ratings())
    assert not fitted & events(pairs("typical", "related", "fresh_anomalies"))
    assert not events(written_items.role_pairs()) & events(written_items.role_pairs("fresh_roles"))
