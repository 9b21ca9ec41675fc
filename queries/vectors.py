"""Words' vectors, as weighted cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from themafit.schema.database import Database


@dataclass(frozen=True)
class Weighting:
    space: str  # deps or window
    expected: str  # two-way or three-way
    measure: str  # plmi or ppmi
    smoothing: float
    min_count: int  # of a context's word
    context_pos: tuple[str, ...]


def _cells(weighting: Weighting) -> tuple[str, dict[str, Any]]:
    """A query for target, relation, filler and weight, and its parameters."""
    parameters: dict[str, Any] = {"pos": list(weighting.context_pos), "min": weighting.min_count}
    if weighting.space == "window":
        links = "(SELECT target, 'window' AS relation, filler, count, expected FROM bow_cells())"
    elif weighting.expected == "three-way":
        links = "three_way_links()"
    else:
        links, parameters["smoothing"] = "two_way_links($smoothing)", weighting.smoothing
    measure = {"plmi": "plmi_of", "ppmi": "ppmi_of"}[weighting.measure]
    query = f"""
    SELECT target, relation, filler, {measure}(count, expected) AS weight
    FROM {links}
    JOIN (
        SELECT word AS filler FROM words WHERE frequency >= $min AND list_contains($pos, pos)
    ) USING (filler)
    WHERE weight > 0
    """
    return query, parameters


def vector_cells(db: Database, weighting: Weighting, words: Sequence[str]) -> pa.Table:
    """Columns: row (a place in `words`), feature and weight.

    A feature is a 64-bit hash of (relation, filler), which is far cheaper to fetch than the two
    strings. Among ten million features, two share a hash with a chance of 3 in a million.
    """
    cells, parameters = _cells(weighting)
    query = f"""
    SELECT row, hash(relation, filler) AS feature, weight
    FROM ({cells}) JOIN (
        SELECT unnest(list) AS target, unnest(range(len(list)))::INTEGER AS row
        FROM (SELECT $words::VARCHAR[] AS list)
    ) USING (target)
    """
    return db.table(query, **parameters, words=list(words))


def feature_names(db: Database, space: str, features: Sequence[int]) -> list[tuple[str, str]]:
    """The relation and filler of each feature."""
    contexts = {
        "deps": "SELECT relation, filler FROM stored_contexts",
        "window": "SELECT 'window' AS relation, word AS filler FROM stored_words",
    }[space]
    query = f"""
    SELECT DISTINCT feature, relation, filler FROM ({contexts})
    JOIN (SELECT unnest($features::UBIGINT[]) AS feature) ON feature = hash(relation, filler)
    """
    found = {row[0]: row[1:] for row in db.rows(query, features=list(features))}
    return [found[feature] for feature in features]
