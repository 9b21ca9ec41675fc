"""What choosing the items of a rating study asks of the counts."""

from collections.abc import Sequence

import pyarrow as pa

from ..schema.database import Database


def verbs_with_patients(
    db: Database, relations: Sequence[str], *, least: int
) -> list[tuple[str, int, float]]:
    """(lemma, frequency, patients per occurrence), of the verbs with `least` noun patients."""
    query = """
    WITH slots AS (
        SELECT target AS word, sum(count) AS patients,
            sum(count) FILTER (pos_of(filler) = 'n') AS nouns
        FROM role_counts($relations) GROUP BY target
    )
    SELECT lemma, frequency, patients::DOUBLE / frequency
    FROM slots JOIN words USING (word)
    WHERE pos = 'v' AND nouns >= $least AND frequency > 0
    ORDER BY lemma
    """
    return db.rows(query, relations=list(relations), least=least)


def common_nouns(db: Database, *, least: int) -> list[tuple[str, int, float]]:
    """(lemma, frequency, the share of the lemma's occurrences that are as a common noun)."""
    query = """
    SELECT lemma, frequency, frequency / sum(frequency) OVER (PARTITION BY lemma) AS share
    FROM words QUALIFY pos = 'n' AND frequency >= $least
    ORDER BY lemma
    """
    return db.rows(query, least=least)


def noun_patients(db: Database, relations: Sequence[str]) -> pa.Table:
    """Columns: verb, and patients: a list of (noun, count, pmi), from the highest count x pmi.

    The PMI is within the role: ln of P(noun | verb, role) / P(noun | role).
    """
    query = """
    WITH cells AS (
        SELECT target, filler, count, pmi_of(count, two_way(
            sum(count) OVER (PARTITION BY target),
            sum(count) OVER (PARTITION BY filler),
            sum(count) OVER ()
        )) AS pmi
        FROM role_counts($relations) WHERE pos_of(target) = 'v' AND pos_of(filler) = 'n'
    ), lists AS (
        SELECT target, list({'noun': lemma_of(filler), 'count': count, 'pmi': pmi}
            ORDER BY count * pmi DESC, filler) AS patients
        FROM cells GROUP BY target
    )
    SELECT lemma_of(target) AS verb, patients FROM lists
    """
    return db.table(query, relations=list(relations))
