"""Sentences in another language, with a parser trained here on the test's own sentence."""

from importlib.util import find_spec

import pytest
from conftest import require

from themafit import OptionError

WORDS = ["Le", "chef", "coupe", "le", "pain", "avec", "un", "couteau", "."]
CLASSES = ["DET", "NOUN", "VERB", "DET", "NOUN", "ADP", "DET", "NOUN", "PUNCT"]
HEADS = [1, 2, 2, 4, 2, 7, 7, 2, 2]
UNIVERSAL = ["det", "nsubj", "ROOT", "det", "obj", "case", "det", "obl", "punct"]
TIGER = ["nk", "sb", "ROOT", "nk", "oa", "ac", "nk", "mo", "punct"]
SHEET = {"sentence": ["Le chef coupe le pain avec un *couteau*."]}


def trained_model(folder, labels):
    require(find_spec("spacy"), "needs spaCy")
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    model = spacy.blank("fr")
    model.add_pipe("morphologizer")
    model.add_pipe("parser", config={"min_action_freq": 1})
    gold = {"words": WORDS, "pos": CLASSES, "heads": HEADS, "deps": labels}
    examples = [Example.from_dict(model.make_doc(" ".join(WORDS).replace(" .", ".")), gold)]
    optimiser = model.initialize(lambda: examples)
    for _ in range(40):
        model.update(examples, sgd=optimiser)
    model.to_disk(folder)
    return str(folder)


@pytest.fixture
def french(build):
    text = ""
    for n, (word, pos, head, label) in enumerate(
        zip(WORDS, CLASSES, HEADS, UNIVERSAL, strict=True)
    ):
        arc = "0\troot" if label == "ROOT" else f"{head + 1}\t{label}"
        text += f"{n + 1}\t{word}\t{word.lower()}\t{pos}\t_\t_\t{arc}\t_\t_\n"
    return build(text + "\n", language="fr")


def test_roles_follow_the_language_of_the_model(french, tmp_path):
    with pytest.raises(OptionError, match=r"not English \(fr\).*--parse"):
        french.score(SHEET)
    model = trained_model(tmp_path / "model", UNIVERSAL)
    (row,) = french.score(SHEET, parse=model, method="centroid").to_pylist()
    found = [row[name] for name in ("agent", "verb", "patient", "instrument", "role")]
    assert found == ["chef", "coupe", "pain", "couteau", "instrument"]


def test_a_model_with_other_labels_is_refused(french, tmp_path):
    with pytest.raises(OptionError, match="not Universal Dependencies"):
        french.score(SHEET, parse=trained_model(tmp_path / "model", TIGER))
