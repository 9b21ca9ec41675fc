import pytest
from corpora import conllu, event, write

from themafit import Index, OptionError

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
        ("picked-v", "cup-n", "verb=pick-v, patient=cup-n"),
        ("saw-v", "fish-n", "verb=saw-v, patient=fish-n"),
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


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """Frequent right analyses, and beside them the rare slips of a tagger."""
    often = [
        "children=child/NNS/2/nsubj drove=drive/VBD/0/root car/NN/2/obj",
        "John/NNP/2/nsubj saw=see/VBD/0/root him=he/PRP/2/obj",
        "baker/NN/2/nsubj looked=look/VBD/0/root cream/NN/2/obj",
        "Baker/NNP/2/nsubj cut/VBD/0/root her=she/PRP/2/obj",
        "Baker/NNP/2/nsubj cuts=cut/VBZ/0/root her/PRP$/4/nmod:poss hat/NN/2/obj",
    ]
    seldom = [
        "childrens=children/NNS/2/nsubj droves=drove/VBZ/0/root him/NN/2/obj",
        "children/NNP/2/nsubj drove/VBD/0/root icecream/NN/2/obj",
        "john/NN/2/nsubj looked=look/VBD/0/root at/RP/2/compound:prt",
        *["man/NN/2/nsubj sawed=saw/VBD/0/root log/NN/2/obj"] * 3,
    ]
    folder = tmp_path_factory.mktemp("noisy")
    index = Index(folder / "index")
    index.ingest(write(folder / "corpus", conllu(*often * 300, *seldom)))
    return index


@pytest.mark.parametrize(
    ("verb", "noun", "expected"),
    [
        ("drove", "children", "verb=drive-v, patient=child-n"),
        ("drove-v", "children-n", "verb=drove-v, patient=children-n"),
        ("cut", "John", "verb=cut-v, patient=john-p"),
        ("cut", "the john", "verb=cut-v, patient=john-n"),
        ("Cut", "Baker", "verb=cut-v, patient=baker-n"),
        ("cut", "him", "verb=cut-v, patient=he-pro"),
        ("cut", "her", "verb=cut-v, patient=she-pro"),
        ("looked at", "ice cream", "verb=look-v, patient=cream-n (head only)"),
        ("did not cut", "the man in the hat", "verb=cut-v, patient=man-n (head only)"),
    ],
)
def test_a_taggers_slip_does_not_beat_the_real_word(noisy, verb, noun, expected):
    assert resolved(noisy, [verb], [noun]) == [expected]


def test_a_verb_that_is_its_own_past_does_not_vote(noisy):
    assert resolved(noisy, ["saw", "cut", "drove"], ["car"] * 3)[0] == "verb=see-v, patient=car-n"
    assert resolved(noisy, ["saw", "cut"], ["car"] * 2)[0] == "verb=saw-v, patient=car-n"


def test_a_word_of_no_given_class_takes_its_commonest_reading(noisy):
    assert noisy.sketch("children")["word"][0].as_py() == "child-n"


def test_a_role_of_relations_that_the_index_lacks_is_refused_or_noted(everyday, caplog):
    with pytest.raises(OptionError, match="no relation subj for the role agent"):
        Index(everyday, roles={"agent": "subj"}).fillers("cut", "agent")
    with pytest.raises(OptionError, match="Did you mean obl:with"):
        Index(everyday, roles={"tool": "obl:in,with"}).fillers("cut", "tool")
    assert len(Index(everyday, roles={"tool": "obl:with,obl:via"}).fillers("cut", "tool"))
    assert "no relation obl:via" in caplog.text


def test_a_roles_name_and_unused_roles_leave_scores_alone(everyday):
    own = Index(everyday, roles={"target": "obj", "helper": "obl:with"})
    assert (
        own.expect("target", verb="cut")["score"] == everyday.expect("patient", verb="cut")["score"]
    )
    assert (
        own.expect("verb", agent="butcher")["surprisal"]
        == everyday.expect("verb", agent="butcher")["surprisal"]
    )


def test_provenance_tells_two_files_of_vectors_of_one_name_apart(everyday, tmp_path):
    lines = set()
    for text in ("cut 1 0\nmeat 1 1\n", "cut 1 0\nmeat 1 2.5\n"):
        vectors = write(tmp_path / "vectors.txt", text)
        item = {"verb": "cut", "patient": "meat"}
        lines.add(everyday.score(item, method="centroid", vectors=vectors)["provenance"][0].as_py())
    assert len(lines) == 2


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


@pytest.mark.parametrize("method", ["backoff", "centroid"])
@pytest.mark.parametrize("heading", ["obl:with", "Obl.With", "obl_with"])
def test_a_relation_serves_as_a_role(everyday, method, heading):
    def scores(instrument, role):
        sheet = {"verb": ["cut"] * 2, "patient": ["bread", "hair"], instrument: ["knife"] * 2}
        return everyday.score(sheet, role=role, method=method)["score"].to_pylist()

    assert scores(heading, heading) == scores("instrument", "instrument") != [None, None]
    assert scores(heading, "patient") == scores("instrument", "patient") != [None, None]
    with pytest.raises(OptionError, match="no relation obl:wiht"):
        everyday.expect("obl:wiht", verb="cut", method=method)
