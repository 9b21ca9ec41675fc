"""Words' probabilities, against minicons and against plain runs of the model."""

import json
import math
from importlib.util import find_spec

import pytest
from conftest import require
from language_models import CAUSAL, MASKED, real, tiny

from themafit import ThemafitError
from themafit.scoring.lm.probabilities import LanguageModel
from themafit.scoring.lm.source import find_model
from themafit.scoring.lm.spans import Span

SPANS = [
    Span(f"The {agent} {verb} the ", noun, " today.")
    for agent, verb in [("butcher", "cut"), ("butcher", "weighed"), ("old zookeeper", "fed")]
    for noun in ("meat", "hair", "artichoke", "wildebeest")
]


def values(source, spans, **options):
    found = LanguageModel(source).log_probabilities(spans, **options)
    return [found[span] for span in spans]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THEMAFIT_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def minicons():
    require(find_spec("minicons"), "needs minicons")
    from minicons import scorer

    return scorer


def test_a_masked_model_unmasks_a_word_from_left_to_right_as_minicons_does(minicons):
    source = real(MASKED)
    theirs = minicons.MaskedLMScorer(str(source.folder), "cpu", PLL_metric="within_word_l2r")
    theirs.tokenizer.batch_encode_plus = theirs.tokenizer  # minicons' name from transformers 4
    expected = theirs.conditional_score(
        [span.before.strip() for span in SPANS],
        [span.target for span in SPANS],
        [span.after for span in SPANS],
        reduction=lambda pieces: pieces.sum().item(),
    )
    assert values(source, SPANS) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("corrected", [False, True])
def test_a_causal_model_agrees_with_minicons(minicons, corrected):
    source = real(CAUSAL)
    theirs = minicons.IncrementalLMScorer(str(source.folder), "cpu")
    expected = []
    for span in SPANS:
        (pieces,) = theirs.token_score("".join(span), bos_token=True, bow_correction=corrected)
        start = 1 + len(theirs.tokenizer.tokenize(span.before.strip()))
        expected.append(sum(value for _, value in pieces[start:-2]))  # less " today" and "."
    # minicons does not count the end of the text as a boundary, which makes a slight difference.
    assert values(source, SPANS, corrected=corrected) == pytest.approx(expected, abs=2e-3)


def plain_run(folder, span):
    """The corrected probability by the paper's formula, from one unbatched pass."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    end = tokenizer.eos_token_id
    starts = [n for piece, n in tokenizer.get_vocab().items() if piece[0] == "Ġ"] + [end]
    ids = [end, *tokenizer.encode(span.before + span.target)]
    first = 1 + len(tokenizer.encode(span.before.rstrip()))
    with torch.no_grad():
        p = model(torch.tensor([ids])).logits[0].double().softmax(-1)
    pieces = math.prod(p[at - 1, ids[at]] for at in range(first, len(ids)))
    opening = p[first - 1, starts].sum() if span.before else 1 - p[0, starts].sum()
    return math.log(pieces * p[-1, starts].sum() / opening)


# BLOOM takes positions from the layout, and so cannot share prefixes.
@pytest.mark.parametrize("kind", ["gpt2", "llama", "bloom"])
def test_sharing_prefixes_changes_nothing_in_any_design(tmp_path, kind):
    folder = tiny(tmp_path / kind, kind, intermediate_size=32)
    spans = [*SPANS[2::4], Span("", "Butchers"), Span("He ate the ", "ice cream")]
    expected = [plain_run(folder, span) for span in spans]
    found = values(find_model(str(folder)), spans, corrected=True)
    assert found == pytest.approx(expected, abs=1e-3)


def test_many_texts_get_the_answers_that_each_gets_alone(tmp_path, monkeypatch):
    source = find_model(str(tiny(tmp_path / "model")))
    spans = [Span(f"Number {n % 97} is not {n % 13} but ", f"{n}th") for n in range(1200)]
    together = values(source, spans)
    monkeypatch.setenv("THEMAFIT_CACHE", str(tmp_path / "another"))
    assert values(source, spans[::171]) == pytest.approx(together[::171], abs=1e-4)


def test_answers_are_cached_by_revision_and_text(tmp_path):
    folder = tiny(tmp_path / "model")
    stages = []

    def ask(spans):
        stages.clear()
        model = LanguageModel(find_model(str(folder)), lambda *stage: stages.append(stage))
        return model.log_probabilities(spans)

    first = ask(SPANS[:5])
    assert stages[-1] == ("Asking the language model", 5, 5, "texts")
    assert ask(SPANS[:5]) == first and not stages
    assert ask(SPANS).items() >= first.items() and stages[-1][2] == len(SPANS) - 5
    tiny(folder, seed=1)
    assert ask(SPANS[:5]) != first


def test_what_a_model_cannot_read_has_no_probability(tmp_path):
    short = find_model(str(tiny(tmp_path / "model", n_positions=16)))
    too_long, fine = values(short, [Span("very " * 20, "long"), Span("quite ", "short")])
    assert math.isnan(too_long) and fine < 0
    unspellable, literal = values(real(MASKED), [Span("a ", "🦩", "."), Span("a ", "[MASK]", ".")])
    assert math.isnan(unspellable) and literal < -10


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def with_own_code(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    classes = dict.fromkeys(["AutoConfig", "AutoModelForCausalLM"], "own.Own")
    edit_config(folder, model_type="own", auto_map=classes)


def without_tokenizer(folder):
    for file in folder.glob("tokenizer*"):
        file.unlink()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "no model.safet"),
        (lambda f: (f / "model.safetensors").write_bytes(b"cut short"), "cannot load"),
        (lambda f: (f / "config.json").unlink(), "cannot read config.json"),
        (lambda f: edit_config(f, architectures=["BertModel"]), "needs a masked or causal"),
        (lambda f: edit_config(f, n_layer=3), "lack the weights"),
        (without_tokenizer, "cannot load"),
        (with_own_code, "code of its own"),
    ],
)
def test_a_folder_that_is_no_usable_model_is_refused(tmp_path, spoil, message):
    spoil(folder := tiny(tmp_path / "model"))
    with pytest.raises(ThemafitError, match=message):
        values(find_model(str(folder)), SPANS[:1])
    assert not (folder / "ran").exists()


def test_a_mistyped_folder_is_named():
    real(CAUSAL)
    with pytest.raises(ThemafitError, match=r"there is no folder '\./models/mine'"):
        find_model("./models/mine")
