"""From files of counts to the tables of an index, with each link's two directions made one."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ...schema.catalog import exact_file
from ...schema.errors import InputError
from ...schema.words import VERB_LINK
from .count_files import CountFile, read_counts
from .foreign_links import Translation, bare_columns, translate

log = logging.getLogger("themafit")

RUN_ROWS = 1_000_000
_STATED = """
CREATE OR REPLACE TABLE stated (
    target VARCHAR, relation VARCHAR, filler VARCHAR, inverted BOOLEAN,
    count {type}, passive BIGINT, intransitive BIGINT
)
"""
# A link may be stated in both directions; then each direction has the whole count.
_TRIPLES = """
CREATE OR REPLACE TABLE triples AS
SELECT target, relation, filler, max(count)::{type} AS count,
    max(passive)::BIGINT AS passive, max(intransitive)::BIGINT AS intransitive,
    max(count) FILTER (NOT inverted) AS forward, max(count) FILTER (inverted) AS backward
FROM (
    SELECT target, relation, filler, inverted,
        sum(count) AS count, sum(passive) AS passive, sum(intransitive) AS intransitive
    FROM stated GROUP BY ALL
)
GROUP BY ALL HAVING max(count) > 0
"""
# Without a text, the best guess at a word's frequency is the number of its links.
_FORMS = """
SELECT word, lemma_of(word) AS form, {frequency}::BIGINT AS count
FROM (SELECT unnest([target, filler]) AS word, count FROM triples) GROUP BY word
"""
# What an exported folder holds besides its triples. Each window pair stands there twice.
_EXPORTED = {
    "forms": ("forms", "SELECT word, form, count FROM {}"),
    "coarguments": ("coarguments", "FROM {}"),
    "windows": (
        "window_pairs",
        "SELECT target, filler, count // (1 + (target = filler)::INT) AS count FROM {} "
        "WHERE target <= filler",
    ),
}
_SEMANTIC_ROLE = re.compile(r"([CR]-)?ARG")


def _scan(path: Path) -> str:
    return f"read_parquet([{exact_file(path)}], hive_partitioning = false)"


class ImportTables:
    """The rows of files that belong together: one may hold the inverses of another."""

    def __init__(self, db: duckdb.DuckDBPyConnection, how: Translation) -> None:
        self.db, self.how = db, how
        self.type = "DOUBLE" if how.weights else "BIGINT"
        self.has_inverses = False
        db.execute(_STATED.format(type=self.type))

    def add(self, source: CountFile) -> None:
        bare, counted = bare_columns(source, self.how), False
        for table in filter(len, read_counts(source)):
            self.db.register("batch", batch := translate(source, table, self.how, bare))
            self.db.execute("INSERT INTO stated BY NAME FROM batch")
            counted |= pc.max(batch["count"]).as_py() > 0
            self.has_inverses |= pc.any(batch["inverted"]).as_py()
        if not counted:
            raise InputError(source.file.name, None, "there are no counts above 0 in it.")

    def links(self) -> str:
        """Which of `LINK_KINDS` the relations belong to."""
        names = self.db.execute("SELECT DISTINCT relation FROM stated").fetchall()
        others = {name for (name,) in names if not _SEMANTIC_ROLE.match(name)}
        if len(others) == len(names) or others - {VERB_LINK, "coargument"}:
            return "syntax"
        return "sddmx" if others else "sddm"

    def _doubtful(self, condition: str) -> tuple[object, ...] | None:
        """How many triples there are of a kind, and the commonest."""
        found = self.db.execute(
            "SELECT count(*) OVER (), concat_ws(' ', target, relation, filler), forward, backward "
            f"FROM triples WHERE {condition} ORDER BY count DESC, 2 LIMIT 1"
        ).fetchall()
        return found[0] if found else None

    def _note_doubts(self) -> None:
        rounding = "1e-9 * count" if self.how.weights else "0"
        if found := self._doubtful(f"abs(forward - backward) > {rounding}"):
            log.warning(
                "Links whose two directions disagree: %s, such as %s (%s, but %s as an inverse). "
                "The larger number was kept.",
                *found,
            )
        # Weights take one import only, so nothing can follow to double them.
        if not self.how.weights and (found := self._doubtful("forward IS NULL")):
            log.warning(
                "Links given only as inverses: %s, such as %s. If another file has their other "
                "direction, import both in one command, or they are counted twice.",
                *found[:2],
            )

    def batches(self, companions: Mapping[str, Path]) -> Iterator[tuple[str, pa.RecordBatch]]:
        self.db.execute(_TRIPLES.format(type=self.type))
        if self.has_inverses:
            self._note_doubts()
        queries = {
            "triples": "SELECT * EXCLUDE (forward, backward) FROM triples",
            "forms": _FORMS.format(frequency="count(*)" if self.how.weights else "sum(count)"),
        }
        for name, (view, query) in _EXPORTED.items():
            if view in companions:
                queries[name] = query.format(_scan(companions[view]))
        for name, query in queries.items():
            for batch in self.db.sql(query).to_arrow_reader(RUN_ROWS):
                yield name, batch

    def size(self, companions: Mapping[str, Path]) -> tuple[int, int]:
        """Sentences and tokens, if the words' frequencies are those of that text."""
        if not {"corpora", "forms"} <= companions.keys():
            return 0, 0
        query = f"SELECT sum(sentences), sum(tokens) FROM {_scan(companions['corpora'])}"
        ((sentences, tokens),) = self.db.execute(query).fetchall()
        return sentences, tokens
