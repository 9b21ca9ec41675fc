"""Recognising a table of counts, whatever its format and the order of its rows."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from ...schema.database import Database
from ...schema.snapshot import Snapshot

SAMPLE_ROWS = 200
# So many triples with the very same counts, not all of them 1, are no coincidence.
TELLING_ROWS = 10


@dataclass
class TableSummary:
    """What identifies a file of counts."""

    essence: str  # a hash of its triples and their counts
    total: int
    sample: pa.Table  # target, relation, filler and count of its commonest rows


def summarise(db: duckdb.DuckDBPyConnection, rows: str) -> TableSummary:
    """Summarise a query with target, relation, filler, count and inverted.

    Inverse links repeat the others, so they are used only if there are no others.
    """
    ((only_inverses,),) = db.execute(f"SELECT bool_and(inverted) FROM ({rows})").fetchall()
    rows = f"(FROM ({rows}) WHERE inverted = {only_inverses} AND count > 0)"
    # A sum, so that it makes no difference if a triple's count is spread over several rows.
    hashed = "sum((hash(target, relation, filler, inverted) >> 16)::HUGEINT * count)"
    ((essence, total),) = db.execute(f"SELECT {hashed}, sum(count) FROM {rows}").fetchall()
    sample = db.sql(f"""
        SELECT target, relation, filler, sum(count)::BIGINT AS count FROM {rows} SEMI JOIN (
            FROM {rows} ORDER BY count DESC, target, relation, filler LIMIT {SAMPLE_ROWS}
        ) USING (target, relation, filler)
        GROUP BY ALL""")
    return TableSummary(str(essence), total, sample.to_arrow_table())


def holder_of_counts(index: Path, table: TableSummary) -> str | None:
    """Name the corpus, or the whole index, whose triples the table is or was taken from."""
    snapshot = Snapshot(index)
    try:
        db = Database(snapshot)
        totals = dict(
            db.rows("SELECT corpus, sum(count) FROM stored_relations GROUP BY ROLLUP (1)")
        )
        query = """
        SELECT corpus FROM (
            SELECT corpus, sum(t.count) = any_value(s.count) AS same
            FROM stored_triples AS t JOIN sampled AS s USING (target, relation, filler)
            GROUP BY target, relation, filler, ROLLUP (corpus)
        ) GROUP BY corpus HAVING count(*) FILTER (same) = $rows ORDER BY corpus NULLS LAST
        """
        with db.holding({"sampled": table.sample}):
            holders = db.rows(query, rows=len(table.sample))
    finally:
        snapshot.close()
    telling = TELLING_ROWS <= len(table.sample) < table.total
    for (corpus,) in holders:
        if telling or totals[corpus] == table.total:
            return "this index" if corpus is None else f"corpus {corpus!r} of this index"
    return None
