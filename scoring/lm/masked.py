"""Probabilities of words from a masked model, such as RoBERTa.

A target of several pieces is unmasked from left to right, and the pieces' log probabilities are
summed (Kauf & Ivanova 2023), so that a word's later pieces never give away its first.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray

from .network import BATCH_TOKENS, Transformer
from .spans import Span

# A text with masks, and the position of the first.
Cloze = tuple[tuple[int, ...], int]


class MaskedModel:
    """Answers all the spans that differ only in a masked word with one pass."""

    def __init__(self, network: Transformer) -> None:
        self.network = network

    def log_probabilities(self, spans: Sequence[Span]) -> NDArray[np.float64]:
        """ln P(target | the text on both sides). NaN if the model cannot read the text."""
        mask = self.network.tokenizer.mask_token_id
        totals = np.zeros(len(spans))
        wanted: dict[Cloze, list[tuple[int, int]]] = defaultdict(list)  # (span, token)
        for number, text in enumerate(self.network.tokenize(spans, special_tokens=True)):
            if text.start == text.stop:
                totals[number] = np.nan
                continue
            for at in range(text.start, text.stop):
                masked = text.ids[:at] + (mask,) * (text.stop - at) + text.ids[text.stop :]
                wanted[masked, at].append((number, text.ids[at]))
        for batch in _batches(list(wanted)):
            found = self.network.log_probabilities(
                range(len(batch)),
                [position for _, position in batch],
                input_ids=torch.tensor([ids for ids, _ in batch]),
            )
            rows, numbers, tokens = np.array(
                [(row, *one) for row, cloze in enumerate(batch) for one in wanted[cloze]]
            ).T
            np.add.at(totals, numbers, found[rows, tokens].cpu().numpy())
        return totals


def _batches(clozes: list[Cloze]) -> Iterator[list[Cloze]]:
    """Batches of texts of one length, which need no padding."""
    clozes.sort(key=lambda cloze: len(cloze[0]))
    for length, group in groupby(clozes, key=lambda cloze: len(cloze[0])):
        same, size = list(group), max(BATCH_TOKENS // length, 1)
        for start in range(0, len(same), size):
            yield same[start : start + size]
