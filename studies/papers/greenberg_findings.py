"""Each modelling finding of Greenberg et al. (2015), checked against our results."""

from statistics import median

from .common import SIGNIFICANT, Finding, Row, all_scored, is_clearly_above, select

METHODS = {
    "centroid": "Centroid",
    "2clusters": "2Clusters",
    "onebest": "OneBest",
    "kclusters": "kClusters",
}
_USUAL_CLUSTERS = range(6, 10)


def findings(
    experimental: list[Row], by_type: list[Row], cluster_counts: list[int]
) -> list[Finding]:
    """The paper's findings, judged by rows of results and each verb's number of clusters."""
    polysemous, monosemous = (select(by_type, group=g) for g in ("polysemous", "monosemous"))
    return [
        _beat_centroid(experimental, "the experimental items"),
        _extreme(experimental, "kclusters", "best", "the experimental items"),
        _monosemous_is_easier(polysemous, monosemous),
        _beat_centroid(polysemous, "polysemous verbs"),
        _extreme(select(by_type, group="filler"), "onebest", "worst", "the filler items"),
        _extreme(select(by_type, group="all"), "kclusters", "best", "all items together"),
        _usual_clusters(cluster_counts),
    ]


def _beat_centroid(rows: list[Row], items: str) -> Finding:
    claim = f"Each method with several prototypes beats Centroid on {items}."
    if not all_scored(rows):
        return Finding(claim)
    others = [row for row in rows if row["method"] != "centroid"]
    gains = "; ".join(f"{METHODS[row['method']]} {row['difference']:+.3f}" for row in others)
    sure = [METHODS[r["method"]] for r in others if _differ(r, *select(rows, method="centroid"))]
    evidence = f"{gains}. Significant: {', '.join(sure) or 'none'}."
    return Finding(
        claim, all(row["difference"] > 0 for row in others), evidence, len(sure) == len(others)
    )


def _extreme(rows: list[Row], method: str, end: str, items: str) -> Finding:
    claim = f"{METHODS[method]} is the {end} method on {items}."
    if not all_scored(rows):
        return Finding(claim)
    ranked = sorted(rows, key=lambda row: row["value"], reverse=end == "best")
    holds = ranked[0]["method"] == method and ranked[0]["value"] != ranked[1]["value"]
    values = "; ".join(f"{METHODS[row['method']]} {row['value']:.3f}" for row in ranked)
    return Finding(claim, holds, f"{values}.", all(_differ(ranked[0], row) for row in ranked[1:]))


def _differ(first: Row, second: Row) -> bool:
    """By the paired test if one of them is Centroid, and otherwise by their intervals."""
    for row, other in ((first, second), (second, first)):
        if other["method"] == "centroid" and row["p_difference"] is not None:
            return bool(row["p_difference"] < SIGNIFICANT)
    return is_clearly_above(first, second) or is_clearly_above(second, first)


def _monosemous_is_easier(polysemous: list[Row], monosemous: list[Row]) -> Finding:
    claim = "Every method does better on monosemous verbs than on polysemous ones."
    if not all_scored([*polysemous, *monosemous]):
        return Finding(claim)
    gaps = [m["value"] - p["value"] for m, p in zip(monosemous, polysemous, strict=True)]
    evidence = f"Monosemous less polysemous: {min(gaps):+.3f} to {max(gaps):+.3f}."
    return Finding(
        claim, min(gaps) > 0, evidence, all(map(is_clearly_above, monosemous, polysemous))
    )


def _usual_clusters(counts: list[int]) -> Finding:
    claim = "kClusters usually finds six to nine clusters."
    if not counts:
        return Finding(claim, None, "No verb has enough patients.")
    usual = sum(count in _USUAL_CLUSTERS for count in counts)
    evidence = f"It does for {usual} of {len(counts)} verbs. The median is {median(counts):g}."
    return Finding(claim, 2 * usual > len(counts), evidence)
