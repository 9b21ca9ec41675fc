"""Questions about words: are they known, how frequent, in which forms, spelled how?"""

from collections.abc import Collection, Sequence

import pyarrow as pa

from themafit.schema.database import Database

SPELLING_VOCABULARY = 40_000


def frequencies(db: Database, words: Collection[str]) -> dict[str, int]:
    query = """
    SELECT word, frequency FROM pooled_words()
    JOIN (SELECT DISTINCT unnest($words::VARCHAR[]) AS word) USING (word)
    """
    return dict(db.rows(query, words=list(words)))


def form_counts(
    db: Database, forms: Collection[str], words: Collection[str]
) -> list[tuple[str, str, int]]:
    """(form, word, count), for the rows with one of the forms or one of the words."""
    query = """
    SELECT form, word, count FROM pooled_forms()
    JOIN (SELECT DISTINCT unnest($forms::VARCHAR[]) AS form) USING (form)
    UNION
    SELECT form, word, count FROM pooled_forms()
    JOIN (SELECT DISTINCT unnest($words::VARCHAR[]) AS word) USING (word)
    """
    return db.rows(query, forms=list(forms), words=list(words))


def near_spellings(db: Database, lemmas: Sequence[str], pos: Sequence[str]) -> dict[str, list[str]]:
    """For each lemma, up to three frequent words that are spelled much like it."""
    query = """
    WITH known AS (
        SELECT word, lemma, frequency FROM words WHERE list_contains($pos, pos)
        ORDER BY frequency DESC, word LIMIT $vocabulary
    ), near AS (
        SELECT typed, word, frequency, damerau_levenshtein(typed, lemma) AS distance
        FROM (SELECT unnest($lemmas::VARCHAR[]) AS typed) CROSS JOIN known
        WHERE abs(strlen(typed) - strlen(lemma)) <= 2 AND jaro_similarity(typed, lemma) > 0.7
    )
    SELECT typed, list(word ORDER BY distance, frequency DESC, word)[:3]
    FROM near WHERE distance <= 2 GROUP BY typed
    """
    return dict(db.rows(query, lemmas=list(lemmas), pos=list(pos), vocabulary=SPELLING_VOCABULARY))


def vocabulary(db: Database) -> pa.Table:
    """Columns: word, pos, frequency. By part of speech, then from the most frequent."""
    return db.table("SELECT word, pos, frequency FROM words ORDER BY pos, frequency DESC, word")


def relation_counts(db: Database) -> dict[str, float]:
    return dict(db.rows("SELECT relation, count FROM relation_totals()"))
