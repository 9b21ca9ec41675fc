"""An index that grows: incremental ingests, removal, merging, compaction and readers."""

import gzip
import io
import json
import shutil
import tempfile
from pathlib import Path

import pytest
from corpora import assert_no_spare_segments, conllu, counts, random_events, rows, run, write
from hypothesis import given, settings
from hypothesis import strategies as st

from themafit import Index, InputError, OptionError, StoreError
from themafit.ingest.store.commits import writing

TEXTS = [conllu(*random_events(seed, 10 + 30 * (seed % 3))) for seed in range(40)]
ALL_VIEWS = ("corpora", "corpus_words", "corpus_triples", "forms", "coarguments", "window_pairs")
ITEM = [{"verb": "verb1", "role": "patient", "filler": "noun13"}]
QUICK = {"workers": 2, "memory": "1GB"}


def state(index):
    weights = "SELECT target, relation, filler, round(expected, 9) FROM "
    sums = [sorted(rows(index, weights + links)) for links in ("plmi", "two_way_links()")]
    return counts(index, ALL_VIEWS), sums, index.info()["fingerprint"].to_pylist()


@pytest.fixture
def files(tmp_path):
    return [write(tmp_path / "texts" / f"{n}.conllu", text) for n, text in enumerate(TEXTS)]


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["ingest", "ingest", "ingest", "merge", "remove"]),
            st.sampled_from("aab"),
            st.integers(1, 2),
        ),
        min_size=6,
        max_size=14,
    )
)
def test_any_history_equals_a_fresh_build(steps):
    with tempfile.TemporaryDirectory() as name:
        folder, held = Path(name), {}
        unused = [write(folder / f"{n}.conllu", text) for n, text in enumerate(TEXTS)]
        index, fresh = Index(folder / "grown"), Index(folder / "fresh")
        for number, (step, corpus, size) in enumerate([("ingest", "c", 1), *steps]):
            if step == "remove":
                if held.pop(corpus, None):
                    index.remove(corpus)
                continue
            new = [unused.pop() for _ in range(size)]
            if step == "ingest":
                index.ingest(held.get(corpus, []) + new, corpus=corpus, **QUICK)
            else:
                Index(folder / f"apart{number}").ingest(new, corpus=corpus, **QUICK)
                index.merge(folder / f"apart{number}")
            held.setdefault(corpus, []).extend(new)
        for corpus, paths in held.items():
            fresh.ingest(paths, corpus=corpus, **QUICK)
        assert state(index) == state(fresh)
        assert not len(index.verify())


def test_small_segments_are_compacted_and_scores_follow_the_counts(tmp_path, files):
    index, seen = Index(tmp_path / "index"), set()
    for path in files[:12]:
        index.ingest(path, **QUICK)
        seen.add(index.similar("verb6", top=1)["similarity"][0].as_py())  # through the cache
        assert index.info()["segments"][0].as_py() <= 5
    assert len(seen) == 12
    fresh = Index(tmp_path / "fresh")
    fresh.ingest(files[:12])
    assert state(index) == state(fresh)
    assert index.score(ITEM, k=5) == fresh.score(ITEM, k=5)
    assert_no_spare_segments(index)


def test_a_small_addition_leaves_large_segments_alone(tmp_path):
    index = Index(tmp_path / "index")
    for seed in range(3):
        index.ingest(write(tmp_path / str(seed), conllu(*random_events(seed, 2000))), **QUICK)
    large = set((index.path / "segments").iterdir())
    index.ingest(write(tmp_path / "small", conllu(*random_events(9, 3))), **QUICK)
    assert large < set((index.path / "segments").iterdir())


def test_one_ingest_may_fill_several_segments(tmp_path, files, small_batches):
    whole = Index(tmp_path / "whole")
    whole.ingest(files)
    small_batches(20_000, part_rows=20)
    split = Index(tmp_path / "split")
    split.ingest(files)
    assert split.info()["segments"][0].as_py() > 1
    assert state(split) == state(whole)


def test_known_content_is_skipped_under_any_name(tmp_path, files, caplog):
    index = Index(tmp_path / "index")
    copy = write(tmp_path / "renamed.gz", gzip.compress(files[0].read_bytes()))
    assert index.ingest(files[0], files[0], copy).files == 1
    before = state(index)
    result = run("ingest", index.path, copy)
    assert result.exit_code == 0
    assert "renamed.gz" in result.stderr
    with pytest.raises(InputError, match="corpus 'main' already holds"):
        index.ingest(copy, corpus="other")
    assert state(index) == before


@pytest.mark.parametrize("change", ["edited", "recompressed", "moved and grown"])
def test_a_changed_file_is_never_counted_twice(tmp_path, files, change):
    index = Index(tmp_path / "index")
    index.ingest(files[2])
    before = state(index)
    files[2].unlink()
    path = {
        "edited": lambda: write(files[2], TEXTS[0] + TEXTS[2]),
        "recompressed": lambda: write(
            files[2].with_suffix(".conllu.gz"), gzip.compress((TEXTS[0] + TEXTS[2]).encode())
        ),
        "moved and grown": lambda: write(tmp_path / "elsewhere", TEXTS[2] + TEXTS[0]),
    }[change]()
    with pytest.raises(InputError, match=r"has changed.*--replace"):
        index.ingest(path)
    with pytest.raises(InputError, match="has changed"):
        index.ingest(path, corpus="other")
    assert state(index) == before
    assert index.ingest(path, as_new=True).files == 1


def test_merges_that_overlap_or_differ(tmp_path, files):
    index, same, partly, wider = (Index(tmp_path / name) for name in "abcd")
    index.ingest(files[:2])
    same.ingest(files[0])
    partly.ingest(files[1:3])
    wider.ingest(files[5], window=3)
    before = state(index)
    index.merge(same, index)
    with pytest.raises(StoreError, match="overlaps the index in part"):
        index.merge(partly)
    with pytest.raises(StoreError, match="window=3"):
        index.merge(wider)
    with pytest.raises(StoreError, match="window=3"):
        index.ingest(files[6], window=3)
    assert state(index) == before


def test_scoring_can_be_limited_to_some_corpora(tmp_path, files):
    both, alone = Index(tmp_path / "both"), Index(tmp_path / "alone")
    for index in (both, alone):
        index.ingest(files[:5], corpus="a")
    both.ingest(files[5:9], corpus="b")
    assert Index(both, corpora="a").score(ITEM) == alone.score(ITEM) != both.score(ITEM)
    with pytest.raises(OptionError, match="It has: a, b"):
        Index(both, corpora="c").score(ITEM)


def test_a_reader_keeps_its_files_and_blocks_no_writer(tmp_path, files):
    reader, writer = Index(tmp_path / "index"), Index(tmp_path / "index")
    writer.ingest(files[0])
    expected = rows(reader, "SELECT sum(count) FROM links")
    engine = reader.engine()
    for path in files[1:6]:
        writer.ingest(path, **QUICK)
    writer.remove("main")
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT sum(count) FROM links").fetchall() == expected
    assert rows(reader, "SELECT count(*) FROM links") == [(0,)]


def test_a_second_writer_is_told_so(tmp_path, files):
    Index(tmp_path / "index").ingest(files[0])
    with writing(tmp_path / "index"):
        assert "another process is writing" in run("ingest", tmp_path / "index", files[1]).stderr
        assert run("info", tmp_path / "index").exit_code == 0


def test_reading_writes_nothing_and_the_index_can_move(tmp_path, files):
    Index(tmp_path / "index").ingest(files[:3])
    before = state(Index(tmp_path / "index"))
    moved = Index(shutil.move(tmp_path / "index", tmp_path / "moved"))
    paths = [moved.path, *moved.path.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    stamps = [path.stat().st_mtime_ns for path in paths]
    assert state(moved) == before
    assert len(moved.expect("patient", verb="verb1"))
    assert [path.stat().st_mtime_ns for path in paths] == stamps
    for path in paths:
        path.chmod(0o755)


@pytest.mark.parametrize("fault", ["damaged", "missing"])
def test_verify_finds_a_bad_file_and_compaction_does_not_hide_it(tmp_path, files, fault):
    index = Index(tmp_path / "index")
    index.ingest(files[0])
    assert run("verify", index.path).exit_code == 0
    victim = next(index.path.rglob("triples.*"))
    data = bytearray(victim.read_bytes())
    data[40] ^= 1
    victim.write_bytes(data) if fault == "damaged" else victim.unlink()
    for path in files[3:15:3]:
        index.ingest(path, **QUICK)
    result = run("verify", index.path)
    assert result.exit_code == 1
    assert victim.name in result.stdout
    assert fault in result.stdout


def test_a_newer_format_is_refused_by_name(tmp_path, files):
    Index(tmp_path / "index").ingest(files[0])
    manifest = tmp_path / "index" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"themafit_format": 99}))
    for command in (["info"], ["ingest", files[1]]):
        assert "format version 99" in run(command[0], tmp_path / "index", *command[1:]).stderr


@pytest.mark.parametrize("own", ["thesis.tex", "manifest.json"])
def test_a_folder_that_is_no_index_is_left_alone(tmp_path, files, own):
    Index(tmp_path / "index").ingest(files[0])
    folder = write(tmp_path / "mine" / own, "{}").parent
    for command in (
        ["ingest", files[1]],
        ["merge", tmp_path / "index"],
        ["remove", "main"],
        ["import", files[1]],
    ):
        assert "not a themafit index" in run(command[0], folder, *command[1:]).stderr
    assert [path.name for path in folder.iterdir()] == [own]


def test_merging_the_index_of_a_failed_job_says_so(build, tmp_path, caplog):
    with pytest.raises(InputError):
        Index(tmp_path / "failed").ingest(write(tmp_path / "bad.conllu", "no corpus"))
    build(TEXTS[0]).merge(tmp_path / "failed")
    assert "failed holds no counts" in caplog.text


def test_a_damaged_list_of_files_stops_a_writer_with_a_message(build, tmp_path):
    index = build(TEXTS[0])
    next(index.path.glob("segments/*/sources.parquet")).write_text("damaged")
    with pytest.raises(StoreError, match="themafit verify"):
        index.ingest(write(tmp_path / "more.conllu", TEXTS[1]))
    with pytest.raises(StoreError, match="themafit verify"):
        Index(tmp_path / "new").merge(index)


def test_an_interrupted_pipe_stays_incomplete_until_a_pipe_is_ingested(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def pipe(index):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXTS[0].encode())))
        index.ingest("-", **QUICK)

    index = Index(tmp_path / "index")
    with pytest.raises(KeyboardInterrupt):
        pipe(Index(index, progress=interrupt))
    index.ingest(write(tmp_path / "other.conllu", TEXTS[1]), **QUICK)
    assert index.info()["status"].to_pylist() == ["incomplete"]
    pipe(index)
    assert index.info()["status"].to_pylist() == ["complete"]
