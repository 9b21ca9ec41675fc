"""The counts as tables of integers, for the back-off model.

A word is its place in `words`, and a relation its place in `relations`. Each query reads the
stretch of the files whose first column lies in `span`, and returns its rows in no set order.
"""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from ..schema.database import Database
from ..schema.words import INVERSE
from .alphabet import Span

_NUMBERED = """
{name} AS MATERIALIZED (
    SELECT unnest(list) AS text, unnest(range(len(list)))::INTEGER AS id
    FROM (SELECT string_split(${name}, chr(10)) AS list)
)"""


def commonest_words(db: Database, most: Mapping[str, int]) -> pa.Table:
    """Columns: word, pos, links. `most` of each part of speech, from the most linked down."""
    query = """
    WITH ranked AS (
        SELECT word, pos_of(word) AS pos, links,
            row_number() OVER (PARTITION BY pos ORDER BY links DESC, frequency DESC, word) AS rank
        FROM pooled_words() WHERE (links > 0 OR neighbours > 0) AND NOT contains(word, chr(10))
    )
    SELECT word, pos, links FROM ranked
    WHERE rank <= ($most::BIGINT[])[list_position($pos::VARCHAR[], pos)]
    ORDER BY list_position($pos::VARCHAR[], pos), rank
    """
    return db.table(query, pos=list(most), most=list(most.values()))


def commonest_relations(db: Database) -> list[str]:
    """From head to dependent only."""
    query = """
    SELECT relation FROM pooled_relations() WHERE NOT contains(relation, chr(10))
    ORDER BY count DESC, relation
    """
    return [relation for (relation,) in db.rows(query)]


def _cells(
    db: Database,
    table: str,
    keys: Mapping[str, str],
    span: Span,
    **lists: Sequence[str],
) -> pa.Table:
    """`keys` says which of the `lists` numbers each column. Rows with other values are left out."""
    numbered = ",".join(_NUMBERED.format(name=name) for name in lists)
    ids = ", ".join(f"{key}_.id AS {key}" for key in keys)
    joins = " ".join(
        f"JOIN {kind} AS {key}_ ON {key}_.text = s.{key}" for key, kind in keys.items()
    )
    first = next(iter(keys))
    query = f"""
    WITH {numbered}
    SELECT {ids}, sum(s.count)::FLOAT AS count FROM {table} AS s {joins}
    WHERE s.{first} >= $low AND ($high::VARCHAR IS NULL OR s.{first} < $high)
    GROUP BY ALL
    """
    # One long string is bound far faster than a list.
    texts = {name: "\n".join(values) for name, values in lists.items()}
    return db.table(query, low=span[0], high=span[1], **texts)


def triple_cells(
    db: Database, words: Sequence[str], relations: Sequence[str], span: Span
) -> pa.Table:
    """Columns: target, relation, filler, count."""
    keys = {"target": "known", "relation": "kinds", "filler": "known"}
    return _cells(db, "stored_triples", keys, span, known=words, kinds=relations)


def window_cells(db: Database, words: Sequence[str], span: Span) -> pa.Table:
    """Columns: target, filler, count. In the order of the text only."""
    keys = {"target": "known", "filler": "known"}
    return _cells(db, "stored_windows", keys, span, known=words)


def coargument_cells(db: Database, words: Sequence[str], span: Span) -> pa.Table:
    """Columns: verb, filler1, filler2, count."""
    keys = {"verb": "known", "filler1": "known", "filler2": "known"}
    return _cells(db, "stored_coarguments", keys, span, known=words)


def _slot_cells(
    db: Database, pairs: str, words: Sequence[str], relations: Sequence[str]
) -> pa.Table:
    query = f"""
    WITH {_NUMBERED.format(name="known")}
    SELECT g.id AS given, f.id AS filler, sum(s.count)::BIGINT AS count
    FROM ({pairs}) AS s JOIN known AS g ON g.text = s.given JOIN known AS f ON f.text = s.filler
    GROUP BY ALL
    """
    return db.table(query, known="\n".join(words), relations=list(relations))


def linked_fillers(db: Database, words: Sequence[str], relations: Sequence[str]) -> pa.Table:
    """Columns: given, filler, count. How often two words were linked by any of some relations."""
    stored = "stored_inverses" if relations[0].endswith(INVERSE) else "stored_triples"
    pairs = f"""
    SELECT target AS given, filler, count FROM {stored}
    WHERE relation IN (SELECT unnest($relations::VARCHAR[]))
    """
    return _slot_cells(db, pairs, words, relations)


def coargument_fillers(db: Database, words: Sequence[str], relations: Sequence[str]) -> pa.Table:
    """Columns: given, filler, count. The filler is in one of the relations, the other in any."""
    pairs = " UNION ALL ".join(
        f"""
        SELECT filler{other} AS given, filler{own} AS filler, count FROM stored_coarguments
        WHERE relation{own} IN (SELECT unnest($relations::VARCHAR[]))
        """
        for own, other in ((1, 2), (2, 1))
    )
    return _slot_cells(db, pairs, words, relations)
