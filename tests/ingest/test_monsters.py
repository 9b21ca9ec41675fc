"""One monstrous sentence is left out, and does not take the memory or the other sentences."""

import pytest
from corpora import conllu, counts, random_events
from plain_count import plain_count

BEFORE, AFTER = conllu(*random_events(0, 30)), conllu(*random_events(1, 30))
LINE = BEFORE.count("\n") + 1


def coordination(nouns):
    conjuncts = "".join(f" noun{n}/NN/2/conj" for n in range(nouns - 1))
    return conllu(f"eat/VBD/0/root fish/NN/1/obj{conjuncts}")


def long_word(letters):
    return conllu(f"eat/VBD/0/root {'x' * letters}/NN/1/obj")


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        (coordination(4000), "joins its words into over 1,000,000 pairs"),
        (coordination(11_000), "has over 10,000 tokens"),
        (coordination(500_000), "is longer than the limit of 8 MB"),
        (long_word(10_000_000), "is longer than the limit of 8 MB"),
    ],
    ids=["pairs", "tokens", "rows", "word"],
)
def test_a_monstrous_sentence_is_left_out_with_its_line(build, caplog, sentence, cause):
    index = build(BEFORE + sentence + AFTER + "1\tbroken\n", memory="450MB")
    assert (index.added.sentences, index.added.left_out) == (60, 2)
    assert counts(index) == plain_count(BEFORE + AFTER)
    assert f"corpus.conllu:{LINE}: the sentence {cause}" in caplog.text
    assert f"corpus.conllu:{(BEFORE + sentence + AFTER).count(chr(10)) + 1}: exp" in caplog.text


@pytest.mark.parametrize("size", [7, 50, 333, 1000])
def test_long_sentences_are_left_out_wherever_the_text_is_cut(
    build, small_batches, monkeypatch, size
):
    small_batches(size, part_rows=10_000)
    monkeypatch.setattr("themafit.ingest.execute.pieces.MAX_SENTENCE_BYTES", 1000)
    good = conllu(*random_events(0, 3))
    index = build(good + coordination(150) + long_word(3000) + good + coordination(120))
    assert (index.added.sentences, index.added.left_out) == (6, 3)
    assert counts(index) == plain_count(good + good)


def test_many_long_coordinations_are_all_counted_in_parts(build, monkeypatch):
    text = (coordination(12) + BEFORE) * 4
    whole = counts(build(text))
    monkeypatch.setattr("themafit.ingest.arrays.MAX_PAIRS", 100)
    index = build(text)
    assert (index.added.left_out, counts(index)) == (0, whole)
