"""What choosing the items of a rating study asks of the counts."""

from collections.abc import Sequence
from typing import NamedTuple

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


class NounCounts(NamedTuple):
    """How a common noun occurs."""

    lemma: str
    frequency: int
    noun_share: float  # of the lemma's occurrences in any part of speech
    uninflected_share: float  # of the noun's occurrences
    form_frequency: int  # of the lemma as a word form, whatever word it stands for


def common_nouns(db: Database, *, least: int) -> list[NounCounts]:
    """The nouns seen at least that often, in alphabetical order."""
    query = """
    WITH nouns AS (
        SELECT lemma, frequency, frequency / sum(frequency) OVER (PARTITION BY lemma) AS share
        FROM words QUALIFY pos = 'n' AND frequency >= $least
    ), spellings AS (
        SELECT form AS lemma, sum(count)::BIGINT AS total,
            sum(count) FILTER (word = form || '-n') AS as_noun
        FROM forms GROUP BY form
    )
    SELECT lemma, frequency, share, coalesce(as_noun, 0) / frequency, coalesce(total, 0)
    FROM nouns LEFT JOIN spellings USING (lemma) ORDER BY lemma
    """
    return [NounCounts(*row) for row in db.rows(query, least=least)]


def role_fillers(db: Database, relations: Sequence[str], also: Sequence[str]) -> pa.Table:
    """Columns: target, filler, count. The verbs' common nouns in a role, and the words `also`."""
    query = """
    SELECT target, filler, count::DOUBLE AS count FROM role_counts($relations)
    WHERE pos_of(target) = 'v' AND (pos_of(filler) = 'n' OR list_contains($also, filler))
    """
    return db.table(query, relations=list(relations), also=list(also))


def associates(
    db: Database, words: Sequence[str], ignored: Sequence[str]
) -> list[tuple[str, str, int, float]]:
    """(word, noun, count, pmi), for the nouns that go with each word in other relations."""
    query = """
    WITH pairs AS (
        SELECT target, filler, sum(count) AS count FROM links
        WHERE list_contains($words, target) AND pos_of(filler) = 'n'
            AND NOT list_contains($ignored, relation)
        GROUP BY ALL
    ), weighed AS (
        SELECT target, filler, count::BIGINT AS count,
            ln(count / sum(count) OVER (PARTITION BY target) / (frequency / (
                SELECT sum(frequency) FROM words WHERE pos = 'n'
            ))) AS pmi
        FROM pairs JOIN words ON word = filler WHERE frequency > 0
    )
    SELECT * FROM weighed WHERE count >= 2 AND pmi > 1
    """
    return db.rows(query, words=list(words), ignored=list(ignored))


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
