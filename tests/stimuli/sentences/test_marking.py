"""Finding the text and the critical word in a cell."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from themafit.stimuli.sentences.marking import read_stimulus, sentence_spans

TEXT = "The dog bit the man."


@pytest.mark.parametrize(
    "cell, critical_word",
    [
        (TEXT, "man"),
        (TEXT, " MAN. "),
        (TEXT, "*man*"),
        ("The dog bit the *man*.", ""),
        ("The dog bit the *man.*", ""),
        ("The dog bit the **man**.", "man"),
        ("The dog bit the <b>man</b>.", ""),
        ("* The dog bit the *man* .", ""),
        ("*The dog bit the man.", "man"),
        ("#The dog bit the ____.", "man"),
        ("The dog | bit | the man.", "man"),
        ("/The dog/ bit/ the man./", "man"),
        ("The_dog ^ bit@1 [the  *man*].", ""),
        ("12b. The dog\u00a0bit\nthe man.", "man"),
    ],
)
def test_markers_leave_the_text_that_a_reader_sees(cell, critical_word):
    stimulus = read_stimulus(cell, critical_word)
    assert (stimulus.text, stimulus.span) == (TEXT, (16, 19))
    assert not stimulus.checks and not stimulus.problem


def test_a_repeated_word_is_flagged_unless_stars_or_its_number_choose():
    text = "The dog saw the dogs and the dog."
    assert read_stimulus(text, "dog").span == (29, 32)
    assert "occurs 2 times" in read_stimulus(text, "dog").checks[0]
    for chosen in (read_stimulus(text, "dog", 2), read_stimulus(f"The *dog*{text[7:]}", "dog")):
        assert (chosen.span, chosen.checks) == ((4, 7), ())


def test_a_word_completes_a_sentence_that_breaks_off():
    stimulus = read_stimulus("The dog bit the ...", "man")
    assert (stimulus.text, stimulus.critical_word) == (TEXT[:-1], "man")
    assert "added at its end" in stimulus.checks[0]


@pytest.mark.parametrize(
    "cell, critical_word, problem",
    [
        (TEXT, "woman", "'woman' is not in the sentence"),
        (TEXT, "ma", "'ma' is not in the sentence"),
        ("The *dog* bit the *man*.", "", "mark only one"),
        ("The *dog* bit the man.", "man", "not the starred word"),
        (" - ", "man", "no sentence"),
        ("word " * 2000, "", "longer than 5,000"),
    ],
)
def test_a_cell_that_cannot_be_scored_says_why(cell, critical_word, problem):
    assert problem in read_stimulus(cell, critical_word).problem


def test_titles_and_initials_end_no_sentence():
    text = 'Dr. J. Smith left. "Why?" asked Mr. Lee. So did I. He sat.'
    found = [text[start:end] for start, end in sentence_spans(text)]
    assert found == ["Dr. J. Smith left.", '"Why?" asked Mr. Lee.', "So did I.", "He sat."]


@given(st.text("ab A*_|/.,<>'\"?1 ", max_size=30), st.text("ab*. ", max_size=4))
def test_any_cell_gives_a_span_inside_its_text(cell, critical_word):
    stimulus = read_stimulus(cell, critical_word)
    assert "*" not in stimulus.text
    if stimulus.span:
        assert 0 <= stimulus.span[0] < stimulus.span[1] <= len(stimulus.text)
