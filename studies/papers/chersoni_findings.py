"""Each finding of Chersoni et al. (2017), checked against our results."""

from collections.abc import Iterable
from statistics import mean

from .chersoni_figures import mean_accuracy_by_k
from .common import SIGNIFICANT, Finding, Row, all_scored, is_clearly_above, select

_FEW_FILLERS = 20


def findings(bicknell: list[Row], chow: list[Row], k: int) -> list[Finding]:
    """The paper's findings, judged by rows of results. `k` is the paper's number of fillers."""
    return [
        _deps_is_best(select(bicknell, k=k)),
        _beats_chance(select(bicknell, k=k)),
        _boa_is_weakest(select(bicknell, k=k)),
        _separates_bicknell(select(bicknell, metric="accuracy1")),
        _few_fillers(select(bicknell, compose="sum")),
        _deps_tells_roles(select(chow, model="deps")),
        _separates_chow(chow),
        _bags_tie([row for row in chow if row["model"] != "deps"]),
    ]


def _name(row: Row) -> str:
    return f"{row['model'].upper()}-{row['compose']}"


def _listed(parts: Iterable[str]) -> str:
    return "; ".join(parts) or "none"


def _model_means(rows: list[Row]) -> dict[str, float]:
    models = dict.fromkeys(row["model"] for row in rows)
    return {m.upper(): 100 * mean(row["value"] for row in select(rows, model=m)) for m in models}


def _comparable(rows: list[Row]) -> bool:
    return all_scored(rows) and len({row["model"] for row in rows}) == len(("deps", "boa", "bow"))


def _deps_is_best(rows: list[Row]) -> Finding:
    claim = "DEPS has the highest Accuracy 2."
    rows = select(rows, metric="accuracy2")
    if not _comparable(rows):
        return Finding(claim)
    top = max(row["value"] for row in rows)
    best = [row for row in rows if row["value"] == top]
    holds = all(row["model"] == "deps" for row in best)
    is_clear = all(is_clearly_above(best[0], row) for row in rows if row["model"] != "deps")
    return Finding(claim, holds, f"Highest, at {top:.1%}: {_listed(map(_name, best))}.", is_clear)


def _beats_chance(rows: list[Row]) -> Finding:
    claim = "Only DEPS beats chance on Bicknell's items, and only on Accuracy 2."
    if not _comparable(rows):
        return Finding(claim)
    above = [row for row in rows if row["value"] > 0.5 and row["p_chi2_yates"] < SIGNIFICANT]
    holds = {(row["model"], row["metric"]) for row in above} == {("deps", "accuracy2")}
    names = _listed(f"{_name(row)} on Accuracy {row['metric'][-1]}" for row in above)
    return Finding(claim, holds, f"Above chance by the paper's test: {names}.")


def _boa_is_weakest(rows: list[Row]) -> Finding:
    claim = "BOA is the weakest model."
    if not _comparable(rows):
        return Finding(claim)
    means = _model_means(rows)
    holds = means["BOA"] < min(means["BOW"], means["DEPS"])
    values = _listed(f"{model} {value:.1f}%" for model, value in means.items())
    is_clear = all(
        is_clearly_above(other, row)
        for row in select(rows, model="boa")
        for other in select(rows, metric=row["metric"], compose=row["compose"])
        if other is not row
    )
    return Finding(claim, holds, f"Mean of both accuracies and compositions: {values}.", is_clear)


def _separating(rows: list[Row]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for row in rows:
        if row["p_rank_sum"] < SIGNIFICANT:
            found.setdefault(_name(row), []).append(row["k"])
    return found


def _by_rank_sum(found: dict[str, list[int]]) -> str:
    names = _listed(f"{name} at k = {', '.join(map(str, ks))}" for name, ks in found.items())
    return f"Significant by rank sum: {names}."


def _separates_bicknell(rows: list[Row]) -> Finding:
    claim = "Only DEPS-sum separates the scores of Bicknell's two conditions."
    if not _comparable(rows):
        return Finding(claim)
    found = _separating(rows)
    return Finding(claim, list(found) == ["DEPS-sum"], _by_rank_sum(found))


def _few_fillers(rows: list[Row]) -> Finding:
    claim = f"DEPS-sum does best with few fillers (k up to {_FEW_FILLERS})."
    by_k = mean_accuracy_by_k(rows, "deps")
    if not by_k:
        return Finding(claim)
    best = [k for k, value in by_k.items() if value == max(by_k.values())]
    values = _listed(f"{value:.1f}% at {k}" for k, value in by_k.items())
    is_clear = all(
        is_clearly_above(row, other)
        for row in select(rows, model="deps", k=best[0])
        for other in select(rows, model="deps", metric=row["metric"])
        if other["k"] > _FEW_FILLERS
    )
    return Finding(claim, max(best) <= _FEW_FILLERS, f"Mean accuracy by k: {values}.", is_clear)


def _deps_tells_roles(rows: list[Row]) -> Finding:
    claim = "DEPS is above 50% on Chow's reversals, for every k and both compositions."
    if not all_scored(rows):
        return Finding(claim)
    values = {c: [r["value"] for r in select(rows, compose=c)] for c in ("sum", "product")}
    ranges = _listed(f"{c} {min(some):.1%} to {max(some):.1%}" for c, some in values.items())
    is_clear = all(is_clearly_above(row, {"ci_high": 0.5}) for row in rows)
    return Finding(claim, all(row["value"] > 0.5 for row in rows), f"Over k: {ranges}.", is_clear)


def _separates_chow(rows: list[Row]) -> Finding:
    claim = "No model separates the scores of Chow's two conditions."
    if not all_scored(rows):
        return Finding(claim)
    found = _separating(rows)
    return Finding(claim, not found, _by_rank_sum(found))


def _bags_tie(rows: list[Row]) -> Finding:
    claim = "BOA and BOW cannot tell a reversal from the normal order."
    if not rows or not all_scored(rows):
        return Finding(claim)
    ties = _listed(f"{r['model'].upper()} {r['ties']} of {r['covered']}" for r in rows)
    return Finding(claim, all(row["ties"] == row["covered"] for row in rows), f"Ties: {ties}.")
