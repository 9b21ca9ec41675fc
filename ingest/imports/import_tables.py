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
from ..store.known_counts import TableSummary, summarise
from .count_files import CountFile, read_counts
from .foreign_links import Translation, bare_columns, translate

log = logging.getLogger("themafit")

_STATED = """
CREATE OR REPLACE TABLE stated (
    target VARCHAR, relation VARCHAR, filler VARCHAR, inverted BOOLEAN,
    count {type}, passive BIGINT, intransitive BIGINT
)
"""
# A link may be stated in both directions; then each direction has the whole count.
_TRIPLES = """
SELECT target, relation, filler, max(count)::{type} AS count,
    max(passive)::BIGINT AS passive, max(intransitive)::BIGINT AS intransitive,
    max(count) FILTER (NOT inverted) AS forward, max(count) FILTER (inverted) AS backward
FROM (
    SELECT target, relation, filler, inverted,
        sum(count) AS count, sum(passive) AS passive, sum(intransitive) AS intransitive
    FROM stated WHERE hash(target, filler) % {slices} = {slice} GROUP BY ALL
)
GROUP BY ALL HAVING max(count) > 0
"""
# Without a text, the best guess at a word's frequency is the number of its links.
_FORMS = """
SELECT word, lemma_of(word) AS form, {frequency}::BIGINT AS count
FROM (SELECT unnest([target, filler]) AS word, count FROM triples)
WHERE hash(word) % {slices} = {slice} GROUP BY word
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
# DuckDB spills tables to disk, but fails on large sums with little memory. So they go in slices.
MEMORY_PER_SUMMED_ROW = 1000
_SEMANTIC_ROLE = re.compile(r"([CR]-)?ARG")


def _scan(path: Path) -> str:
    return f"read_parquet([{exact_file(path)}], hive_partitioning = false)"


class ImportTables:
    """The rows of files that belong together: one may hold the inverses of another."""

    def __init__(self, db: duckdb.DuckDBPyConnection, how: Translation, memory: int) -> None:
        self.db, self.how, self.memory, self.rows = db, how, memory, 0
        self.type = "DOUBLE" if how.weights else "BIGINT"
        self.has_inverses = False
        db.execute(_STATED.format(type=self.type))

    def add(self, source: CountFile) -> TableSummary | None:
        """Read a file's rows. Returns what identifies them, unless they are weights."""
        bare, counted, first = bare_columns(source, self.how), False, self.rows
        for table in filter(len, read_counts(source)):
            self.db.register("batch", batch := translate(source, table, self.how, bare))
            self.db.execute("INSERT INTO stated BY NAME FROM batch")
            self.rows += len(batch)
            counted |= pc.max(batch["count"]).as_py() > 0
            self.has_inverses |= pc.any(batch["inverted"]).as_py()
        if not counted:
            raise InputError(source.file.name, None, "there are no counts above 0 in it.")
        return (
            None if self.how.weights else summarise(self.db, f"FROM stated WHERE rowid >= {first}")
        )

    def links(self) -> str:
        """Return which of `LINK_KINDS` the relations belong to."""
        names = self.db.execute("SELECT DISTINCT relation FROM stated").fetchall()
        others = {name for (name,) in names if not _SEMANTIC_ROLE.match(name)}
        if len(others) == len(names) or others - {VERB_LINK, "coargument"}:
            return "syntax"
        return "sddmx" if others else "sddm"

    def _doubtful(self, condition: str) -> tuple[object, ...] | None:
        """Return how many triples meet a condition, and the commonest with its two counts."""
        ((number,),) = self.db.execute(f"SELECT count(*) FROM triples WHERE {condition}").fetchall()
        commonest = self.db.execute(
            "SELECT concat_ws(' ', target, relation, filler), forward, backward "
            f"FROM triples WHERE {condition} ORDER BY count DESC, 1 LIMIT 1"
        ).fetchall()
        return (number, *commonest[0]) if number else None

    def _in_slices(self, query: str, **values: str) -> list[str]:
        slices = self.rows * MEMORY_PER_SUMMED_ROW // self.memory + 1
        return [query.format(slice=n, slices=slices, **values) for n in range(slices)]

    def _triples(self) -> str:
        """Make the table `triples`, and return the query for its counts."""
        self.db.execute("DROP TABLE IF EXISTS summed")
        if self.has_inverses or self.how.weights:
            first, *others = self._in_slices(_TRIPLES, type=self.type)
            self.db.execute(f"CREATE TABLE summed AS {first}")
            for query in others:
                self.db.execute(f"INSERT INTO summed {query}")
            self.db.execute("CREATE OR REPLACE VIEW triples AS FROM summed")
        else:  # the merge adds up repeated rows anyway
            self.db.execute("CREATE OR REPLACE VIEW triples AS FROM stated WHERE count > 0")
        if self.has_inverses:
            self._note_doubts()
        return "SELECT target, relation, filler, count, passive, intransitive FROM triples"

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

    def batches(
        self, companions: Mapping[str, Path], rows: int
    ) -> Iterator[tuple[str, pa.RecordBatch]]:
        """Yield (table name, at most `rows` rows) for all that the index is to hold."""
        frequency = "count(*)" if self.how.weights else "sum(count)"
        queries = {
            "triples": [self._triples()],
            "forms": self._in_slices(_FORMS, frequency=frequency),
        }
        for name, (view, query) in _EXPORTED.items():
            if view in companions:
                queries[name] = [query.format(_scan(companions[view]))]
        for name, parts in queries.items():
            for query in parts:
                for batch in self.db.sql(query).to_arrow_reader(rows):
                    yield name, batch

    def size(self, companions: Mapping[str, Path]) -> tuple[int, int]:
        """Return an export's sentences and tokens, or zeros if its words' counts are missing."""
        if not {"corpora", "forms"} <= companions.keys():
            return 0, 0
        query = f"SELECT sum(sentences), sum(tokens) FROM {_scan(companions['corpora'])}"
        ((sentences, tokens),) = self.db.execute(query).fetchall()
        return sentences, tokens
