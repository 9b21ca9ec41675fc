"""The real small models that the tests run, and tiny random ones of other designs."""

from functools import cache
from importlib.util import find_spec

from conftest import require

from themafit import ThemafitError
from themafit.scoring.lm.source import find_model

CAUSAL, MASKED = "distilbert/distilgpt2", "distilbert/distilbert-base-uncased"


@cache
def real(name):
    require(find_spec("torch") and find_spec("transformers"), "needs the extra lm")
    try:
        return find_model(name)
    except ThemafitError as error:
        require(False, f"needs the model {name}: {error}")


def tiny(folder, kind="gpt2", **config):
    """Save a small causal model with random weights and GPT-2's tokenizer."""
    source = real(CAUSAL)
    import torch
    import transformers

    torch.manual_seed(config.pop("seed", 0))
    sizes = {"vocab_size": 50257, "hidden_size": 16, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 2, "initializer_range": 0.3}
    settings = transformers.AutoConfig.for_model(kind, **sizes | config)
    transformers.AutoModelForCausalLM.from_config(settings).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(source.folder).save_pretrained(folder)
    return folder
