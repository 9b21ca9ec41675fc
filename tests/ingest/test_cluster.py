import gzip
import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest
from conftest import require
from corpora import conllu, counts, random_events, run, triples, write

from themafit import Index


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback."""
    from distributed import Client

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"

    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", str(port))]
    processes += [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_counts_as_one_machine_does(cluster, tmp_path, small_batches):
    address, workers = cluster
    for seed in range(6):
        write(tmp_path / "corpus" / f"{seed}.conllu", conllu(*random_events(seed, 2000)))
    large = conllu(*random_events(9, 12_000)).encode()
    write(tmp_path / "corpus" / "large.conllu.gz", gzip.compress(large, compresslevel=0))
    local = Index(tmp_path / "local")
    local.ingest(tmp_path / "corpus")
    small_batches(40_000, 5000)
    killed_at = []

    def kill_one(stage, done, total, unit):
        if done and not killed_at:
            workers[0].kill()
            killed_at.append((stage, done / total))

    remote = Index(tmp_path / "remote", progress=kill_one)
    remote.ingest(tmp_path / "corpus", scheduler=address)
    assert killed_at[0] < ("Counting", 0.5)
    assert counts(remote) == counts(local)
    assert remote.info()["fingerprint"] == local.info()["fingerprint"]
    text = "SELECT document, line, text FROM sentences ORDER BY ALL"
    assert remote.sql(text) == local.sql(text)
    subset = remote.subset(tmp_path / "subset", "true", scheduler=address)
    assert (counts(subset), subset.sql(text)) == (counts(local), local.sql(text))

    bad = write(tmp_path / "bad.conllu", large[:9000] + b"\xff")
    assert "bad.conllu:" in run("ingest", tmp_path / "other", bad, "--scheduler", address).stderr


def test_raw_text_is_parsed_on_the_cluster(cluster, tmp_path, monkeypatch):
    require(find_spec("en_core_web_sm"), "needs spaCy's en_core_web_sm")
    monkeypatch.setitem(sys.modules, "loky", None)  # so no local process can do it
    monkeypatch.setattr("themafit.ingest.read.parsing.CHUNK_BYTES", 200)
    text = write(tmp_path / "a.txt", "".join(f"The dog ate {n} bones.\n\n" for n in range(2, 52)))
    index = Index(tmp_path / "index")
    assert index.ingest(text, parse="en_core_web_sm", scheduler=cluster[0]).sentences == 50
    assert "eat-v obj bone-n" in triples(index)
    failed = run("ingest", tmp_path / "b", text, "--parse", "xx_none", "--scheduler", cluster[0])
    assert "xx_none" in failed.stderr
