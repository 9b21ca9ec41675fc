"""Words and phrases as psycholinguists type them, and the column `check`."""

import subprocess
import sys

import pytest
from corpora import conllu, event, write
from hypothesis import given, settings
from hypothesis import strategies as st

import themafit
from themafit import Index
from themafit.scoring.words import resolution
from themafit.scoring.words.cues import ENGLISH
from themafit.stimuli.inflection import english_lemmas

OFTEN = [
    # A lemmatiser's slips, each more frequent than the right word.
    *["man/NN/2/nsubj raked=rake/VBD/0/root leaves=leave/NNS/2/obj"] * 3,
    *["man/NN/2/nsubj paid=pay/VBD/0/root taxes=taxis/NNS/2/obj"] * 3,
    *["fish/NN/2/nsubj swum/VBN/0/root", "fish/NN/2/nsubj swim/VB/0/root"],
    *(event("man", "see", noun) for noun in ("leaf", "leave", "tax", "axis", "axis", "bill")),
    *(event("man", "see", noun) for noun in ("cup", "meat", "car", "baker", "cook", "butcher")),
    *(event("man", "have", noun) for noun in ("lunch", "payment", "doctor")),
    *(f"{name}/NNP/2/nsubj washed=wash/VBD/0/root car/NN/2/obj" for name in ("Mary", "Bill")),
    "Baker/NNP/2/nsubj lunch/VB/0/root",
    event("man", "sharpen", "axe"),
    event("man", "rotate", "axis"),
    "man/NN/2/nsubj waited=wait/VBD/0/root for/IN/4/case bus/NN/2/obl",
    "man/NN/2/nsubj looked=look/VBD/0/root for/IN/4/case child/NN/2/obl",
    "man/NN/2/nsubj cut/VBD/0/root meat/NN/2/obj with/IN/5/case knife/NN/2/obl",
    "man/NN/2/nsubj turned=turn/VBD/0/root on/RP/2/compound:prt light/NN/2/obj",
    "man/NN/2/nsubj turned=turn/VBD/0/root on/IN/4/case heel/NN/2/obl",
    "bird/NN/2/nsubj flew=fly/VBD/0/root",
]
SELDOM = [
    "man/NN/2/nsubj looked=look/VBD/0/root for/RP/2/compound:prt child/NN/2/obj",
    event("man", "see", "meat."),
    "Oldman/NNP/2/nsubj swim/VB/0/root",
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    index = Index(folder / "index")
    index.ingest(write(folder / "corpus", conllu(*OFTEN * 60, *SELDOM)))
    return index


def read(index, role="patient", **columns):
    sheet = {name: [cells] if isinstance(cells, str) else cells for name, cells in columns.items()}
    rows = index.score(sheet, role=role, method="centroid").to_pylist()
    return [(row["resolved"], row["check"]) for row in rows]


@pytest.mark.parametrize(
    ("verb", "noun", "expected"),
    [
        ("raked", "leaves", "verb=rake-v, patient=leaf-n"),
        ("pay", "their taxes", "verb=pay-v, patient=tax-n"),
        ("had swum", "two cups", "verb=swim-v, patient=cup-n"),
        ("*cut*", "“the\u00a0meat.”", "verb=cut-v, patient=meat-n"),
        ("cut", "the <b>meat</b>", "verb=cut-v, patient=meat-n"),
        ("cut", "meat.", "verb=cut-v, patient=meat-n"),
        ("was cutting", "a lot of meat", "verb=cut-v, patient=meat-n"),
        ("waited for", "the bus", "verb=wait-v, obl:for=bus-n"),
        ("waited", "for the bus", "verb=wait-v, obl:for=bus-n"),
        ("looked for", "child", "verb=look-v, obl:for=child-n"),
        ("turned on", "light", "verb=turn on-v, patient=light-n"),
        ("see", "zebras", "verb=see-v, patient=zebra-n (unknown)"),
    ],
)
def test_what_keeps_the_meaning_needs_no_check(index, verb, noun, expected):
    assert read(index, verb=verb, patient=noun) == [(expected, None)]


@pytest.mark.parametrize(
    ("verb", "noun", "remark"),
    [
        ("see", "a cup of gravel", "'a cup of gravel' is scored as cup-n alone"),
        ("see", "the old man", "'the old man' is scored as man-n alone"),
        ("see", "down payment", "'down payment' is scored as payment-n alone"),
        ("fly away", "car", "'fly away' is scored as fly-v alone"),
        ("had lunch", "car", "'had lunch' is scored as have-v alone"),
        ("tried to cut", "meat", "'tried to cut' is scored as cut-v alone"),
        ("didn’t cut", "meat", "the negation in 'didn’t cut' is ignored"),
        ("cut", "no meat", "the negation in 'no meat' is ignored"),
        ("was cut by", "man", "'was cut by' is passive"),
        ("looked at", "man", "'at' is ignored"),
        ("see", "mary", "'mary' is read as the name mary-p"),
        ("sharpen", "axes", "'axes' is read as axe-n, but may be axis-n"),
        ("rotate", "axes", "'axes' is read as axis-n, but may be axe-n"),
    ],
)
def test_what_changes_the_meaning_shows_in_its_own_row(index, verb, noun, remark):
    (_, plain), (_, check) = read(index, verb=["cut", verb], patient=["meat", noun])
    assert plain is None
    assert check.startswith(remark) and ";" not in check


def test_a_preposition_moves_the_patient_whether_given_or_scored(index):
    [(found, _)] = read(index, "agent", agent="man", verb="waited for", patient="bus")
    assert found == "obl:for=bus-n, verb=wait-v, agent=man-n"
    assert index.fillers("wait for", "patient")["filler"].to_pylist() == ["bus-n"]
    expected = index.expect("patient", verb="waited for", top=1)
    assert expected["filler"].to_pylist() == ["bus-n"]
    assert "The slot is obl:for" in themafit.notes(expected)


@pytest.mark.parametrize(
    ("verb", "tool", "check"),
    [
        ("cut with", "knife", None),
        ("cut", "with a knife", None),
        ("cut", "without a knife", "'without' is ignored"),
    ],
)
def test_a_roles_own_preposition_changes_nothing(index, verb, tool, check):
    assert read(index, "instrument", verb=verb, patient="meat", instrument=tool) == [
        ("patient=meat-n, verb=cut-v, instrument=knife-n", check)
    ]


def test_a_given_relation_that_the_index_lacks_is_left_out(index):
    assert read(index, verb="cut", patient="meat", **{"obl:amid": "car"}) == [
        ("verb=cut-v, patient=meat-n", "car-n is ignored: the index has no relation obl:amid")
    ]


@pytest.mark.parametrize(
    ("agents", "patient", "expected"),
    [
        (["Bill", "Mary"], "the car", "bill-p"),
        (["The Bill", "Mary"], "the car", "bill-n"),
        (["Bill", "Mary"], "Car", "bill-n"),
        (["BILL", "MARY"], "car", "bill-n"),
        (["Baker", "Butcher", "Doctor"], "car", "baker-n"),
    ],
)
def test_capitals_mark_names_only_where_they_stand_out(index, agents, patient, expected):
    size = len(agents)
    found, check = read(index, agent=agents, verb=["wash"] * size, patient=[patient] * size)[0]
    assert (found.partition(",")[0], check) == (f"agent={expected}", None)


def test_a_lone_capital_is_a_doubtful_name(index):
    [(_, check)] = read(index, agent="Bill", verb="wash", patient="car")
    assert check == "'Bill' is read as bill-p, but may be bill-n"


def ud(*sentences):
    """CoNLL-U from tokens written as form/lemma/UPOS/head/relation."""
    rows = "{0}\t{1}\t{2}\t{3}\t_\t_\t{4}\t{5}\t_\t_\n"
    return "".join(
        "".join(rows.format(n, *token.split("/")) for n, token in enumerate(one.split(), 1)) + "\n"
        for one in sentences
    )


@pytest.mark.parametrize(
    ("language", "sentence", "typed", "expected"),
    [
        (
            "de",
            "Hans/Hans/PROPN/2/nsubj macht/machen/VERB/0/root Türen/Tür/NOUN/2/obj "
            "auf/auf/ADP/2/compound:prt",
            ("macht auf", "die Türen"),
            ("verb=aufmachen-v, patient=tür-n", None),
        ),
        (
            "de",
            "Hans/Hans/PROPN/2/nsubj sang/sang/VERB/0/root Men/Men/NOUN/2/obj "
            "Man/Man/NOUN/2/obl sing/sing/VERB/2/conj",
            ("sang", "the men"),
            ("verb=sang-v, patient=men-n (head only)", "'the men' is scored as men-n alone"),
        ),
        (
            "de",
            "hat/haben/VERB/0/root Brot/Brot/NOUN/1/obj gegessen/essen/VERB/1/conj",
            ("hat gegessen", "das Brot"),
            (
                "verb=essen-v (head only), patient=brot-n",
                "'hat gegessen' is scored as essen-v alone",
            ),
        ),
        (
            "ru",
            "получила/получить/VERB/0/root деньги/деньги/NOUN/1/obj",
            ("не получила", "деньги"),
            ("verb=получить-v, patient=деньги-n", "the negation in 'не получила' is ignored"),
        ),
        (
            "fr",
            "Luc/Luc/PROPN/2/nsubj boit/boire/VERB/0/root eau/eau/NOUN/2/obj",
            ("boit", "l’eau."),
            ("verb=boire-v, patient=eau-n", None),
        ),
        (
            "tr",
            "ışık/ışık/NOUN/3/obj iptal/iptal/NOUN/3/compound:lvc etti/et/VERB/0/root",
            ("İptal etti", "bir Işık"),
            ("verb=iptal et-v, patient=ışık-n", None),
        ),
    ],
)
def test_another_language_has_its_own_cues(build, language, sentence, typed, expected):
    index = build(ud(sentence), language=language)
    assert read(index, verb=typed[0], patient=typed[1]) == [expected]


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                [
                    *sorted(ENGLISH.passive_auxiliaries),
                    *["to", "of", "not", "the", "by", "n't", "'s"],
                ]
            )
            | st.sampled_from(["cut", "Bill", "for", "-v", "-n", "_", "-", ".", " ", "\u200b"])
            | st.text(max_size=3),
            min_size=1,
            max_size=4,
        ),
        min_size=1,
        max_size=30,
    ),
    st.sampled_from([" ", ""]),
)
def test_any_text_resolves_or_says_why_not(index, phrases, glue):
    texts = [glue.join(parts) for parts in phrases]
    found = resolution.resolve_words(index._engine.db, {pos: (pos, texts) for pos in "nvj"})
    assert all(one.known or one.problem for column in found.values() for one in column.values())


def test_the_table_is_read_as_the_library_reads_it():
    import lemminflect

    for form in ("axes", "swum", "saw", "children", "lay", "taxes", "zzz", "a"):
        for pos, tag in (("n", "NOUN"), ("v", "VERB")):
            assert english_lemmas(form, pos) == [*lemminflect.getAllLemmas(form).get(tag, ())]


def test_resolving_imports_nothing_heavy(index):
    code = (
        f"import sys, themafit; themafit.Index({str(index.path)!r}).fillers('swum', 'agent');"
        "print({'lemminflect', 'spacy', 'scipy'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout == "set()\n", run.stderr
