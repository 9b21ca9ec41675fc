"""Keeping within `--memory`, and saying so when the system gives less."""

import bz2
import errno
import gzip
import zlib

import duckdb
import pyarrow as pa
import pytest
from corpora import conllu, counts, event, run, write
from plain_count import plain_count

from themafit import Index
from themafit.schema.manifest import read_manifest


def new_words(start, sentences):
    return conllu(*(event(f"a{n}", "cut", f"b{n}") for n in range(start, start + sentences)))


@pytest.fixture
def small_vocabulary(monkeypatch, small_batches):
    small_batches(1024, part_rows=10_000)
    monkeypatch.setattr("themafit.ingest.execute.resources.LARGEST_VOCABULARY", 20_000)


def segments(index):
    return [segment.name for segment in read_manifest(index.path).segments]


@pytest.mark.usefixtures("small_vocabulary")
def test_many_distinct_words_are_merged_in_several_segments(build, tmp_path):
    index = build(text := new_words(0, 400))
    before = segments(index)
    assert len(before) >= 4
    index.ingest(write(tmp_path / "more", more := new_words(400, 1)))
    assert set(before) < set(segments(index)), "compacting them would not fit either"
    assert counts(index) == plain_count(text + more)


@pytest.mark.usefixtures("small_vocabulary")
def test_words_that_recur_are_held_once(build):
    assert len(segments(build(new_words(0, 20) * 20))) == 1


def fail_with(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    ("place", "error"),
    [
        ("read.files._Streams.readinto", MemoryError()),
        ("read.files._Streams.readinto", zlib.error("Can't allocate memory for decompression")),
        ("execute.batches.read_block", pa.ArrowMemoryError("malloc of size 64 failed")),
        ("execute.workers.ThreadPoolExecutor", RuntimeError("can't start new thread")),
        ("store.publishing.write_segment", OSError("ZSTD failed: not enough memory")),
        ("store.publishing.write_segment", OSError(errno.ENOMEM, "Cannot allocate memory")),
    ],
)
def test_running_out_of_memory_says_so(tmp_path, monkeypatch, place, error):
    corpus = write(tmp_path / "a.bz2", bz2.compress(new_words(0, 3).encode()))
    monkeypatch.setattr(f"themafit.ingest.{place}", fail_with(error))
    message = run("ingest", tmp_path / "index", corpus, "--memory", "1600MB").stderr
    assert "out of memory" in message
    assert "--memory 450MB" in message
    assert "ulimit" in run("ingest", tmp_path / "index", corpus, "--memory", "450MB").stderr


def test_import_takes_a_memory_limit(tmp_path, monkeypatch):
    table = write(tmp_path / "a.gz", gzip.compress(b"verb,rel,noun,f\ncut,obj,bread,3\n"))
    assert "at least 450MB" in run("import", tmp_path / "a", table, "--memory", "1MB").stderr
    assert Index(tmp_path / "b").import_counts(table, memory="450MB").files == 1
    failure = fail_with(duckdb.OutOfMemoryException("failed to pin block"))
    monkeypatch.setattr("themafit.ingest.imports.import_tables.translate", failure)
    assert "as --memory 450MB" in run("import", tmp_path / "c", table, "--memory", "800MB").stderr


def test_a_library_that_cannot_start_for_lack_of_memory_gives_no_traceback(tmp_path, monkeypatch):
    monkeypatch.setattr(duckdb, "connect", fail_with(duckdb.OutOfMemoryException("Allocation")))
    result = run("ingest", tmp_path / "index", write(tmp_path / "a", new_words(0, 1)))
    assert "out of memory. Close other programs" in result.stderr
