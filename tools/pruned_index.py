"""Writing a small copy of an index: its rare counts are left out, and its totals stay true."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from themafit.ingest.store import records
from themafit.ingest.store.commits import writing
from themafit.ingest.store.parquet import describe
from themafit.schema.database import Database
from themafit.schema.manifest import RULES_VERSION, Corpus, Segment

ROW_GROUP = 700_000  # each has its own dictionary of words, so larger ones take less room
LEAST_LINKS, LEAST_WINDOWS = 5, 6
PRUNED = (
    "only the commonest words are kept. Every count of a verb with a noun argument is kept; "
    f"other links need a count of {LEAST_LINKS}, co-arguments 2, window pairs {LEAST_WINDOWS}. "
    "Totals, and so expected counts, are those before pruning"
)

_KEPT = "IN (FROM kept)"
_TRIPLES = f"""
FROM pooled_triples() WHERE target {_KEPT} AND filler {_KEPT} AND (count >= {LEAST_LINKS} OR (
    pos_of(target) = 'v' AND pos_of(filler) IN ('n', 'pro') AND is_argument(relation)
))
"""
_WINDOWS = (
    f"FROM pooled_windows() WHERE target {_KEPT} AND filler {_KEPT} AND count >= {LEAST_WINDOWS}"
)
_TABLES = {
    "triples": "FROM triples_left",
    "inverses": """
        SELECT filler AS target, inverse_of(relation) AS relation, target AS filler, count
        FROM triples_left""",
    "windows": _WINDOWS,
    "mirrored_windows": f"SELECT filler AS target, target AS filler, count FROM ({_WINDOWS})",
    "coarguments": f"""
        FROM pooled_coarguments()
        WHERE count >= 2 AND verb {_KEPT} AND filler1 {_KEPT} AND filler2 {_KEPT}""",
    "forms": f"FROM pooled_forms() WHERE word {_KEPT}",
    "words": f"FROM pooled_words() WHERE word {_KEPT}",
    "contexts": """
        FROM pooled_contexts() SEMI JOIN (
            SELECT filler, relation FROM triples_left
            UNION ALL SELECT target, inverse_of(relation) FROM triples_left
        ) USING (filler, relation)""",
    "relations": "FROM pooled_relations()",
}


def _save(table: pa.Table, path: Path) -> None:
    pq.write_table(
        table,
        path,
        row_group_size=ROW_GROUP,
        compression="zstd",
        compression_level=19,
        write_statistics=table.column_names[:1],
        store_schema=False,
        dictionary_pagesize_limit=1 << 24,
        data_page_size=1 << 24,
        max_rows_per_page=ROW_GROUP,
    )


def _sources(db: Database) -> pa.Table:
    """Return the record of each file, once, without its folder or its date."""
    found = records.read_records(db.snapshot.path, db.segments)
    once = {record.digest: record for record in found}.values()
    return records.as_table(
        [replace(one, path=Path(one.path).name, modified=0, has_hashes=False) for one in once]
    )


def write_pruned(
    db: Database, words: pa.Array, target: Path, corpus: str, description: Mapping[str, str]
) -> None:
    """Write an index with one corpus, which has the counts of these words only."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        folder, sources = Path(scratch), _sources(db)
        _save(sources, folder / "sources.parquet")
        with db.holding({"kept": pa.table({"word": words})}):
            triples = db.table(_TRIPLES)
            with db.holding({"triples_left": triples}):
                for name, query in _TABLES.items():
                    _save(db.table(f"FROM ({query}) ORDER BY ALL"), folder / f"{name}.parquet")
        parts = {path.name: describe(path) for path in sorted(folder.iterdir())}
        segment = Segment(
            "",
            corpus,
            len(triples),
            parts,
            files=len(sources),
            sentences=sum(sources["sentences"].to_pylist()),
            tokens=sum(sources["tokens"].to_pylist()),
            schemes=db.segments[0].schemes,
            languages=db.segments[0].languages,
            content=xxhash.xxh3_64_intdigest(repr(parts).encode()),
            pruned=True,
        )
        about = {corpus: Corpus(RULES_VERSION, True, {**description, "pruned": PRUNED})}
        with writing(target, create=True) as store:
            store.commit(
                [store.adopt(folder, segment)], extraction=db.manifest.extraction, about=about
            )
