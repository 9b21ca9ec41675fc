"""Results in the user's folders: after a kill, under odd paths, and as Excel reads them."""

import codecs
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import duckdb
import pyarrow as pa
import pytest
from corpora import conllu, event, run, write
from python_calamine import CalamineWorkbook

from themafit import Index, OptionError
from themafit.outputs.tables import write_table
from themafit.schema.result_files import scratch_folder


def export_and_die(index, destination, at):
    """Run an export whose process ends, as if killed, when it calls the function `at`."""
    script = f"""
import os, sys, themafit
import themafit.queries.exporting as exporting
{at} = lambda *_: os._exit(9)
themafit.Index(sys.argv[1]).export(sys.argv[2])
"""
    assert subprocess.run([sys.executable, "-c", script, index.path, destination]).returncode == 9


@pytest.mark.parametrize("name", ["counts.duckdb", "counts.sm", "counts"])
def test_the_next_export_clears_up_after_a_killed_one(everyday, tmp_path, name):
    folder = tmp_path / name if name == "counts" else tmp_path
    mine = [".mine.partial", ".themafit-0123456789ab.tmp/in-use"]
    for file in mine:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text("mine")
    export_and_die(everyday, tmp_path / name, "os.replace")
    assert len(list(folder.glob(".*"))) == 3
    everyday.export(tmp_path / name)
    assert len(list(folder.glob(".*"))) == 2
    assert [(folder / file).read_text() for file in mine] == ["mine"] * 2


def test_a_killed_export_leaves_no_table_in_sqlite(everyday, tmp_path):
    export_and_die(everyday, f"sqlite:///{tmp_path}/a.sqlite", "exporting.whole_view")
    with closing(sqlite3.connect(tmp_path / "a.sqlite")) as database:
        assert database.execute("SELECT name FROM sqlite_master").fetchall() == []


def test_work_in_progress_is_not_cleared_up(tmp_path):
    with scratch_folder(tmp_path) as busy:
        (busy / "half").write_text("half")
        write_table(pa.table({"a": [1]}), tmp_path / "a.tsv")
        assert (busy / "half").exists()
    assert os.listdir(tmp_path) == ["a.tsv"]


def test_an_old_write_ahead_log_does_not_spoil_a_new_export(everyday, tmp_path):
    path = tmp_path / "counts.duckdb"
    everyday.export(path)
    with duckdb.connect(path) as edited:
        edited.execute("PRAGMA disable_checkpoint_on_shutdown; DELETE FROM stored_words")
    assert (tmp_path / "counts.duckdb.wal").exists()
    path.unlink()
    with pytest.raises(OptionError, match=r"counts\.duckdb\.wal exists"):
        everyday.export(path)
    everyday.export(path, overwrite=True)
    assert os.listdir(tmp_path) == ["counts.duckdb"]
    with duckdb.connect(path) as fresh:
        assert len(fresh.execute("FROM words").fetchall()) == len(everyday.sql("FROM words"))


def test_a_path_is_no_pattern_and_may_be_a_link(tmp_path):
    for name, word in ("a[1]", "cat"), ("a1", "rat"):
        corpus = write(tmp_path / f"{word}.conllu", conllu(event("dog", "see", word)))
        Index(tmp_path / name / "index").ingest(corpus)
    shutil.copytree(
        tmp_path / "a[1]/index/segments", tmp_path / "a1/index/segments", dirs_exist_ok=True
    )
    (tmp_path / "link").symlink_to(tmp_path / "a[1]")
    for name in "a[1]", "link":
        rows = Index(tmp_path / name / "index").sql(
            "FROM triples WHERE relation = 'obj'", confined=True
        )
        assert rows.select(["filler", "count"]).to_pylist() == [{"filler": "cat-n", "count": 1}]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
@pytest.mark.parametrize("name", ["a?b", "a\\b", "a[1]*", "x\\[y]? 'é"])
def test_odd_characters_in_paths(tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    index = Index(folder / name)
    index.ingest(write(folder / f"{name}.conllu", conllu(event("dog", "see", "cat"))))
    query = "SELECT target, filler FROM triples JOIN mine USING (relation)"
    sheet, out = write(folder / f"{name}.csv", "relation\nobj\n"), folder / f"{name}.tsv"
    assert run("sql", index.path, query, "-t", f"mine={sheet}", "-o", out).exit_code == 0
    assert out.read_text() == "target\tfiller\nsee-v\tcat-n\n"
    triples = index.sql("FROM triples ORDER BY ALL", confined=True)
    for suffix in ("-folder", ".parquet", ".sm", ".duckdb"):
        index.export(folder / (name + suffix))
    for number, suffix in enumerate(("-folder", ".parquet")):
        again = Index(folder / str(number))
        again.import_counts(folder / (name + suffix))
        assert again.sql("FROM triples ORDER BY ALL") == triples
    with duckdb.connect((folder / f"{name}.duckdb").rename(tmp_path / "plain.duckdb")) as copy:
        assert copy.sql("FROM triples ORDER BY ALL").to_arrow_table() == triples
    assert {path.name for path in tmp_path.iterdir()} == {name, "plain.duckdb"}


def test_csv_is_marked_as_utf8_only_where_excel_needs_it(tmp_path):
    for word, mark in ("cafe", b""), ("café", codecs.BOM_UTF8):
        write_table(pa.table({"word": ["a"] * 600_000 + [word]}), tmp_path / "a.csv")
        expected = mark + ("word\n" + "a\n" * 600_000 + word + "\n").encode()
        assert (tmp_path / "a.csv").read_bytes() == expected


def test_xlsx_never_changes_a_cell_silently(tmp_path):
    texts = ["x" * 32_767, "a\uffffb\ufffe", "_x0041_"]
    write_table(pa.table({"text": texts, "n": [1, 2, 2**60 + 1]}), path := tmp_path / "a.xlsx")
    for too_long in "x" * 32_768, "😀" * 16_384:
        with pytest.raises(OptionError, match=r"column 'text'.*at most 32,767"):
            write_table(pa.table({"text": [too_long]}), path)
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1:] == [
        [texts[0], 1],
        ["a\\uffffb\\ufffe", 2],
        ["_x0041_", "1152921504606846977"],
    ]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and links")
def test_a_replaced_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (private := write(tmp_path / "private.tsv", "old")).chmod(0o600)
    (link := tmp_path / "link.tsv").symlink_to(private)
    write_table(pa.table({"a": [1]}), link)
    assert (link.is_symlink(), private.read_text()) == (True, "a\n1\n")
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
