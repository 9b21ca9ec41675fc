"""The intervals of `eval`, and what it counts as an item."""

import interval_coverage
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import themafit
from themafit import InputError
from themafit.scoring.evaluation import metrics
from themafit.scoring.evaluation.results import Judgements, evaluate

VERBS = ["cut", "wash", "eat", "steal", "chase", "read"]
NOUNS = ["meat", "hair", "car", "book", "cat", "soup"]


def results(scores, human):
    return next(evaluate(np.atleast_2d(scores), human, np.ones(len(human.verbs), bool)))


def test_the_interval_of_rho_is_a_jackknife_over_verbs():
    random, verb = np.random.default_rng(1), np.repeat(np.arange(12), 10)
    x = random.normal(size=12)[verb] + random.normal(size=120) / 4
    y = (x + random.normal(size=12)[verb]).round()
    z = np.arctanh([stats.spearmanr(x[verb != v], y[verb != v])[0] for v in range(-1, 12)])
    margin = stats.t.ppf(0.975, 11) * np.sqrt(11 / 12 * np.sum((z[1:] - z[0]) ** 2))
    (row,) = results(x, Judgements(list(map(str, verb)), y, {}))
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(np.tanh([z[0] - margin, z[0] + margin]))


@pytest.mark.parametrize("verbs", [2, 4, 10])
def test_intervals_cover(verbs, monkeypatch):
    """The quick form of bench/interval_coverage.py."""
    monkeypatch.setattr(metrics, "choice_tests", lambda *scores: {})
    truth = interval_coverage.true_values(12, 0.5)
    assert interval_coverage.coverage(verbs, 12, 0.5, truth, runs=150).min() >= 0.92


def test_six_right_of_six_is_no_certainty():
    pairs = {"accuracy": [(row, row + 1) for row in range(0, 12, 2)]}
    (row,) = results([1.0, 0.0] * 6, Judgements(np.repeat(VERBS, 2), None, pairs))
    assert row["value"] == row["ci_high"] == 1
    assert 0.4 < row["ci_low"] <= stats.binomtest(6, 6).proportion_ci().low


def test_a_paired_test_tells_a_real_difference_from_none():
    random = np.random.default_rng(2)
    human = random.normal(size=300)
    scores = [human + random.normal(size=300) * noise for noise in (1, 1, 4)]
    _, as_good, poor, same = results([*scores, scores[0]], Judgements(range(300), human, {}))
    assert as_good["p_difference"] > 0.05 and poor["p_difference"] < 0.01
    assert same["p_difference"] == 1


def test_without_an_interval_there_is_a_reason():
    (row,) = results([1.0, 3, 2], Judgements(["a", "a", "b"], np.arange(3.0), {}))
    assert row["value"] == 0.5 and "ci_low" not in row and "too few items" in row["note"]


@pytest.fixture
def items(everyday):
    frame = pd.DataFrame(
        [(verb, noun) for verb in VERBS for noun in NOUNS], columns=["verb", "patient"]
    )
    return frame.assign(fit=everyday.score(frame, k=5)["score"].to_pylist())


def test_trials_are_averaged_by_item(everyday, items):
    trials = items.merge(pd.DataFrame({"rater": range(4)}), how="cross")[2:]
    trials["rating"] = np.random.default_rng(0).integers(1, 8, len(trials))
    table = everyday.eval(trials, k=5, by="rater")
    whole, *raters = table.to_pylist()
    for row, part in ((whole, trials), (raters[0], trials[trials.rater == 2])):
        means = part.groupby(["verb", "patient"])[["fit", "rating"]].mean()
        assert row["items"] == 36
        assert row["value"] == pytest.approx(stats.spearmanr(means.fit, means.rating)[0], abs=2e-3)
    assert "142 rows are trials of 36 items" in " ".join(themafit.notes(table))


def test_a_published_set_keeps_its_repeated_items(everyday, shared, monkeypatch):
    monkeypatch.setenv("THEMAFIT_DATA", str(shared / "gold"))
    for source in ("mcrae", *(shared / "gold/mcrae").iterdir()):
        assert everyday.eval(source, k=5)["items"].to_pylist() == [1444]


def test_unpaired_labels_get_the_area_under_the_curve(everyday, items):
    items["plausible"] = np.random.default_rng(0).choice(["Yes", "no"], len(items))
    (row,) = everyday.eval(items, k=5).to_pylist()
    good, bad = (fits for _, fits in items.groupby("plausible").fit)
    assert row["metric"] == "auc" and row["ci_low"] < row["value"] < row["ci_high"]
    assert row["value"] == pytest.approx(stats.mannwhitneyu(good, bad)[0] / len(good) / len(bad))
    with pytest.raises(InputError, match="'maybe' in item 3"):
        everyday.eval(items.assign(plausible=items.plausible.mask(items.index == 2, "maybe")), k=5)
