"""The README's figures, from the built-in index and from the reference corpus."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from themafit import Index
from themafit.tools import written_items
from themafit.tools.tuning_sets import REPORTING

README = (Path(__file__).parents[2] / "README.md").read_text()


@pytest.fixture(scope="module")
def reference(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    subprocess.run([sys.executable, shared / "corpus/unpack.py", folder / "corpus"], check=True)
    index = Index(folder / "index")
    index.ingest(folder / "corpus", text=False)
    shutil.rmtree(folder / "corpus")
    return index


@pytest.fixture(params=["builtin:english", "the reference corpus"])
def named_index(request):
    is_builtin = request.param == "builtin:english"
    return request.param, Index(request.param) if is_builtin else request.getfixturevalue(
        "reference"
    )


def promised(name):
    """The README's row for an index: mean rho, and the percentage right on both contrasts."""
    row = re.search(rf"^\|[^|]*{name}[^|]*\|(.*)\|$", README, re.MULTILINE)[1]
    return [float(cell.strip(" %")) for cell in row.split("|")]


def test_mean_rho_on_the_five_sets_of_ratings(named_index, shared, monkeypatch):
    name, index = named_index
    monkeypatch.setenv("THEMAFIT_DATA", str(shared / "gold"))
    results = index.eval(*REPORTING).to_pydict()
    assert np.mean(results["value"]) == pytest.approx(promised(name)[0], abs=0.007)
    assert sum(results["covered"]) / sum(results["items"]) > 0.98


def test_pairs_that_were_never_fitted_on(named_index):
    name, index = named_index
    anomalies = list(written_items.patient_pairs("typical", "related", "fresh_anomalies"))
    roles = list(written_items.role_pairs("fresh_roles"))
    right = [100 * index.eval(pairs)["value"][0].as_py() for pairs in (anomalies, roles)]
    assert right == pytest.approx(promised(name)[1:], abs=2.5) and min(right) >= 85
