"""`import`: counts made elsewhere go the same way into the index as those made here."""

import glob
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from themafit.ingest.count_files import LAYOUTS, CountFile, inspect_counts, read_counts
from themafit.ingest.counts import Counts
from themafit.ingest.files import File, check_request, content_hash, find_files, plain_name
from themafit.ingest.foreign_links import TYPEDM_ROLES, Translation, translate
from themafit.ingest.ledger import Ledger, Record
from themafit.ingest.maintenance import compact
from themafit.ingest.pipeline import SKIPPED, Added, check_corpus_name
from themafit.ingest.publishing import publish
from themafit.ingest.resources import plan_budget
from themafit.ingest.runs import Run, write_run
from themafit.ingest.sources import file_head, is_document, note_all
from themafit.ingest.staging import scratch
from themafit.ingest.store import Store, check_same_extraction, writing
from themafit.ingest.workers import Workers
from themafit.schema.catalog import literal, written
from themafit.schema.database import connect, short_errors
from themafit.schema.errors import InputError, StoreError, check_choice
from themafit.schema.manifest import EXPORT_NOTES, Extraction
from themafit.schema.progress import Meter, Progress
from themafit.schema.words import PARTS_OF_SPEECH

RUN_ROWS = 1_000_000
# A file may state a link in both directions; then each direction has the whole count.
_TRIPLES = """
CREATE OR REPLACE TABLE triples AS
SELECT target, relation, filler, max(count)::{type} AS count,
    max(passive)::BIGINT AS passive, max(intransitive)::BIGINT AS intransitive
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


@dataclass(frozen=True)
class ImportOptions(Translation):
    corpus: str = "main"
    layout: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    as_new: bool = False


def _export_notes(paths: Sequence[Path]) -> dict[Path, dict[str, Any]]:
    """For each folder that `export` wrote, how its counts were made and of what."""
    notes = {}
    for path in paths:
        if (file := path / EXPORT_NOTES).is_file():
            try:
                note = json.loads(file.read_bytes())
                note["extraction"] = Extraction(**note["extraction"])
                notes[path.resolve()] = {
                    n: note[n] for n in ("extraction", "roles", "sources", "views")
                }
            except (ValueError, KeyError, TypeError):
                raise InputError(file, None, "this is damaged. Export the index again.") from None
            if "triples" not in note["views"]:
                raise InputError(path, None, "this export has no triples. Name one of its files.")
    return notes


def _scan(path: Path) -> str:
    return f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"


def _tables(
    db: duckdb.DuckDBPyConnection, source: CountFile, how: Translation, views: Sequence[str]
) -> Iterator[tuple[str, pa.RecordBatch]]:
    db.execute("DROP TABLE IF EXISTS stated")
    stated = 0
    for table in filter(len, read_counts(source)):
        db.register("batch", translate(source, table, how))
        db.execute(f"{'INSERT INTO stated' if stated else 'CREATE TABLE stated AS'} FROM batch")
        stated += len(table)
    if stated:
        db.execute(_TRIPLES.format(type="DOUBLE" if how.weights else "BIGINT"))
    if not stated or not db.execute("SELECT count(*) FROM triples").fetchall()[0][0]:
        raise InputError(source.file.name, None, "there are no counts above 0 in it.")
    frequency = "count(*)" if how.weights else "sum(count)"
    queries = {"triples": "FROM triples", "forms": _FORMS.format(frequency=frequency)}
    for name, (view, query) in _EXPORTED.items():
        if view in views:
            queries[name] = query.format(_scan(source.file.path.with_name(f"{view}.parquet")))
    for name, query in queries.items():
        for batch in db.sql(query).to_arrow_reader(RUN_ROWS):
            yield name, batch


def _find(paths: Sequence[Path], index: Path, folder: Path, encoding: str | None) -> list[File]:
    """DISSECT's .rows and .cols only list what its .sm holds."""
    wanted = [
        path / "triples.parquet" if (path / EXPORT_NOTES).is_file() else path for path in paths
    ]
    files = find_files(wanted, index, folder, encoding)
    lists = [f for f in files if plain_name(f.name).endswith((".rows", ".cols")) or is_document(f)]
    if len(lists) == len(files):
        raise InputError(
            paths[0], None, "there is no file of counts here. For DISSECT, name the .sm."
        )
    note_all("Passed over", [file.name for file in lists if is_document(file)])
    return [file for file in files if file not in lists]


def _extraction(store: Store, weights: bool, exports: list[Extraction]) -> Extraction:
    """Only our own exports say how their counts were made."""
    current = store.manifest.extraction
    if not store.manifest.segments:
        current = replace(exports[0] if exports else Extraction(), weights=weights)
    for theirs in (replace(current, weights=weights), *exports):
        check_same_extraction(current, theirs, "this import")
    if weights and store.manifest.segments:
        raise StoreError(
            "this index already holds weights, which cannot be added up. Use a new one."
        )
    return current


def _add(
    store: Store,
    sources: list[CountFile],
    exports: Mapping[Path, dict[str, Any]],
    options: ImportOptions,
    folder: Path,
    workers: Workers,
    progress: Progress | None,
) -> list[Record]:
    typedm = {source.layout == "typedm" for source in sources}
    if len(typedm) > 1 and not options.weights:
        raise StoreError("weights and counts cannot be mixed. Import TypeDM on its own.")
    made = [note["extraction"] for note in exports.values()]
    how = replace(options, weights=options.weights or any(typedm) or any(m.weights for m in made))
    extraction = _extraction(store, how.weights, made)
    runs, records = _convert(sources, exports, how, folder, progress)
    segments = publish(store, folder, options.corpus, runs, records, workers, progress)
    roles = dict(TYPEDM_ROLES) if any(typedm) else {}
    for note in exports.values():
        roles |= note["roles"]
    roles |= store.manifest.roles
    store.commit([*store.manifest.segments, *segments], extraction=extraction, roles=roles)
    return records


def _convert(
    sources: list[CountFile],
    exports: Mapping[Path, dict[str, Any]],
    how: Translation,
    folder: Path,
    progress: Progress | None,
) -> tuple[list[Run], list[Record]]:
    runs: list[Run] = []
    records = []
    meter = Meter(progress, "Importing", len(sources), "files")
    with short_errors(), connect() as db:
        db.execute(written("measures.sql")["lemma_of"].sql)
        for source in sources:
            file = source.file
            views = exports.get(file.path.parent, {}).get("views", ())
            for name, batch in _tables(db, source, how, views):
                runs.append(
                    write_run(folder / str(len(runs)), Counts.from_text({name: pa.table(batch)}))
                )
            identity = (file.origin, file.size, file.modified, file_head(file), content_hash(file))
            translation = [getattr(how, name) for name in vars(Translation())]
            record = Record(*identity, source.layout, "imported", f"{source.columns} {translation}")
            if "corpora" in views:
                corpora = _scan(file.path.with_name("corpora.parquet"))
                size = db.execute(f"SELECT sum(sentences), sum(tokens) FROM {corpora}").fetchall()[
                    0
                ]
                record.sentences, record.tokens = size
            records.append(record)
            meter.advance()
    return runs, records


def import_counts(
    index: Path, paths: Sequence[Path], options: ImportOptions, progress: Progress | None = None
) -> Added:
    corpus = options.corpus
    check_corpus_name(corpus)
    check_request(paths, options.encoding)
    check_choice("layout", options.layout or LAYOUTS[0], LAYOUTS)
    for pos in filter(None, (options.target_pos, options.filler_pos)):
        check_choice("part of speech", pos, PARTS_OF_SPEECH)
    workers = Workers(plan_budget(None, None))
    exports = _export_notes(paths)
    records: list[Record] = []
    with writing(index, create=True) as store:
        with scratch(index) as folder:
            files = _find(paths, index, folder, options.encoding)
            ledger = Ledger(index, store.manifest.segments)
            new = ledger.admit(
                corpus, files, list(map(file_head, files)), workers, as_new=options.as_new
            )
            skipped = [file.name for file, wanted in zip(files, new, strict=True) if not wanted]
            note_all(SKIPPED, skipped)
            fresh = (file for file, wanted in zip(files, new, strict=True) if wanted)
            if sources := [inspect_counts(file, options.layout, options.columns) for file in fresh]:
                for path, note in exports.items():
                    if not options.as_new and not ledger.by_digest.keys().isdisjoint(
                        note["sources"]
                    ):
                        raise InputError(
                            path, None, "the index has text that this was made of. Use another."
                        )
                records = _add(store, sources, exports, options, folder, workers, progress)
        compact(store, workers, progress)
    return Added.of(corpus, records, len(skipped))
