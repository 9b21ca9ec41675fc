"""Time the language model's probabilities against minicons, on the same model, cores and texts.

    python bench/language_models.py openai-community/gpt2
    python bench/language_models.py FacebookAI/roberta-base
    python bench/language_models.py HuggingFaceTB/SmolLM2-135M --items 40 --all-templates

The items are SP-10K's 2,000 verbs with objects, each in the text "They VERBED the NOUN." With
--all-templates they are in every text that `--lm` asks. Loading is not timed, nothing is cached,
and minicons gets each distinct text once, in batches sorted by length. Needs the extra `bench`.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch
from measure import against, heading, row
from minicons import scorer

from themafit.scoring.lm.causal import CausalModel
from themafit.scoring.lm.events import participant
from themafit.scoring.lm.masked import MaskedModel
from themafit.scoring.lm.network import Transformer
from themafit.scoring.lm.source import ModelSource, find_model
from themafit.scoring.lm.spans import Span
from themafit.scoring.lm.terms import pair_spans
from themafit.stimuli.items import load_items

MINICONS_BATCH = 64


def texts(count: int, *, masked: bool, all_templates: bool) -> list[Span]:
    items = load_items("sp10k-obj")
    spans = set()
    for verb, noun in list(zip(items.context["verb"], items.filler, strict=True))[:count]:
        asked = pair_spans(verb, participant("patient", noun), masked=masked)
        spans.update(asked if all_templates else asked[:1])
    return sorted(spans, key=lambda span: (len("".join(span)), span))


def minicons_scorer(source: ModelSource, device: str) -> Callable[[list[Span]], list[float]]:
    if source.masked:
        model = scorer.MaskedLMScorer(str(source.folder), device, PLL_metric="within_word_l2r")
        model.tokenizer.batch_encode_plus = model.tokenizer  # minicons' name from transformers 4
    else:
        model = scorer.IncrementalLMScorer(str(source.folder), device, dtype=torch.float32)

    def score(batch: list[Span]) -> list[float]:
        # The space goes with the target, or minicons would count a word's pieces without it.
        before, targets = [s.before.rstrip() for s in batch], [" " + s.target for s in batch]
        more = {"suffix": [s.after for s in batch]} if source.masked else {"bos_token": True}
        return model.conditional_score(
            before, targets, separator="", reduction=lambda pieces: pieces.sum().item(), **more
        )

    return lambda spans: [
        value
        for start in range(0, len(spans), MINICONS_BATCH)
        for value in score(spans[start : start + MINICONS_BATCH])
    ]


def timed(score: Callable[[list[Span]], object], spans: list[Span]) -> tuple[object, float, float]:
    """The scores, the wall time and the processor time, after a warm-up."""
    score(spans[:8])
    wall, processor = time.perf_counter(), time.process_time()
    values = score(spans)
    return values, time.perf_counter() - wall, time.process_time() - processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--all-templates", action="store_true")
    options = parser.parse_args()
    source = find_model(options.model)
    spans = texts(options.items, masked=source.masked, all_templates=options.all_templates)
    network = Transformer(source.folder, masked=source.masked)
    model = MaskedModel(network) if source.masked else CausalModel(network)
    ours, *our_times = timed(model.log_probabilities, spans)
    theirs, *their_times = timed(minicons_scorer(source, str(network.device)), spans)

    title = f"{source.name}: {options.items} items, {len(spans)} texts"
    heading(f"{title}, {torch.get_num_threads()} threads", "", "wall, s", "processor, s")
    row("themafit", *our_times)
    row("minicons", *their_times)
    ratios = [slow / fast for slow, fast in zip(their_times, our_times, strict=True)]
    row("times as fast", *(f"{r:.1f} ({against(r, 2, at_least=True)})" for r in ratios))
    print(f"\nLargest difference in log probability: {np.abs(np.subtract(ours, theirs)).max():.1e}")


if __name__ == "__main__":
    main()
