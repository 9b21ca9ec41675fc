"""The cache deletes only what it made, and serves everyone who shares it."""

import os
import stat

import numpy as np
import pyarrow as pa
import pytest

from themafit.scoring import cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("THEMAFIT_CACHE", str(tmp_path))
    return tmp_path


def arrays():
    return {"numbers": np.arange(1000), "words": pa.array(["a", "b"])}


def test_eviction_spares_everything_that_the_cache_did_not_make(folder, monkeypatch):
    theirs = [
        folder / "themafit-corpus" / "part.conllu",
        folder / "themafit-results" / "contents.txt",
        folder / "themafit-results" / "scores.npy",
        folder / f"themafit-run-{'0' * 32}" / "scores.npy",
        folder / "themafit-partial-draft" / "notes.txt",
        folder / "themafit-notes.txt",
    ]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("scores.npy")
        os.utime(path.parent, (0, 0))
    cache.cached("space", "old", arrays)
    (old,) = folder.glob("themafit-space-*")
    theirs.append(old / "mine.npy")
    theirs[-1].write_text("scores.npy")
    os.utime(old, (1, 1))

    monkeypatch.setattr(cache, "LIMIT_BYTES", 1)
    cache.cached("space", "new", arrays)
    assert cache.load("space", "old") is None
    assert cache.load("space", "new")["words"].to_pylist() == ["a", "b"]
    assert [path.read_text() for path in theirs] == ["scores.npy"] * len(theirs)


def test_entries_are_as_readable_as_the_users_other_files(folder):
    cache.cached("space", 1, arrays)
    (entry,) = folder.iterdir()
    (folder / "plain").mkdir()
    assert stat.S_IMODE(entry.stat().st_mode) == stat.S_IMODE((folder / "plain").stat().st_mode)


def test_an_entry_that_cannot_be_read_or_replaced_does_not_stop_caching(folder, caplog):
    cache.cached("space", 1, arrays)
    (entry,) = folder.iterdir()
    (entry / "contents.txt").unlink()  # as another user's private entry looks
    cache.cached("space", 1, arrays)
    assert cache.cached("space", 1, pytest.fail)["numbers"][7] == 7
    assert (entry / "numbers.npy").exists()
    assert not caplog.text


def test_a_damaged_entry_is_built_again(folder):
    cache.cached("space", 1, arrays)
    (entry,) = folder.iterdir()
    (entry / "numbers.npy").write_bytes(b"")
    cache.cached("space", 1, arrays)
    assert cache.load("space", 1)["numbers"][7] == 7
    assert list(folder.iterdir()) == [entry]
