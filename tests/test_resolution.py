import pytest
from corpora import conllu, event

SENTENCES = [
    *["penguins=penguin/NNS/2/nsubj eaten=eat/VBN/0/root cream/NN/2/obj"] * 3,
    "penguins/NNS/2/nsubj eaten/VBN/0/root fish/NN/2/obj",  # a lemmatiser's slips
    *["She=she/PRP/2/nsubj saw=see/VBD/0/root him=he/PRP/2/obj"] * 3,
    "John/NNP/2/nsubj sawed=saw/VBD/0/root sun-god/NN/2/obj",
    "man/NN/2/nsubj picked=pick/VBD/0/root up/RP/2/compound:prt cup/NN/2/obj",
    event("man", "pick", "piglet"),
]


def resolved(index, verbs, nouns):
    items = {"verb": verbs, "role": ["patient"] * len(verbs), "filler": nouns}
    return index.score(items, method="centroid")["resolved"].to_pylist()


@pytest.mark.parametrize(
    ("verb", "noun", "expected"),
    [
        ("EAT", " The  Fish ", "verb=eat-v, patient=fish-n"),
        ("eaten", "penguins", "verb=eat-v, patient=penguin-n"),
        ("eaten-v", "penguins-n", "verb=eaten-v, patient=penguins-n"),
        ("to eat", "an ice cream", "verb=eat-v, patient=cream-n (head only)"),
        ("picked up", "a cup of tea", "verb=pick up-v, patient=cup-n (head only)"),
        ("picked", "piglets", "verb=pick-v, patient=piglet-n"),
        ("pick_up", "sun god", "verb=pick up-v, patient=sun-god-n"),
        ("pick off", "John", "verb=pick-v (head only), patient=john-p"),
        ("saw", "him", "verb=saw-v, patient=he-pro"),
        ("eat", "the zebra", "verb=eat-v, patient=zebra-n (unknown)"),
    ],
)
def test_words_as_people_type_them(build, verb, noun, expected):
    assert resolved(build(conllu(*SENTENCES)), [verb], [noun]) == [expected]


def test_among_past_tenses_saw_is_a_form_of_see(build):
    found = resolved(build(conllu(*SENTENCES)), ["saw", "eaten", "picked"], ["fish"] * 3)
    assert found[0] == "verb=see-v, patient=fish-n"


def test_rows_keep_their_order_and_columns_and_say_what_is_missing(everyday):
    items = {
        "verb": ["cut", "cut", "", "cutt"],
        "role": ["patient"] * 4,
        "filler": ["bred", "", "bread", "bread"],
        "score": ["a", "b", "c", "d"],
    }
    table = everyday.score(items)
    assert table["score_input"].to_pylist() == ["a", "b", "c", "d"]
    assert table["score"].null_count == 4
    reasons = ["did you mean bread-n", "no candidate", "no verb", "did you mean cut-v"]
    assert all(
        part in text for part, text in zip(reasons, table["missing"].to_pylist(), strict=True)
    )
