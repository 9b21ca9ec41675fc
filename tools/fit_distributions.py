"""Fitting the back-off distributions by the likelihood of held-out text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from themafit import Index
from themafit.queries import tensor
from themafit.scoring.backoff.arrays import Array, CountMatrix
from themafit.scoring.backoff.events import Events
from themafit.scoring.backoff.expectations import SIMILARITIES, Expectations
from themafit.scoring.backoff.fitting import count_arrays
from themafit.scoring.backoff.model import Model
from themafit.scoring.backoff.surprisal import probability_columns

from .held_out import sample_events

GIVEN_WORDS = 150  # for each table
# For each kind of table: the given role and the slot of those that it is fitted on.
TABLES = {
    "core": [("verb", "agent"), ("verb", "patient")],
    "oblique": [("verb", "instrument"), ("verb", "location")],
    "participant": [("agent", "patient"), ("patient", "location")],
}
TERMS = (*SIMILARITIES, "base_power")


@dataclass
class Problem:
    """Some given words of one table, and the fillers that they have in held-out text."""

    terms: Array  # given words x vocabulary x TERMS
    total: Array
    kinds: Array
    given: Array  # this and the rest have an entry for each held-out pair
    filler: Array
    seen: Array
    weight: Array

    def loss(self, parameters: Array) -> tuple[float, Array]:
        """Return the negative log-likelihood and its gradient, for TERMS, discount and ln A."""
        discount, concentration = parameters[-2], np.exp(parameters[-1])
        backoff = np.exp(self.terms @ parameters[:-2].astype(np.float32))
        backoff /= backoff.sum(axis=1, keepdims=True)
        q, kinds = backoff[self.given, self.filler].astype(float), self.kinds[self.given]
        smoothed = (concentration + discount * kinds) * q
        mass = np.maximum(self.seen - discount, 0) + smoothed
        total = self.total[self.given] + concentration
        means = (backoff[:, None] @ self.terms)[self.given, 0]
        slopes = (self.weight * smoothed / mass) @ (self.terms[self.given, self.filler] - means)
        by_discount = self.weight @ ((kinds * q - (self.seen > 0)) / mass)
        by_concentration = concentration * self.weight @ (q / mass - 1 / total)
        return -self.weight @ np.log(mass / total), -np.r_[slopes, by_discount, by_concentration]


def _problem(model: Model, held_out: Index, given: str, slot: str) -> Problem:
    lexicon, table = model.lexicon, model.table(given, slot)
    fetch = tensor.linked_fillers if given == "verb" else tensor.coargument_fillers
    cells = fetch(held_out._engine.db, lexicon.words.to_pylist(), model.roles.relations[slot])
    held = CountMatrix.read(count_arrays(lexicon, cells, "v" if given == "verb" else "n", "n"))
    owners = np.repeat(np.arange(len(lexicon.words)), np.diff(held.starts).astype(int))
    vocabulary = lexicon.vocabulary("n")
    inside = held.columns < len(vocabulary)
    totals = np.bincount(owners[inside], held.counts[inside], len(lexicon.words))
    # By the root of their frequency, so that "have" and "make" do not decide everything.
    chances = np.sqrt(totals) / np.sqrt(totals).sum()
    rows = np.sort(np.random.default_rng(0).choice(len(totals), GIVEN_WORDS, False, chances))
    expected = Expectations(table, lexicon.take(rows), {})
    log_base = np.log(table.slot.base[table.slot.span])
    terms = np.empty((len(rows), len(vocabulary), len(TERMS)), np.float32)
    for at in range(len(rows)):
        one = Expectations(table, expected.given[at : at + 1], {})
        similarities = one.similarities(np.zeros(len(vocabulary), int), vocabulary)
        terms[at] = np.stack([*similarities.values(), log_base - log_base.mean()], axis=1)
    chosen = inside & np.isin(owners, rows)
    owner, filler = owners[chosen], held.columns[chosen].astype(int)
    weight = held.counts[chosen] / np.sqrt(totals[owner])
    seen = table.counts.at(owner, filler)
    total, kinds = expected.seen.total, expected.seen.kinds
    return Problem(
        terms, total, kinds, rows.searchsorted(owner), filler, seen, weight / weight.sum()
    )


def _fit_kind(problems: Sequence[Problem]) -> dict[str, float]:
    def objective(parameters: Array) -> tuple[float, Array]:
        losses, gradients = zip(*(problem.loss(parameters) for problem in problems), strict=True)
        return sum(losses), np.sum(gradients, axis=0)

    start = np.r_[np.ones(len(SIMILARITIES)), 0.8, 0.7, 4]
    bounds = [(None, None)] * len(TERMS) + [(0.05, 0.95), (0, 8)]
    found = minimize(objective, start, jac=True, bounds=bounds, options={"maxiter": 60}).x
    values = [*found[:-1], np.exp(found[-1])]
    return dict(zip((*TERMS, "discount", "concentration"), map(float, values), strict=True))


def fit_distributions(models: Sequence[Model], held_out: Index) -> dict[str, dict[str, float]]:
    """Return the weights of each kind of table."""
    return {
        kind: _fit_kind([_problem(model, held_out, *one) for model in models for one in tables])
        for kind, tables in TABLES.items()
    }


def _events(model: Model, held_out: Index) -> Events:
    rows = sample_events(held_out, "patient", 400)
    places, words = model.lexicon.find({word for row in rows for word in row.values()})
    rows = [row for row in rows if all(word in places for word in row.values())]
    return Events(model, words, {r: np.array([places[row[r]] for row in rows]) for r in rows[0]})


def fit_powers(models: Sequence[Model], held_out: Index) -> None:
    """Set the powers of several given words' opinions, in the weights that the models share."""
    powers, events = models[0].weights.powers, [_events(model, held_out) for model in models]
    for name, slot in (("beside_verb", "patient"), ("without_verb", "verb")):
        losses = {}
        for power in np.arange(0.3, 1.01, 0.1).round(1).tolist():
            powers[name] = power
            losses[power] = sum(probability_columns(e, slot)["surprisal"].mean() for e in events)
        powers[name] = min(losses, key=losses.__getitem__)
