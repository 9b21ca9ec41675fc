"""The rules of Windows and macOS, imposed on whatever system runs the tests."""

import errno
import os
import stat
import sys
import tomllib
from pathlib import Path

import psutil
import pyarrow as pa
import pytest
from corpora import conllu, event, run, write

from themafit import Index, OptionError
from themafit.outputs.tables import write_table
from themafit.schema import files
from themafit.stimuli.sheets.overwrites import check_outputs


@pytest.fixture
def windows(monkeypatch):
    """Refuse to delete, rename or replace a file that is open, and to rename onto a file."""
    monkeypatch.setattr(files, "RETRY_PAUSES", (0, 0))

    def guard(name):
        real = getattr(os, name)

        def guarded(*paths, dir_fd=None):
            me = psutil.Process()
            in_use = [one.path for one in (*me.open_files(), *me.memory_maps())]
            base = "" if dir_fd is None else os.readlink(f"/proc/self/fd/{dir_fd}")
            for path in (os.path.realpath(os.path.join(base, path)) for path in paths):
                if any(used == path or used.startswith(path + os.sep) for used in in_use):
                    raise PermissionError(errno.EACCES, "being used by another process", path)
            if name == "rename" and os.path.exists(paths[1]):
                raise FileExistsError(errno.EEXIST, "already exists", paths[1])
            return real(*paths) if dir_fd is None else real(*paths, dir_fd=dir_fd)

        monkeypatch.setattr(os, name, guarded)

    if sys.platform == "linux":
        for name in ("unlink", "remove", "rename", "replace"):
            guard(name)


def hidden(folder):
    return list(folder.rglob(".*"))


def test_the_life_of_an_index_under_windows_rules(windows, tmp_path, caplog):
    index, reader = Index(tmp_path / "index"), Index(tmp_path / "index")
    for number in range(4):  # enough to be compacted
        text = conllu(event("dog", "see", f"cat{number}"), event("dog", "eat", f"cat{number}"))
        index.ingest(write(tmp_path / f"{number}.conllu", text))
        if number == 0:
            first_rows = reader.stream("SELECT filler FROM triples WHERE relation = 'obj'")
    assert first_rows.read_all()["filler"].to_pylist() == ["cat0-n"] * 2
    del first_rows
    reader.close()
    assert len(index.similar("see", top=1)) == 1
    for name in ("a.duckdb", "folder", "a.npz") * 2:
        index.export(tmp_path / name, overwrite=True)
    copy = Index(tmp_path / "copy")
    copy.import_counts(tmp_path / "folder")
    assert copy.sql("FROM triples ORDER BY ALL") == index.sql("FROM triples ORDER BY ALL")
    index.remove("main")
    assert not list((index.path / "segments").iterdir())
    assert not (copy.path / "staging").exists()
    assert not hidden(tmp_path)
    assert "WARNING" not in caplog.text


def test_the_demo_leaves_nothing_under_windows_rules(windows, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert run("demo").exit_code == 0
    assert not os.listdir(tmp_path)


def test_a_result_that_is_open_in_excel_is_kept(windows, tmp_path):
    path = write(tmp_path / "scores.csv", "old")
    with open(path, "rb"), pytest.raises(OptionError, match=r"scores\.csv.*such as Excel"):
        write_table(pa.table({"a": [1]}), path)
    assert (path.read_text(), hidden(tmp_path)) == ("old", [])


def test_a_brief_refusal_by_a_reader_or_virus_scanner_is_waited_out(tmp_path, monkeypatch):
    def refused_every_other_time(real):
        refuse = [False]

        def call(*arguments):
            if Path(arguments[-1]).name == "manifest.json":
                refuse[0] = not refuse[0]
                if refuse[0]:
                    raise PermissionError(errno.EACCES, "access is denied")
            return real(*arguments)

        return call

    monkeypatch.setattr(os, "replace", refused_every_other_time(os.replace))
    monkeypatch.setattr(Path, "read_bytes", refused_every_other_time(Path.read_bytes))
    index = Index(tmp_path / "index")
    index.ingest(write(tmp_path / "a.conllu", conllu(event("dog", "see", "cat"))))
    assert index.info()["sentences"].to_pylist() == [1]


def test_windows_gets_the_package_that_shared_locks_need():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert any(d.startswith("portalocker[win32]") for d in project["project"]["dependencies"])


def test_a_folder_that_finder_has_shown_on_a_network_drive(tmp_path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    (tmp_path / "index").mkdir()
    write(tmp_path / "index" / ".DS_Store", "")
    corpus = write(tmp_path / "a.conllu", conllu(event("dog", "see", "cat")))
    assert Index(tmp_path / "index").ingest(corpus).sentences == 1


def test_names_that_differ_only_in_case_are_one_file(odd, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(OptionError, match="another output"):
        check_outputs([tmp_path / "Scores.csv", tmp_path / "scores.csv"], [])
    with pytest.raises(OptionError, match="belongs to an index"):
        write_table(pa.table({"a": [1]}), odd.path / "Manifest.json")
