"""Grouping a slot's fillers, from the dot products of their vectors (Greenberg et al. 2015)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Groups = list[list[int]]
FEWEST_CLUSTERS, MOST_CLUSTERS = 3, 10


def dendrogram(gram: Array) -> Array:
    """Group-average agglomeration on cosine distance, as a scipy linkage matrix."""
    from scipy.cluster.hierarchy import linkage

    lengths = np.sqrt(np.diag(gram))
    distances = np.maximum(1 - gram / np.outer(lengths, lengths), 0).round(12)
    merges: Array = linkage(distances[np.triu_indices(len(gram), 1)], "average")
    return merges


def partitions(gram: Array) -> dict[int, Groups]:
    """The clusters at every level, by their number. Each level is ordered by first member."""
    size = len(gram)
    clusters = {member: [member] for member in range(size)}
    levels = {size: sorted(clusters.values())}
    for step, (left, right, *_) in enumerate(dendrogram(gram) if size > 1 else ()):
        clusters[size + step] = sorted(clusters.pop(int(left)) + clusters.pop(int(right)))
        if len(clusters) <= MOST_CLUSTERS + 1:
            levels[len(clusters)] = sorted(clusters.values())
    return levels


def _spread(gram: Array, groups: Groups) -> float:
    """The sum over fillers of 1 - cosine to the nearest centroid."""
    members = np.array([np.isin(np.arange(len(gram)), group) for group in groups], float)
    dots = members @ gram
    lengths = np.sqrt(np.maximum((dots * members).sum(axis=1), 1e-300))
    return float((1 - (dots / np.outer(lengths, np.sqrt(np.diag(gram)))).max(axis=0)).sum())


def by_variance_ratio(gram: Array) -> Groups:
    """Take the k that minimises VRC(k+1) - 2 VRC(k) + VRC(k-1), the lower one on a tie.

    VRC(k) = (T / (k - 1)) / (W(k) / (n - k)), where W(k) is the spread around k centroids and
    T = W(1). Fewer than five fillers leave nothing to choose: they get up to three clusters.
    """
    size, levels = len(gram), partitions(gram)
    candidates = range(FEWEST_CLUSTERS, min(MOST_CLUSTERS, size - 2) + 1)
    if not candidates:
        return levels[min(size, FEWEST_CLUSTERS)]
    total = _spread(gram, levels[1])
    vrc = {
        k: (total / (k - 1)) / (max(_spread(gram, levels[k]), 1e-12) / (size - k))
        for k in range(candidates[0] - 1, candidates[-1] + 2)
    }
    return levels[min(candidates, key=lambda k: round(vrc[k + 1] - 2 * vrc[k] + vrc[k - 1], 9))]
