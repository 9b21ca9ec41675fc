"""The statistics of one fixed table, against those that data/analyse/expected.R got from R."""

import re
from collections import defaultdict
from pathlib import Path

import pandas as pd
import pytest
from nltk.metrics import AnnotationTask, interval_distance
from scipy import stats

from themafit.studies.analysis.analysis import analyse

FOLDER = Path(__file__).parent / "data" / "analyse"
RATINGS = FOLDER / "ratings.csv"


def from_r(case):
    rows = defaultdict(dict)
    for line in (FOLDER / "expected.tsv").read_text().splitlines()[1:]:
        name, row, statistic, value = line.split("\t")
        if name == case:
            rows[row][statistic] = float(value)
    return rows


def assert_same(ours, theirs, **tolerance):
    assert theirs
    for row, expected in zip(ours, theirs, strict=True):
        assert {name: row[name] for name in expected} == pytest.approx(expected, **tolerance)


def assert_same_anova(rows, case):
    expected = from_r(case)
    assert [row["term"].replace(" × ", ":") for row in rows] == list(expected)
    assert_same(rows, list(expected.values()), rel=1e-7, abs=0)


@pytest.fixture(scope="module")
def result():
    return analyse(RATINGS)


def test_factorial_anova(result):
    assert_same_anova(result.tables["anova"].to_pylist(), "anova")


def test_follow_up_anova(result):
    rows = result.tables["follow-ups"].to_pylist()
    assert_same_anova([row for row in rows if row["held"] == "fit = good"], "good")


def test_a_factor_that_only_some_items_have(result):
    assert_same_anova(result.tables["anova-sense"].to_pylist(), "sense")


@pytest.mark.parametrize("case", ["three levels", "empty cell"])
def test_a_factor_with_three_levels(case):
    sheet = pd.read_csv(RATINGS).dropna(subset="fit")
    if case == "empty cell":
        sheet = sheet[(sheet.length != "short") | (sheet.fit != "good")]
    result = analyse(sheet, factors=["length", "fit"], slopes=False)
    assert_same_anova(result.tables["anova"].to_pylist(), case)
    said = " ".join(result.notes)
    for note in ("Only 5 of the 6 cells", "zero: length (short - long) × fit (good - bad)."):
        assert (note in said) == (case == "empty cell")


def test_welch_tests(result):
    rows = [row for row in result.tables["welch"].to_pylist() if row["factor"] == "polysemy"]
    expected = from_r("welch")
    assert [row["held"] or "all" for row in rows] == list(expected)
    assert_same(rows, list(expected.values()), rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("slopes", {}),
        ("intercepts", {"slopes": False}),
        ("item slopes", {"factors": "fit", "item": "verb"}),
    ],
)
def test_mixed_model(case, options):
    model = analyse(RATINGS, **options).mixed
    *expected, criterion = from_r(case).values()
    assert model.converged
    assert model.reml_deviance == pytest.approx(criterion["deviance"], abs=1e-4)
    assert model.random["sd"][-1].as_py() == pytest.approx(criterion["residual"], abs=1e-4)
    assert_same(model.fixed.to_pylist(), expected, rel=5e-3, abs=1e-6)
    if case == "item slopes":
        assert_same(model.random.to_pylist(), list(from_r("random").values()), abs=2e-3)


@pytest.mark.parametrize("case", ["latin-square", "triplets"])
def test_f_tests_and_comparisons(case):
    tables = analyse(FOLDER / f"{case}.csv").tables
    assert_same(tables["tests"].to_pylist(), list(from_r(case).values()), rel=2e-3)
    if case == "triplets":
        expected = list(from_r("comparisons").values())
        assert_same(tables["comparisons"].to_pylist(), expected, rel=2e-3)


def test_the_r_script_names_the_columns_beside_it_and_holds_no_text_of_the_users(tmp_path):
    name = 'x"); system("ls'
    sheet = pd.read_csv(FOLDER / "triplets.csv").rename(columns={"condition": name})
    analyse(sheet, output=tmp_path)
    script = (tmp_path / "model.R").read_text()
    data = pd.read_csv(tmp_path / "model-data.tsv", sep="\t")
    formula = re.search(r"rating ~[^,]*", script)[0]
    assert set(re.findall(r"[a-z]\w*", formula)) == set(data.columns)
    assert data.rating.tolist() == sheet.rating.tolist() and "system(" not in script


def test_agreement(result):
    sheet = pd.read_csv(RATINGS).groupby(["rater", "item"], as_index=False).rating.mean()
    alpha, single, mean, rho = result.agreement["value"].to_pylist()
    task = AnnotationTask(sheet.to_numpy().tolist(), distance=interval_distance)
    assert alpha == pytest.approx(task.alpha())
    by_item = sheet.groupby("item").rating
    ratio = stats.f_oneway(*(ratings for _, ratings in by_item)).statistic
    assert mean == pytest.approx(1 - 1 / ratio)
    assert single == pytest.approx((ratio - 1) / (ratio + by_item.size().mean() - 1), abs=1e-3)
    others = (by_item.transform("sum") - sheet.rating) / (by_item.transform("size") - 1)
    each = sheet.groupby("rater").rating.corr(others, method="spearman")
    assert rho == pytest.approx(each.mean())
    assert result.raters["rater"][0].as_py() == each.idxmin()
