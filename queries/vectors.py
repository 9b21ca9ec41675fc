"""Words' vectors, as weighted cells."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..schema.database import Database
from .alphabet import alphabet_spans
from .words import if_few

ROWS_AT_ONCE = 25_000_000
LONGEST_LIST = 10_000


@dataclass(frozen=True)
class Weighting:
    space: str  # deps or window
    expected: str  # two-way or three-way
    measure: str  # plmi or ppmi
    smoothing: float
    min_count: int  # of a context's word
    context_pos: tuple[str, ...]


def _cells(weighting: Weighting, words: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """A query for target, relation, filler and weight, and its parameters."""
    parameters: dict[str, Any] = {"pos": list(weighting.context_pos), "min": weighting.min_count}
    if weighting.space == "window":
        links = "(SELECT target, 'window' AS relation, filler, count, expected FROM bow_cells())"
    elif weighting.expected == "three-way":
        links = "three_way_links()"
    else:
        links = "two_way_links($smoothing, NULL, $few::VARCHAR[])"
        parameters |= {"smoothing": weighting.smoothing, "few": if_few(words)}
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


def _batches_needed(db: Database) -> float:
    return sum(segment.rows for segment in db.segments) / ROWS_AT_ONCE


def vector_cells(db: Database, weighting: Weighting, words: Sequence[str]) -> pa.Table:
    """Columns: row (a place in `words`), feature and weight.

    A feature is a 64-bit hash of (relation, filler), which is far cheaper to fetch than the two
    strings. Among ten million features, two share a hash with a chance of 3 in a million.
    """
    cells, parameters = _cells(weighting, words)
    # Unlike the join, a filter takes effect before segments are summed. A long list is slow, and
    # on a small index any filter misleads the planner.
    if len(db.segments) > 1 and len(words) <= LONGEST_LIST:
        cells += " AND list_contains($words::VARCHAR[], target)"
    elif _batches_needed(db) > 1 and words:
        cells += " AND target BETWEEN $first AND $last"
        parameters |= {"first": min(words), "last": max(words)}
    query = f"""
    SELECT row, hash(relation, filler) AS feature, weight
    FROM ({cells}) JOIN (
        SELECT unnest(list) AS target, unnest(range(len(list)))::INTEGER AS row
        FROM (SELECT $words::VARCHAR[] AS list)
    ) USING (target)
    """
    return db.table(query, **parameters, words=list(words))


def word_batches(db: Database, words: Sequence[str]) -> list[list[int]]:
    """The words' places, grouped by spans of the alphabet that take little memory to weigh."""
    if (batches := _batches_needed(db)) <= 1 or not words:
        return [list(range(len(words)))]
    query = "SELECT word, links, n FROM wanted JOIN pooled_words() USING (word), link_total()"
    with db.holding({"wanted": pa.table({"word": words})}):
        found = db.rows(query)
    spans = alphabet_spans((row[:2] for row in found), found[0][2] / batches if found else 1)
    starts, places = [start for start, _ in spans], defaultdict(list)
    for place, word in enumerate(words):
        places[bisect_right(starts, word)].append(place)
    return list(places.values())


def feature_names(db: Database, space: str, features: pa.Array) -> pa.Table:
    """Columns: relation and filler, with a row for each of the features, in order."""
    contexts = {
        "deps": "SELECT relation, filler FROM pooled_contexts()",
        "window": "SELECT 'window' AS relation, word AS filler FROM pooled_words()",
    }[space]
    query = f"""
    SELECT relation, filler FROM ({contexts})
    JOIN wanted ON feature = hash(relation, filler) ORDER BY place
    """
    wanted = pa.table({"feature": features, "place": pa.arange(0, len(features))})
    with db.holding({"wanted": wanted}):
        return db.table(query)
