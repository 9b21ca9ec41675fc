"""Names, headings and edits as researchers write them, scored with the built-in index."""

from importlib.util import find_spec

import pandas as pd
import pytest
from conftest import require

from themafit import Index, InputError, StoreError, notes


@pytest.fixture(scope="module")
def english():
    require(find_spec("en_core_web_sm"), "needs spaCy's en_core_web_sm")
    return Index("builtin:english")


def rows(index, source):
    return index.score(source).to_pylist()


def test_a_name_is_no_common_noun_whatever_the_other_rows_hold(english):
    names = ["Donna", "Bill", "Penny", "Grace", "Drew", "Professor Plum", "Mrs. O'Brien", "Jamal"]
    texts = [f"{name} ruined the *carpet*." for name in [*names, "Coffee", "Mud", "The Queen"]]
    *people, coffee, mud, queen = rows(english, texts)
    (plain,) = rows(english, ["Mary ruined the *carpet*."])
    assert [row["score"] for row in people] == pytest.approx([plain["score"]] * len(names))
    assert "is read as a name" in people[names.index("Grace")]["check"]
    for row, noun in [(coffee, "coffee"), (mud, "mud"), (queen, "queen")]:
        assert f"agent={noun}-n" in row["resolved"]
    assert rows(english, texts[:1])[0]["score"] == pytest.approx(plain["score"])


def test_an_unknown_name_is_scored_as_a_person(english):
    texts = ["The officer greeted *Siobhan*.", "The officer peeled *Siobhan*.", "Tyrone *slept*."]
    greeted, peeled, slept, drank = rows(english, [*texts, "She drank a *Zorbo*."])
    assert greeted["rating_estimate"] > 4 > peeled["rating_estimate"]
    assert slept["score"] is not None and "taken for a person's" in greeted["check"]
    assert drank["score"] is None and "not in the index" in drank["missing"]


def test_scoring_again_keeps_the_names_and_lower_case_gives_the_noun(english):
    (first,) = rows(english, ["Ginger flavoured the *soup*."])
    same, changed = rows(english, [first, first | {"agent": "ginger"}])
    assert same["score"] == first["score"] and "ginger-n" not in same["resolved"]
    assert "agent=ginger-n" in changed["resolved"]


def test_a_changed_sentence_with_its_old_roles_is_flagged(english):
    (first,) = rows(english, ["The nurse wound the *bandage*."])
    edits = [{}, {"agent": "doctor"}, {"sentence": "The nurse dropped the *bandage*."}]
    same, corrected, stale = rows(english, [first | edit for edit in edits])
    assert same["check"] is None and corrected["check"] is None
    assert "'wind' is not in the sentence" in stale["check"]


def test_a_particle_after_the_critical_word_is_flagged(english):
    late, early = rows(english, ["She switched the *lamp* off.", "She switched off the *lamp*."])
    assert "write 'switched off' under verb" in late["check"] and early["check"] is None


@pytest.mark.parametrize("heading", ["Critical noun", "TargetNoun", "Final word", "Ending"])
def test_other_headings_of_the_critical_word(english, heading):
    sheet = {"Context sentence": "It was late.", "Target sentence": "The chef cut the onion."}
    (row,) = rows(english, sheet | {heading: "onion"})
    assert (row["role"], row["patient"]) == ("patient", "onion")


def test_a_note_says_that_no_critical_words_were_found(english):
    sheet = {"sentence": "The chef cut the onion.", "Critical noun": "onion", "Target verb": "cut"}
    result = english.score(sheet)
    assert result["role"].to_pylist() == ["event"]
    assert any("no critical words were found" in note for note in notes(result))


def test_a_blank_without_its_word_gets_no_score(english):
    blank, gap = rows(english, ["The chef cut the ___.", "Which song did the choir sing __?"])
    assert blank["score"] is None and "blank" in blank["missing"]
    assert gap["score"] is not None


def test_a_series_of_sentences_keeps_its_row_labels(english):
    series = pd.Series(["The chef cut the *onion*."], index=[7])
    assert Index("builtin:english", pandas=True).score(series).patient.to_dict() == {7: "onion"}


def test_a_frame_that_was_read_with_its_title_says_so(english):
    frame = pd.DataFrame({"Materials": ["item", 1], "Unnamed: 1": ["sentence", "He cut it."]})
    with pytest.raises(InputError, match="give pandas `header=`"):
        english.score(frame)


def test_the_built_in_index_says_that_it_has_no_sentences(english):
    with pytest.raises(StoreError, match="the built-in index holds only counts"):
        english.examples("cut")
