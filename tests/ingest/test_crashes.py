"""Kills, interrupts and full disks lose nothing and double nothing.

THEMAFIT_KILLS=100 runs the long version.
"""

import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
from corpora import assert_no_spare_segments, conllu, counts, random_events, rows, run, write

from themafit import Index

# The command line, with batches so small that a little text takes many steps.
SMALL_STEPS = """
import sys
from themafit.interfaces.cli.main import cli
from themafit.ingest import pipeline
from themafit.ingest.execute import resources
resources.LARGEST_BATCH, resources.LARGEST_PART = 30_000, 3000
print("ready", flush=True)
cli(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """An index that one more ingest will also compact, the files for it, and the two states."""
    folder = tmp_path_factory.mktemp("crashes")
    index = Index(folder / "before")
    for seed in range(3):
        index.ingest(write(folder / f"old{seed}", conllu(*random_events(seed, 1500))))
    for seed in (3, 4):
        write(folder / "new" / f"{seed}.conllu", conllu(*random_events(seed, 1500)))
    after = Index(folder / "after")
    after.ingest(folder / "new", *folder.glob("old*"))
    return index.path, folder / "new", counts(index), counts(after)


def start(*arguments):
    command = [sys.executable, "-c", SMALL_STEPS, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "ready\n", process.stderr.read()
    return process


def assert_recovers(path, scene):
    _, new, before, after = scene
    index = Index(path)
    assert counts(index) in (before, after)
    assert not len(index.verify())
    assert rows(index, "SELECT count(*) FROM sentences") == rows(
        index, "SELECT sentences FROM corpora"
    )
    index.ingest(new, workers=2, memory="1GB")
    assert counts(index) == after
    assert rows(index, "SELECT count(*) FROM stored_occurrences") == [
        (sum(t[3] for t in after["triples"]),)
    ]
    (info,) = index.info().to_pylist()
    assert info["status"] == "complete"
    assert_no_spare_segments(index)


def test_kills_at_random_moments(scene, tmp_path):
    process = start("ingest", shutil.copytree(scene[0], tmp_path / "timed"), scene[1])
    started = time.monotonic()
    process.communicate()
    duration, chance = time.monotonic() - started, random.Random(0)
    killed = 0
    for attempt in itertools.count():
        path = shutil.copytree(scene[0], tmp_path / str(attempt))
        process = start("ingest", path, scene[1])
        time.sleep(chance.random() * duration)
        process.kill()
        process.communicate()
        assert_recovers(path, scene)
        killed += process.returncode == -signal.SIGKILL
        if killed >= int(os.environ.get("THEMAFIT_KILLS", 5)):
            break


def test_ctrl_c_shows_an_incomplete_corpus_and_the_same_command_goes_on(scene, tmp_path):
    path = shutil.copytree(scene[0], tmp_path / "index")
    large = write(tmp_path / "large.conllu", conllu(*random_events(9, 20_000)))
    process = start("ingest", path, large, "--workers", 1)
    while len(list(path.glob("staging/*/*.run.json"))) < 3 and process.poll() is None:
        time.sleep(0.002)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert "incomplete" in run("info", path).stdout
    assert counts(Index(path)) == scene[2]
    damaged = next(path.glob("staging/*/*.run.json")).with_suffix("").with_suffix("")
    damaged.write_bytes(bytes(damaged.stat().st_size))  # as a power cut may leave it
    assert (
        "Went on from an earlier attempt"
        in start("ingest", path, large, "--workers", 1).communicate()[1]
    )
    fresh = Index(shutil.copytree(scene[0], tmp_path / "fresh"))
    fresh.ingest(large)
    assert counts(Index(path)) == counts(fresh)
    assert "incomplete" not in run("info", path).stdout


def test_work_before_a_bad_file_is_kept_or_can_be_given_up(scene, tmp_path, small_batches):
    small_batches(30_000, 3000)
    path = shutil.copytree(scene[0], tmp_path / "index")
    folder = shutil.copytree(scene[1], tmp_path / "new")
    bad = write(folder / "z.conllu", conllu(*random_events(7, 9)).encode() + b"\xff")
    for give_up in (True, False):
        assert run("ingest", path, folder).exit_code == 1
        assert "incomplete" in run("info", path).stdout
        if give_up:
            assert run("remove", path, "main", "--unfinished").exit_code == 0
            assert "incomplete" not in run("info", path).stdout
        assert counts(Index(path)) == scene[2]
    bad.unlink()
    assert "Went on" in run("ingest", path, folder).stderr
    assert counts(Index(path)) == scene[3]


@pytest.mark.parametrize("call", ["replace", "fsync"])
def test_a_disk_that_fills_up_at_each_step(tmp_path, monkeypatch, call):
    """Every write ends in a rename, and every lasting one in a sync. Each fails in turn."""
    old = [write(tmp_path / f"old{seed}", conllu(*random_events(seed, 5))) for seed in range(3)]
    new = write(tmp_path / "new", conllu(*random_events(3, 5)))
    before, after = Index(tmp_path / "before"), Index(tmp_path / "after")
    for path in old:
        before.ingest(path)
    after.ingest(*old, new)
    scene = (before.path, new, counts(before), counts(after))
    real = getattr(os, call)
    steps = itertools.count() if os.environ.get("THEMAFIT_KILLS") else itertools.count(0, 5)
    for step in steps:
        calls = itertools.count()

        def failing(*arguments, calls=calls, step=step):
            if next(calls) >= step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        path = shutil.copytree(before.path, tmp_path / str(step))
        with monkeypatch.context() as patch:
            patch.setattr(os, call, failing)
            result = run("ingest", path, new, "--workers", 1, "--memory", "1GB")
        if "No space left" not in result.stderr:
            break
        assert_recovers(path, scene)
    assert step > 20


def test_every_file_of_a_segment_is_on_the_disk_before_the_commit(tmp_path, monkeypatch):
    index, synced, fsync = Index(tmp_path / "index"), set(), os.fsync

    def noting(descriptor):
        state = os.fstat(descriptor)
        synced.add((state.st_ino, state.st_size))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", noting)
    path = write(tmp_path / "text", conllu(*random_events(0, 5)))
    for change in (lambda: index.ingest(path), index.rebuild):
        synced.clear()
        change()
        files = {
            f.name: (f.stat().st_ino, f.stat().st_size) for f in index.path.glob("segments/*/*")
        }
        assert "sentences.0000.parquet" in files
        assert [name for name, identity in files.items() if identity not in synced] == []
