"""From the scores of several settings on one data set to rows of results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import metrics
from .metrics import Array

FEWEST_RATED = 3


@dataclass
class Judgements:
    """Arrays have an entry for each item. A missing rating is NaN."""

    verbs: Sequence[str]
    ratings: Array | None
    contrasts: Mapping[str, Sequence[tuple[int, int]]]


def _summaries(statistics: list[metrics.Statistic], clusters: list[str]) -> list[dict[str, Any]]:
    """Each setting's value and interval, and for all but the first, its difference from that."""
    samples = metrics.bootstrap(statistics, clusters)
    rows: list[dict[str, Any]] = []
    for own in samples:
        row: dict[str, Any] = {}
        if not np.isnan(own[0]):
            row["value"] = float(own[0])
            row["ci_low"], row["ci_high"] = metrics.interval(own[1:])
        if rows and not np.isnan((gain := own - samples[0])[0]):
            row["difference"] = float(gain[0])
            row["difference_low"], row["difference_high"] = metrics.interval(gain[1:])
            row["p_difference"] = metrics.p_of_difference(gain[1:])
        rows.append(row)
    return rows


def _ratings(scores: Array, human: Judgements, chosen: Array) -> list[dict[str, Any]]:
    assert human.ratings is not None
    rated = chosen & ~np.isnan(human.ratings)
    scored = ~np.isnan(scores) & rated
    kept = np.flatnonzero(scored.all(axis=0))
    found: list[dict[str, Any]] = [{} for _ in scores]
    if len(kept) >= FEWEST_RATED:
        statistics = [metrics.spearman(own[kept], human.ratings[kept]) for own in scores]
        found = _summaries(statistics, [human.verbs[item] for item in kept.tolist()])
    counts = {"metric": "spearman", "items": int(chosen.sum()), "covered": len(kept)}
    return [
        counts | {"covered_alone": int(s.sum())} | f for s, f in zip(scored, found, strict=True)
    ]


def _choices(scores: Array, human: Judgements, chosen: Array, metric: str) -> list[dict[str, Any]]:
    pairs = np.array(human.contrasts[metric], np.intp).reshape(-1, 2)
    pairs = pairs[chosen[pairs[:, 0]]]
    scored: Any = ~np.isnan(scores[:, pairs]).any(axis=2)
    good, bad = pairs[scored.all(axis=0)].T
    found: list[dict[str, Any]] = [{} for _ in scores]
    if len(good):
        statistics = [metrics.accuracy(metrics.credit(own[good], own[bad])) for own in scores]
        found = _summaries(statistics, [human.verbs[item] for item in good])
        for row, own in zip(found, scores, strict=True):
            row["ties"] = int((own[good] == own[bad]).sum())
            row |= metrics.choice_tests(own[good], own[bad])
    counts = {"metric": metric, "items": len(pairs), "covered": len(good)}
    return [
        counts | {"covered_alone": int(s.sum())} | f for s, f in zip(scored, found, strict=True)
    ]


def evaluate(scores: Array, human: Judgements, chosen: Array) -> Iterator[list[dict[str, Any]]]:
    """For each metric, a result for each row of `scores`, on the items that all of them cover.

    `chosen` marks the items to use; a pair goes by its plausible item.
    """
    if human.ratings is not None:
        yield _ratings(scores, human, chosen)
    for metric in human.contrasts:
        if (results := _choices(scores, human, chosen, metric))[0]["items"]:
            yield results
