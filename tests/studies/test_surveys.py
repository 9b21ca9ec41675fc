"""One study, saved as each survey platform saves it, gives one result."""

import csv
import io
import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from corpora import run, write
from hypothesis import given
from hypothesis import strategies as st

from themafit import InputError, OptionError, analyse
from themafit.studies.surveys.answers import Scale

RATERS = [f"5f3a9c0e77d1b2a4c6e8f0{number:02x}" for number in range(8)]
ITEMS = range(1, 7)
WORDS = ["never", "very rarely", "rarely", "sometimes", "often", "very often", "always"]


@pytest.fixture(scope="module")
def long():
    random, rows = np.random.default_rng(0), []
    for (number, rater), item in product(enumerate(RATERS), ITEMS):
        good = (number + item) % 2
        rating = int(random.integers(1, 5)) + 3 * good
        rows.append((rater, item, ["bad", "good"][good], rating))
    return pd.DataFrame(rows, columns=["rater", "item", "condition", "rating"])


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def qualtrics(long, name="Q{item}_{condition}", headers=3, shown=str):
    """With a preview, a question about age, timing columns, and a check that one rater fails."""
    questions = [name.format(item=i, condition=c) for i in ITEMS for c in ("bad", "good")]
    recorded = ["StartDate", "Status", "IPAddress", "Progress", "ResponseId", "PROLIFIC_PID"]
    names = [*recorded, "Q99", *questions, "attn1", "T1_Page Submit"]
    texts = ["Start Date", "Response Type", "IP", "Progress", "Response ID", "PROLIFIC_PID"]
    texts += ["Years?", *(f"{n}. How common?" for n in range(len(questions))), "Choose 7", "Time"]
    ids = [
        json.dumps({"ImportId": n if n in recorded else f"QID{at}"}) for at, n in enumerate(names)
    ]
    rows = [names, texts, ids][:headers]
    rows.append(["2027-01-02", "Survey Preview", "", 100, "R_0", "", 1, *[1] * 14])
    for number, rater in enumerate(RATERS):
        own = {
            name.format(**r): shown(r["rating"]) for _, r in long[long.rater == rater].iterrows()
        }
        about = ["2027-01-02", "IP Address", "192.0.2.7", 100, f"R_x{number}", rater, 20 + number]
        rows.append([*about, *(own.get(q, "") for q in questions), 7 - 3 * (number == 2), 2.5])
    return as_csv(rows)


def mturk_one_item_a_hit(long):
    rows = [
        ["HITId", "WorkerId", "AssignmentStatus", "Input.item", "Input.condition", "Answer.how"]
    ]
    rows += [["H", r.rater, "Approved", r.item, r.condition, r.rating] for r in long.itertuples()]
    return as_csv([*rows, ["H", "cheat", "Rejected", 1, "bad", 7]])


def mturk_lists(long):
    names = ["Input.item_{}", "Input.condition_{}", "Answer.q{}"]
    rows = [["WorkerId", "Answer.age", *(name.format(at) for name in names for at in ITEMS)]]
    for rater, own in long.groupby("rater"):
        own = own[::-1] if rater < RATERS[4] else own
        rows.append([rater, 30, *own["item"], *own.condition, *own.rating])
    return as_csv(rows)


def pcibex(long):
    names = ["Results reception time", "MD5 hash of participant's IP address", "Controller name"]
    names += ["Order number of item", "Label", "PennElementName", "Parameter", "Value"]

    def comments(*logged):
        listed = [f"# {n}. {name}." for n, name in enumerate([*names, *logged, "Comments"], 1)]
        return ["#", "# Columns below this comment are as follows:", *listed]

    lines = []
    for number, (_, own) in enumerate(long.groupby("rater")):
        start = f"170000000{number},same-address,PennController"
        lines += ["# USER AGENT: Mozilla/5.0 (X11; Linux; x64) (KHTML, like Gecko)", *comments()]
        lines += [
            f"{start},0,intro,consent,Choice,1,NULL",
            f"{start},9,practice,scale,Choice,4,NULL",
        ]
        lines += comments("item", "condition")
        for r in own.itertuples():
            events = ["PennController,_Trial_,Start", "scale,Choice,4", f"scale,Choice,{r.rating}"]
            lines += [f"{start},{r.item},main,{e},{r.item},{r.condition},NULL" for e in events]
    return "\n".join(lines)


def jspsych_trials(long):
    trials = []
    for rater, own in long.groupby("rater"):
        shared = {"subject_id": rater, "time_elapsed": 1}
        trials.append(shared | {"trial_type": "html-button-response", "response": 0})
        trials.append(shared | {"trial_type": "survey-text", "response": {"age": "31"}})
        for r in own.itertuples():
            item = {"item": r.item, "condition": r.condition, "response": {"Q0": r.rating}}
            trials.append(shared | {"trial_type": "survey-likert"} | item)
    return trials


def jspsych(long):
    frame = pd.DataFrame(jspsych_trials(long))
    return frame.assign(response=frame.response.map(json.dumps)).to_csv(index=False)


def assert_same_result(found, expected):
    (ours,), (theirs,) = (result.tables["tests"].to_pylist() for result in (found, expected))
    for name in ("F", "df_denominator"):
        assert ours[name] == pytest.approx(theirs[name], rel=1e-3)
    assert found.tables["cells"] == expected.tables["cells"]


@pytest.mark.parametrize(
    "export",
    [
        qualtrics,
        lambda long: qualtrics(long, headers=2),
        lambda long: qualtrics(long, headers=1, name="{condition}_{item}"),
        lambda long: qualtrics(long, shown=lambda n: f"{n} - {WORDS[n - 1]}"),
        mturk_one_item_a_hit,
        mturk_lists,
        pcibex,
        jspsych,
    ],
)
def test_an_export_gives_the_long_sheets_result(long, export, tmp_path):
    assert_same_result(analyse(write(tmp_path / "export.csv", export(long))), analyse(long))


def test_json_and_frames_and_labels_without_numbers(long, tmp_path):
    path = write(tmp_path / "trials.json", json.dumps(jspsych_trials(long)))
    assert_same_result(analyse(path), analyse(long))
    frame = pd.read_csv(io.StringIO(qualtrics(long, shown=lambda n: WORDS[n - 1].title())))
    assert_same_result(analyse(frame, scale=WORDS), analyse(long))
    with pytest.raises(InputError, match="--scale"):
        analyse(frame)


def test_a_sheet_of_items_is_joined_by_question_name(long, tmp_path):
    export = write(tmp_path / "export.csv", qualtrics(long, name="x{item}{condition[0]}"))
    items = long[["item", "condition"]].drop_duplicates()
    items["Question"] = "X" + items["item"].astype(str) + items.condition.str[0]
    assert_same_result(analyse(export, items=items), analyse(long))
    assert "Q99, x1b" in " ".join(analyse(export, items=items.query("Question != 'X1b'")).notes)
    with pytest.raises(InputError, match="also names line"):
        analyse(export, items=pd.concat([items, items[:1]]))
    with pytest.raises(InputError, match="no row is named like a question"):
        analyse(export, items=items.assign(Question="other" + items.Question))
    by_item = items.drop(columns="Question").assign(verb="cut", patient=list("abcdefghijkl"))
    for ratings in (long, write(tmp_path / "named.csv", qualtrics(long))):
        means = analyse(ratings, items=by_item).item_means.to_pandas()
        assert sorted(means.patient) == list("abcdefghijkl")


def test_an_answer_that_is_no_rating_names_its_line_and_question(long, tmp_path):
    frame = pd.read_csv(io.StringIO(qualtrics(long)))
    frame.loc[3, "Q1_good"] = "5-6"
    with pytest.raises(InputError, match=r":5: '5-6' in column 'Q1_good'"):
        analyse(write(tmp_path / "export.csv", frame.to_csv(index=False)))


def test_exclusions_are_listed_and_no_file_holds_an_id(long, tmp_path):
    export = write(tmp_path / "export.csv", qualtrics(long))
    options = ["--check", "attn1=6-7", "--exclude", RATERS[5], "--exclude", "R_x6"]
    result = run("analyse", export, *options, "-o", tmp_path / "out", "--format", "json")
    others = analyse(long[~long.rater.isin([RATERS[2], *RATERS[5:7]])])
    assert json.loads(result.stdout)[0]["F"] == pytest.approx(
        others.tables["tests"]["F"][0].as_py(), 1e-3
    )
    assert pd.read_csv(tmp_path / "out/excluded.csv").to_numpy().tolist() == [
        ["rater3", "failed 1 of 1 attention checks: attn1"],
        ["rater6", "named"],
        ["rater7", "named"],
    ]
    for content in (
        result.output.encode(),
        *(p.read_bytes() for p in (tmp_path / "out").iterdir()),
    ):
        assert not any(text in content for text in (b"5f3a9c0e", b"R_x6", b"192.0.2.7"))
    assert f"rater3  {RATERS[2]}" in run("analyse", export, "--table", "rater-ids").stdout


def test_checks_in_a_long_sheet_are_no_condition(long):
    checks = pd.DataFrame({"rater": RATERS, "item": 99, "condition": "Attention check"})
    checks = checks.assign(rating=[1] * 7 + [6], expected=1)
    sheet = pd.concat([long, checks])
    assert_same_result(analyse(sheet), analyse(long))
    assert "failed an attention check are kept: 1" in " ".join(analyse(sheet).notes)
    assert analyse(sheet, max_failed_checks=0).excluded["rater"].to_pylist() == ["rater8"]
    with pytest.raises(OptionError, match="no question or item is named 'attn7'"):
        analyse(sheet, checks={"attn7": 1})
    assert analyse(long.replace({"good": "attention"})).mixed.ratings == len(long)


def test_raters_who_disagree_or_never_vary_can_be_excluded(long):
    sheet = long.assign(rating=long.rating.mask(long.rater == RATERS[0], 8 - long.rating))
    sheet.loc[sheet.rater == RATERS[1], "rating"] = 4
    reasons = dict(analyse(sheet, min_agreement=0).excluded.to_pandas().to_numpy().tolist())
    assert reasons.keys() == {"rater1", "rater2"}
    assert "is -0." in reasons["rater1"] and "same rating" in reasons["rater2"]


@given(
    st.integers(-3, 100),
    st.sampled_from(["never", "Très bien", "neither good nor bad", "don't know"]),
    st.sampled_from(["{0} - {1}", "{0}={1}", "{0} ({1})", "({0}) {1}", "{1} ({0})", "{0}<br>{1}"]),
)
def test_a_label_gives_its_number(number, words, shape):
    assert Scale().number(shape.format(number, words)) == str(number)


@pytest.mark.parametrize("answer", ["5-6", "3 or 4", "always", "1,2,3", "2nd"])
def test_an_answer_without_one_number_gives_none(answer):
    assert Scale().number(answer) is None
