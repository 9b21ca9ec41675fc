import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from corpora import ODD, conllu, event, write
from hypothesis import HealthCheck, settings

from themafit import Index
from themafit.interfaces.demo.corpus import write_corpus

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED = Path(__file__).parents[2] / "shared"


def require(present, reason):
    """Skip a test whose outside needs are not met, except in CI, where all must run."""
    if not present:
        (pytest.fail if os.environ.get("THEMAFIT_TEST_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    require(SHARED.is_dir(), "needs the real data in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THEMAFIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("THEMAFIT_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture
def build(tmp_path):
    """Make an index of some text, through the public API."""
    numbers = itertools.count()

    def build(text, name="corpus.conllu", **options):
        folder = tmp_path / f"built-{next(numbers)}"
        index = Index(folder / "index")
        index.added = index.ingest(
            write(folder / name, text), **{"workers": 2, "memory": "1GB", **options}
        )
        return index

    return build


@pytest.fixture
def odd(build):
    return build(conllu(*(event("dog", "see", word) for word in ODD)))


@pytest.fixture
def small_batches(monkeypatch):
    """Cut the work into pieces of a given size, to reach with little text what much text does."""

    def resize(batch_bytes, part_rows=50):
        monkeypatch.setattr("themafit.ingest.execute.resources.LARGEST_BATCH", batch_bytes)
        monkeypatch.setattr("themafit.ingest.execute.resources.LARGEST_PART", part_rows)

    return resize


@pytest.fixture(scope="session")
def everyday(tmp_path_factory):
    """An index of the demo's corpus."""
    folder = tmp_path_factory.mktemp("everyday")
    write_corpus(folder / "everyday.conllu")
    index = Index(folder / "index")
    index.ingest(folder / "everyday.conllu")
    return index


@pytest.fixture(scope="session")
def tatoeba(shared, tmp_path_factory):
    """The path of an index of 1.9 million tokens of the reference corpus."""
    folder = tmp_path_factory.mktemp("real")
    unpack = [sys.executable, shared / "corpus/unpack.py", folder / "text", "--parts", "tatoeba-*"]
    subprocess.run(unpack, check=True, capture_output=True)
    index = Index(folder / "index")
    index.ingest(folder / "text")
    return index.path
