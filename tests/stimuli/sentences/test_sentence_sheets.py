"""Sheets of sentences through `score` and `eval`."""

import csv
import io
import json
import subprocess
import sys
from importlib.util import find_spec

import openpyxl
import pandas as pd
import pytest
from conftest import require
from corpora import run, write

from themafit import Index, InputError, OptionError

SLOTS = ("agent", "verb", "patient", "recipient", "instrument", "location")
LINES = ["After lunch, the chef cut the *onion*.", "The meat was sold by the *butcher*."]


@pytest.fixture(autouse=True)
def model():
    require(find_spec("en_core_web_sm"), "needs spaCy's en_core_web_sm")


def scored(index, source, **options):
    return index.score(source, method="centroid", **options).to_pylist()


def sentences(*texts):
    return {"sentence": list(texts)}


def roles(row):
    return row["role"], {slot: row[slot] for slot in SLOTS if row[slot]}


def by_hand(index, role, **words):
    return scored(index, [words], role=role)[0]["score"]


def test_a_critical_word_is_scored_given_only_the_words_before_it(everyday):
    sheet = {
        "sentence": ["The chef cut the onion with a knife."] * 3,
        "Critical word": ["cut", "onion", "knife"],
    }
    words = {"agent": "chef", "verb": "cut", "patient": "onion", "instrument": "knife"}
    for count, row in enumerate(scored(everyday, sheet), 2):
        so_far = dict(list(words.items())[:count])
        assert roles(row) == (list(so_far)[-1], so_far)
        assert row["score"] == by_hand(everyday, row["role"], **so_far) > 0
        assert row["check"] is None
        assert "parser=en_core_web_sm-" in row["provenance"]


def test_a_whole_event_is_the_mean_of_its_participants_in_either_voice(everyday):
    texts = ["The chef cut the onion.", "The onion was cut by the chef.", "The onion cut the chef."]
    active, passive, reversal = scored(everyday, sentences(*texts))
    words = {"agent": "chef", "verb": "cut", "patient": "onion"}
    assert roles(active) == roles(passive) == ("event", words)
    parts = [by_hand(everyday, role, **words) for role in ("agent", "patient")]
    assert active["score"] == passive["score"] == pytest.approx(sum(parts) / 2)
    assert active["participant_scores"] == "agent {:.3g}, patient {:.3g}".format(*parts)
    assert (reversal["score"] or 0) < active["score"]
    assert scored(everyday, sentences(texts[1]), role="patient")[0]["score"] == parts[1]


def test_an_event_with_an_unknown_participant_has_no_score(everyday):
    (row,) = scored(everyday, sentences("The chef cut the aardvark."))
    assert row["score"] is None and "aardvark" in row["missing"]


def test_an_unknown_name_is_left_out_with_a_flag(everyday):
    texts = ["Zebedee cut the *onion*.", "Zebedee cut the onion."]
    for row in scored(everyday, sentences(*texts)):
        assert row["score"] == by_hand(everyday, "patient", verb="cut", patient="onion")
        assert "the unknown name 'Zebedee' is left out" in row["check"]


def test_each_word_gives_a_row_for_each_content_word(everyday):
    rows = scored(everyday, sentences("The chef cut the red onion.", ""), each_word=True)
    assert [(r["word_number"], r["word"], r["role"], r["score"] is None) for r in rows] == [
        ("2", "chef", "agent", True),
        ("3", "cut", "verb", False),
        ("5", "red", "", True),
        ("6", "onion", "patient", False),
        ("", "", "", True),
    ]
    assert [r["score"] for r in scored(everyday, rows)] == [r["score"] for r in rows]
    with pytest.raises(OptionError, match="needs a sheet that has sentences"):
        everyday.score([{"verb": "cut", "patient": "onion"}], each_word=True)


@pytest.mark.parametrize(
    "text",
    [
        "{0}\n{1}\n",
        "\ufeff1. {0}\r\n\r\n2. {1}",
        "sentence\n{0}\n{1}\n",
        'My stimuli\nSentence\n"{0}"\n{1}\n',
        'item,sentence\n1,"{0}"\n2,{1}\n',
        "Experiment 1;\n\nItem;Stimulus\n1;{0}\n2;{1}\n",
        "sentence\ttext\tsubject\tfiller\n1\t{0}\tS01\t0\n2\t{1}\tS01\t0\n",
        'Verb,sentence,relation\nslice,"{0}",related\nvend,{1},unrelated\n',
    ],
)
def test_files_as_users_save_them(everyday, tmp_path, text):
    rows = scored(everyday, write(tmp_path / "stimuli.txt", text.format(*LINES)))
    assert [(row["role"], row[row["role"]]) for row in rows] == [
        ("patient", "onion"),
        ("agent", "butcher"),
    ]
    assert [row["score"] for row in scored(everyday, rows)] == [row["score"] for row in rows]


@pytest.mark.parametrize("header", [[], ["sentence"]])
def test_a_workbook_with_one_column(everyday, tmp_path, header):
    book = openpyxl.Workbook()
    for line in [*header, *LINES]:
        book.active.append([line])
    book.save(tmp_path / "stimuli.xlsx")
    assert [row["patient"] for row in scored(everyday, tmp_path / "stimuli.xlsx")] == [
        "onion",
        "meat",
    ]


@pytest.mark.parametrize("separator", [", ", "; ", "|", " | "])
def test_role_columns_that_read_like_prose_are_no_sentences(everyday, tmp_path, separator):
    text = "agent,verb,patient\n" + "the old chef,cut,the red onion\n" * 3
    rows = scored(everyday, write(tmp_path / "a.txt", text.replace(",", separator)), role="patient")
    assert [row["verb"] for row in rows] == ["cut"] * 3 and "sentence" not in rows[0]


def test_a_changed_critical_word_is_flagged_until_its_roles_follow(everyday):
    (row,) = scored(everyday, sentences("The chef cut the *onion*."))
    (again,) = scored(everyday, [row | {"sentence": "The chef cut the *bread*."}])
    assert again["check"] == "the critical word 'bread' is in no role column"


def test_a_sheet_with_role_columns_is_not_parsed(everyday):
    sheet = [{"sentence": "The waiter poured the wine.", "verb": "cut", "patient": "onion"}]
    (row,) = scored(everyday, sheet, parse="no_such_model")
    assert row["resolved"] == "verb=cut-v, patient=onion-n" and "role" not in row


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_scored_sheet_scores_the_same_again(everyday, tmp_path, suffix):
    texts = [
        *LINES,
        "The chef cut the onion.",
        "The soup was *hot*.",
        "The cook ran to the *shop*.",
    ]
    sheet = write(tmp_path / "stimuli.txt", "\n".join(texts))
    output = tmp_path / f"scored.{suffix}"
    assert run("score", everyday.path, sheet, "--method", "centroid", "-o", output).exit_code == 0
    for first, again in zip(scored(everyday, sheet), scored(everyday, output), strict=True):
        assert all(first[name] == again[name] for name in ("score", "missing", "resolved", "role"))


@pytest.mark.parametrize(
    "changes, role, words",
    [
        ({"agent": "butcher"}, "patient", {"agent": "butcher", "patient": "onion"}),
        ({"agent": "onion", "patient": "chef"}, "agent", {"agent": "onion", "patient": "chef"}),
        ({"patient": "", "location": "onion"}, "location", {"agent": "chef", "location": "onion"}),
        ({"role": "Instrument"}, "instrument", {"agent": "chef", "instrument": "onion"}),
        ({"role": "", "agent": ""}, "patient", {"patient": "onion"}),
    ],
)
def test_corrections_to_a_scored_sheet_are_used(everyday, changes, role, words):
    (row,) = scored(everyday, sentences("The chef cut the *onion*."))
    (again,) = scored(everyday, [row | changes], parse="no_such_model")
    assert roles(again) == (role, words | {"verb": "cut"})
    assert again["score"] == by_hand(everyday, role, verb="cut", **words)


def test_a_row_added_to_a_scored_sheet_is_parsed(everyday):
    (row,) = scored(everyday, sentences(LINES[0]))
    added = dict.fromkeys(row) | {"sentence": "The cook peeled it with a *knife*."}
    assert scored(everyday, [row, added])[1]["instrument"] == "knife"
    with pytest.raises(InputError, match="unknown role 'pateint'"):
        scored(everyday, [row | {"role": "pateint"}])


def test_eval_pairs_the_conditions_of_an_item(everyday, tmp_path):
    text = "item,plausible,rating,sentence\n"
    text += "1,1,7,The chef cut the *onion*.\n1,0,1,The chef cut the *wine*.\n"
    text += "2,0,2,The barber trimmed the *soup*.\n2,1,6,The barber trimmed the *beard*.\n"
    sheet = write(tmp_path / "pairs.csv", text)
    result = run("eval", everyday.path, sheet, "--method", "centroid", "--format", "json")
    metrics = {row["metric"]: row["value"] for row in json.loads(result.stdout)}
    assert metrics["accuracy"] == 1 and metrics["spearman"] > 0.5


def test_a_frame_keeps_its_row_labels(everyday):
    frame = pd.DataFrame({"sentence": LINES, "critical_word": [None, "butcher"]}, index=[7, 3])
    result = Index(everyday.path, pandas=True).score(frame, method="centroid")
    assert result["patient"].to_dict() == {7: "onion", 3: "meat"}


def test_the_shared_sentences_all_get_roles(everyday, shared):
    sheet = shared / "cases" / "scoring" / "sentences.csv"
    result = run("score", everyday.path, sheet, "--method", "centroid", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert len(rows) == 40
    assert all(row["critical_word"] in row[row["role"]] for row in rows)
    for canonical, reversal in zip(rows[:10:2], rows[1:10:2], strict=True):
        assert (
            canonical["agent"] == reversal["patient"] != canonical["patient"] == reversal["agent"]
        )


def test_without_spacy_the_message_gives_one_command(everyday, tmp_path):
    script = "import sys; sys.modules['spacy'] = None; "
    script += "from themafit.interfaces.cli.main import main; main()"
    sheet = write(tmp_path / "stimuli.txt", LINES[0])
    command = [sys.executable, "-c", script, "score", everyday.path, sheet]
    result = subprocess.run(command, capture_output=True, text=True)
    last_line = result.stderr.splitlines()[-1]
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "pip install" in last_line and last_line.endswith("spacy download en_core_web_sm")
