"""Choosing a method, adding one, and the notes on a result."""

import logging
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import themafit
from themafit import Index, OptionError, scoring
from themafit.scoring import registry
from themafit.scoring.prototypes import methods
from themafit.stimuli.items import load_items

SHEET = {"verb": ["cut"] * 3, "patient": ["meat", "bread", "hair"], "rating": [1, 7, 2]}


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """The scorer of docs/architecture.md, added as the page says."""
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    code = re.search(r"Adding a scorer.*?```python\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "length.py").write_text(code)
    monkeypatch.setattr(scoring, "__path__", [*scoring.__path__, str(tmp_path)])
    monkeypatch.setitem(registry.METHODS, *re.search(r'Add `"(\w+)": "(.*?)"`', page).groups())
    yield
    sys.modules.pop("themafit.scoring.length", None)


def test_a_new_scorer_takes_one_file_and_one_line(everyday, toy):
    table = everyday.score(SHEET, per_letter=2)
    assert table["score"].to_pylist() == [12, 14, 12]
    assert table["provenance"][0].as_py().endswith("method=length per_letter=2")
    compared = everyday.eval(SHEET, method=["length", "centroid"], k=[2, 3], per_letter=-1)
    assert compared["k"].to_pylist() == [None, 2, 3]
    assert compared["value"][0].as_py() == pytest.approx(-(3**0.5) / 2)
    with pytest.raises(OptionError, match="centroid does not take per_letter"):
        everyday.score(SHEET, method="centroid", per_letter=2)
    with pytest.raises(OptionError, match="cannot rank"):
        everyday.expect("patient", verb="cut", method="length")


@pytest.mark.parametrize(
    ("options", "method"),
    [({}, "backoff"), ({"vectors": Path("v.txt")}, "backoff"), ({"k": 5}, "centroid")],
)
def test_the_options_choose_the_method(everyday, options, method):
    assert registry.resolve_settings(everyday._engine.db, **options).method == method


def test_every_prototype_method_is_registered():
    assert tuple(methods.METHODS) == registry.PROTOTYPE_METHODS


@pytest.mark.parametrize("pandas", [False, True])
def test_notes_are_on_the_result_whatever_is_logged(everyday, caplog, pandas):
    index, sheet = Index(everyday.path, pandas=pandas), {"verb": ["cut"], "patient": ["zzzz"]}
    expected = ["1 of 1 items have no score; `missing` says why"]
    assert themafit.notes(index.score(sheet, k=5)) == caplog.messages == expected
    with caplog.at_level(logging.ERROR, "themafit"):
        assert themafit.notes(index.score(sheet, k=5)) == expected
    assert themafit.notes(index.score(SHEET, k=5)) == []


def test_threads_keep_their_own_notes(everyday):
    def unscored(rows):
        sheet = {"verb": ["cut"] * rows, "patient": ["zzzz"] * rows}
        return themafit.notes(Index(everyday.path).score(sheet, k=5))

    with ThreadPoolExecutor(4) as pool:
        for rows, (only,) in enumerate(pool.map(unscored, range(1, 5)), 1):
            assert only.startswith(f"{rows} of {rows} ")


def test_items_bring_checks_and_failures(everyday):
    items = replace(load_items(SHEET), checks={0: "doubtful"}, failures={2: "no parse"})
    rows = everyday.score(items, k=5).to_pydict()
    assert rows["check"] == ["doubtful", None, None]
    assert (rows["missing"], rows["score"][2]) == ([None, None, "no parse"], None)
