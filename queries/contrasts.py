"""Testing which partners of a word are more typical of one side than of another."""

from dataclasses import dataclass

import pyarrow as pa

from ..schema.database import Database


@dataclass(frozen=True)
class Side:
    """One word's links in some text: relation, filler, count and the relation's total."""

    label: str
    links: pa.Table
    size: float  # of the text, in the same unit on both sides


def side_of(db: Database, word: str, label: str) -> Side:
    """Return a word's links in the chosen corpora."""
    query = """
    SELECT relation, filler, count, n_t AS total
    FROM pooled_links() JOIN slot_totals([$word]) USING (target, relation) WHERE target = $word
    """
    ((size,),) = db.rows("SELECT n FROM link_total()")
    return Side(label, db.table(query, word=word), size or 0)


def side_in_documents(db: Database, word: str, label: str, documents: pa.Table) -> Side:
    """Return a word's links in some documents, as `documents_where` gives them."""
    query = """
    SELECT relation, filler, count(*) AS count,
        sum(count(*)) OVER (PARTITION BY relation)::BIGINT AS total
    FROM (
        SELECT relation, filler, sentence_id FROM stored_occurrences WHERE target = $word
        UNION ALL
        SELECT inverse_of(relation), target, sentence_id
        FROM stored_occurrences WHERE filler = $word
    ) AS o ASOF JOIN chosen_documents AS d USING (sentence_id)
    WHERE o.sentence_id < d.sentence_id + d.sentences
    GROUP BY relation, filler
    """
    with db.holding({"chosen_documents": documents}):
        ((size,),) = db.rows("SELECT sum(tokens)::DOUBLE FROM chosen_documents")
        return Side(label, db.table(query, word=word), size)


# A relation that one side lacks has no shares to compare. Its partners are then tested against
# all the word's links, or, if that side lacks the word, against the size of the text.
_CONTRAST = """
WITH slots AS (
    SELECT relation, a.total AS slot_a, b.total AS slot_b,
        sum(a.total) OVER () AS word_a, sum(b.total) OVER () AS word_b
    FROM (SELECT DISTINCT relation, total FROM side_a) AS a
    FULL JOIN (SELECT DISTINCT relation, total FROM side_b) AS b USING (relation)
), totals AS (
    SELECT relation, coalesce(slot_a, 0) + coalesce(slot_b, 0) AS frequency,
        CASE WHEN slot_a + slot_b > 0 THEN slot_a WHEN word_a + word_b > 0 THEN word_a
            ELSE $size_a END::DOUBLE AS total_a,
        CASE WHEN slot_a + slot_b > 0 THEN slot_b WHEN word_a + word_b > 0 THEN word_b
            ELSE $size_b END::DOUBLE AS total_b
    FROM slots
), cells AS (
    SELECT relation, filler, coalesce(a.count, 0) AS count_a, coalesce(b.count, 0) AS count_b
    FROM side_a AS a FULL JOIN side_b AS b USING (relation, filler)
), tested AS (
    SELECT *, log_ratio_of(count_a, total_a, count_b, total_b) AS log_ratio,
        log_likelihood_of(count_a, total_a, count_a + count_b, total_a + total_b) AS log_likelihood
    FROM cells JOIN totals USING (relation)
), best AS (
    FROM tested
    WHERE abs(log_likelihood) > 1e-9 AND pos_of(filler) <> 'pro'
        AND CASE WHEN log_likelihood > 0 THEN count_a ELSE count_b END >= $min_count
    QUALIFY row_number() OVER (
        PARTITION BY relation, sign(log_likelihood) ORDER BY abs(log_likelihood) DESC, filler
    ) <= $per_side
)
SELECT $word AS word, $a AS a, $b AS b, relation,
    CASE WHEN log_likelihood > 0 THEN $a ELSE $b END AS favours,
    filler, count_a, count_b, total_a::BIGINT AS total_a, total_b::BIGINT AS total_b,
    -- Half an occurrence in place of none can outweigh the other side, if this one is small.
    CASE WHEN log_ratio * log_likelihood > 0 THEN log_ratio END AS log_ratio, log_likelihood
FROM best
QUALIFY dense_rank() OVER (ORDER BY frequency DESC, relation) <= $relations
ORDER BY frequency DESC, relation, log_likelihood < 0, abs(log_likelihood) DESC, filler
"""


def contrast(
    db: Database, word: str, a: Side, b: Side, *, k: int, relations: int, min_count: int
) -> pa.Table:
    """Return, for each relation among the commonest, the partners that differ most.

    A partner's share of the relation on side a is tested against its share on side b.
    """
    limits = {"per_side": (k + 1) // 2, "relations": relations, "min_count": min_count}
    sizes = {"size_a": a.size, "size_b": b.size}
    with db.holding({"side_a": a.links, "side_b": b.links}):
        return db.table(_CONTRAST, word=word, a=a.label, b=b.label, **sizes, **limits)
