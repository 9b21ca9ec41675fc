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
_MEASURES = {"plmi": "plmi_of", "ppmi": "ppmi_of"}


@dataclass(frozen=True)
class Weighting:
    """How the cells of a vector space are chosen and weighed."""

    space: str  # deps or window
    expected: str  # two-way or three-way
    measure: str  # plmi or ppmi
    smoothing: float
    min_count: int  # of a context's word
    context_pos: tuple[str, ...]


_NUMBERED = """
wanted AS (
    SELECT unnest(list) AS target, unnest(range(len(list)))::INTEGER AS row
    FROM (SELECT $words::VARCHAR[] AS list)
), context_words AS (
    SELECT word AS filler FROM words WHERE frequency >= $min AND list_contains($pos, pos)
)"""
_READY_WEIGHED = """
WITH {numbered}
SELECT row, feature_of(relation, filler) AS feature, {measure}(count, expected) AS weight
FROM (FROM {links} WHERE {wanted}) JOIN wanted USING (target) JOIN context_words USING (filler)
WHERE weight > 0
"""
# Joined by feature, which is quicker than by two strings as the macro two_way_links does.
_TWO_WAY = """
WITH {numbered}, own AS (
    SELECT row, links, feature_of(relation, filler) AS feature, count
    FROM (FROM pooled_links() WHERE {wanted}) JOIN (
        SELECT target, row, links FROM wanted JOIN target_words($few::VARCHAR[]) ON word = target
    ) USING (target)
), contexts AS (
    SELECT feature_of(relation, filler) AS feature, n_c, n
    FROM two_way_contexts($power, $few::VARCHAR[] IS NOT NULL, {features})
    SEMI JOIN context_words USING (filler)
)
SELECT row, feature, {measure}(count, two_way(links, n_c, n)) AS weight
FROM own JOIN contexts USING (feature)
WHERE weight > 0
"""


def _target_filter(db: Database, words: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """A condition that narrows the links down to these words' or a few more, and its parameters.

    Unlike a join, a filter takes effect before segments are summed. But a long list is slow, and
    on a small index any filter misleads the planner.
    """
    if if_few(words) or (len(db.segments) > 1 and len(words) <= LONGEST_LIST):
        return "list_contains($words::VARCHAR[], target)", {}
    if _batches_needed(db) > 1 and words:
        return "target BETWEEN $first AND $last", {"first": min(words), "last": max(words)}
    return "true", {}


def _batches_needed(db: Database) -> float:
    return sum(segment.rows for segment in db.segments) / ROWS_AT_ONCE


def vector_cells(db: Database, weighting: Weighting, words: Sequence[str]) -> pa.Table:
    """Columns: row (a place in `words`), feature and weight. See the macro `feature_of`."""
    wanted, parameters = _target_filter(db, words)
    parts = {"numbered": _NUMBERED, "wanted": wanted, "measure": _MEASURES[weighting.measure]}
    if weighting.space == "window":
        links = "(SELECT target, 'window' AS relation, filler, count, expected FROM bow_cells())"
        query = _READY_WEIGHED.format(links=links, **parts)
    elif weighting.expected == "three-way":
        query = _READY_WEIGHED.format(links="three_way_links()", **parts)
    else:
        parameters |= {"few": if_few(words), "power": weighting.smoothing}
        features = "(SELECT list(feature) FROM own)" if if_few(words) else "NULL::UBIGINT[]"
        query = _TWO_WAY.format(features=features, **parts)
    parameters |= {"pos": list(weighting.context_pos), "min": weighting.min_count}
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
    JOIN wanted ON feature = feature_of(relation, filler) ORDER BY place
    """
    wanted = pa.table({"feature": features, "place": pa.arange(0, len(features))})
    with db.holding({"wanted": wanted}):
        return db.table(query)
