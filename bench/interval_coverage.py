"""How often the 95% intervals of `eval` hold the true value, by the number of verbs.

    python bench/interval_coverage.py [--runs 1000]

Verbs differ in their mean score, in their mean rating, and in how well the model does on them.
The true value is that of 20,000 verbs. The tests import this module too.
"""

import argparse
from collections.abc import Iterator

import numpy as np

from themafit.scoring.evaluation import metrics
from themafit.scoring.evaluation.results import Judgements, evaluate

VERBS = (2, 3, 4, 6, 10, 20, 50)
METRICS = ("spearman", "accuracy", "auc")
# Items for each verb, and how much verbs differ.
SCENARIOS = ((4, 0.5), (12, 0.5), (30, 1.0))


def simulate(
    random: np.random.Generator, verbs: int, items: int, spread: float
) -> tuple[np.ndarray, Judgements]:
    """Two settings' scores, with ratings, labels, and pairs of neighbouring items."""
    verb = np.repeat(np.arange(verbs), items)
    fit = random.normal(0, spread, verbs)[verb] + random.normal(size=len(verb))
    skill = random.normal(1, spread, (2, verbs))[:, verb] * [[1], [0.7]]
    scores = skill * fit + random.normal(0, spread, (2, verbs))[:, verb]
    scores += random.normal(0, 0.7, scores.shape)
    ratings = fit + random.normal(0, spread / 2, verbs)[verb]
    rows = np.arange(len(verb)).reshape(-1, 2)
    pairs = np.take_along_axis(rows, np.argsort(-ratings[rows]), axis=1)
    labels = (ratings > 0).astype(float)
    return scores, Judgements(verb.astype(str).tolist(), ratings, {"accuracy": pairs}, labels)


def true_values(items: int, spread: float) -> np.ndarray:
    """A row for each metric, and a column for each setting."""
    scores, human = simulate(np.random.default_rng(0), 20_000, items, spread)
    good, bad = human.contrasts["accuracy"].T
    every = np.ones((1, scores.shape[1]))
    return np.array(
        [
            [metrics.spearman(own, human.ratings)(every)[0] for own in scores],
            [metrics.credit(own[good], own[bad]).mean() for own in scores],
            [metrics.auc(own, human.labels > 0)(every)[0] for own in scores],
        ]
    )


def coverage(verbs: int, items: int, spread: float, truth: np.ndarray, runs: int) -> np.ndarray:
    """For each metric, the share of the intervals given that hold its value, and its difference."""
    random = np.random.default_rng([verbs, items])

    def hits() -> Iterator[list[float]]:
        scores, human = simulate(random, verbs, items, spread)
        results = evaluate(scores, human, np.ones(verbs * items, bool))
        for (first, second), values in zip(results, truth, strict=True):
            yield [
                _holds(first, "ci", values[0]),
                _holds(second, "difference", values[1] - values[0]),
            ]

    return np.nanmean([list(hits()) for _ in range(runs)], axis=0)


def _holds(row: dict[str, float], name: str, value: float) -> float:
    return row[f"{name}_low"] <= value <= row[f"{name}_high"] if f"{name}_low" in row else np.nan


def main() -> None:
    """Print a Markdown table. In brackets: the coverage of a difference between two settings."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    metrics.choice_tests = lambda *scores: {}  # they have no interval, and take most of the time
    print(f"| items a verb | verbs | {' | '.join(METRICS)} |\n|{' --- |' * 5}")
    for items, spread in SCENARIOS:
        truth = true_values(items, spread)
        for verbs in VERBS:
            found = coverage(verbs, items, spread, truth, runs)
            cells = " | ".join(f"{own:.1%} ({difference:.1%})" for own, difference in found)
            print(f"| {items} | {verbs} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
