"""Probabilities of words from a causal model, such as GPT-2.

Most tokenizers attach a space to the start of a word, so the product of a word's pieces is the
probability that the text goes on with those letters, not that the word ends there. We apply the
correction of Pimentel & Meister (2024) and Oh & Schuler (2024):

    P(word | before) = P(pieces | before) P(boundary | before, word) / P(boundary | before)

A boundary is a token that starts with white space, or the end of the text.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray

from .network import BATCH_TOKENS, Transformer
from .spans import Span

Prefix = tuple[int, ...]
BOUNDARY, NO_BOUNDARY = -1, -2  # stand for sets of tokens
# Attention costs the square of a tree's size, so a batch is several small trees.
TREE_TOKENS = 256


@dataclass
class PrefixTree:
    """Texts laid out in one sequence that holds each shared prefix once."""

    position_of: dict[Prefix, int] = field(default_factory=dict)

    def growth(self, text: Prefix) -> list[Prefix]:
        """The prefixes of `text` that the tree lacks, shortest first."""
        shared = next((n for n in range(len(text), 0, -1) if text[:n] in self.position_of), 0)
        return [text[:n] for n in range(shared + 1, len(text) + 1)]

    def add(self, text: Prefix) -> None:
        """Append the tokens of `text` that no earlier text shares."""
        for prefix in self.growth(text):
            self.position_of[prefix] = len(self.position_of)


class CausalModel:
    """Runs each distinct prefix once, if the model lets us choose what a token attends to."""

    def __init__(self, network: Transformer) -> None:
        self.network = network
        tokenizer = network.tokenizer
        self._start = next(
            t for t in (tokenizer.bos_token_id, tokenizer.eos_token_id) if t is not None
        )
        self._is_boundary = self._boundary_tokens()
        self._shares_prefixes = self._can_share_prefixes()

    def log_probabilities(
        self, spans: Sequence[Span], *, corrected: bool = False
    ) -> NDArray[np.float64]:
        """ln P(the target's pieces | before), if asked with the correction for word boundaries."""
        texts = self.network.tokenize(
            [Span(s.before, s.target) for s in spans], special_tokens=False
        )
        totals = np.zeros(len(spans))
        wanted: dict[Prefix, list[tuple[int, int, int]]] = defaultdict(list)  # (span, token, sign)
        for number, text in enumerate(texts):
            if text.start == text.stop:
                totals[number] = np.nan
                continue
            ids, start = (self._start, *text.ids), text.start + 1
            for at in range(start, len(ids)):
                wanted[ids[:at]].append((number, ids[at], 1))
            if not corrected:
                continue
            wanted[ids].append((number, BOUNDARY, 1))
            if self._is_boundary[ids[start]]:
                wanted[ids[:start]].append((number, BOUNDARY, -1))
            elif start == 1:  # a text's first word has no space before it
                wanted[ids[:start]].append((number, NO_BOUNDARY, -1))
        for prefixes, found in self._distributions(list(wanted), share=self._shares_prefixes):
            rows, numbers, tokens, signs = np.array(
                [(row, *one) for row, prefix in enumerate(prefixes) for one in wanted[prefix]]
            ).T
            values = found[rows, tokens].cpu().numpy()
            if corrected:
                for code, members in (
                    (BOUNDARY, self._is_boundary),
                    (NO_BOUNDARY, ~self._is_boundary),
                ):
                    of_set = found[:, members].logsumexp(dim=1).cpu().numpy()
                    values = np.where(tokens == code, of_set[rows], values)
            np.add.at(totals, numbers, signs * values)
        return totals

    def _boundary_tokens(self) -> torch.Tensor:
        tokenizer = self.network.tokenizer
        pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        space = tokenizer.tokenize("a a")[-1][0]  # Ġ in byte-level BPE, ▁ in SentencePiece
        if space == "a":
            raise ValueError("its tokenizer does not mark where words start")
        flags = torch.zeros(
            self.network.model.get_output_embeddings().weight.shape[0], dtype=torch.bool
        )
        flags[[at for at, piece in enumerate(pieces) if piece and piece[0] == space]] = True
        if tokenizer.eos_token_id is not None:
            flags[tokenizer.eos_token_id] = True
        return flags

    def _can_share_prefixes(self) -> bool:
        """Try it: recurrent models, and those that take positions from the layout, cannot."""
        texts = self.network.tokenizer(
            ["The cat sat on it", "The dog ran"], add_special_tokens=False
        )
        prefixes = [(self._start, *ids) for ids in texts["input_ids"]]

        def run(share: bool) -> torch.Tensor:
            batches = self._distributions(prefixes, share=share)
            found = {p: row for some, rows in batches for p, row in zip(some, rows, strict=True)}
            return torch.stack([found[prefix] for prefix in prefixes])

        try:
            return bool(
                torch.allclose(run(True), run(False), atol=0.5 if self.network.bfloat16 else 1e-2)
            )
        except (TypeError, ValueError, RuntimeError, IndexError):
            return False

    def _distributions(
        self, prefixes: list[Prefix], *, share: bool
    ) -> Iterator[tuple[list[Prefix], torch.Tensor]]:
        """Batches of prefixes, each with the distribution of the token that follows it."""
        pending = set(prefixes)
        for trees in _batches(_trees(prefixes, share)):
            places = {
                prefix: (row, position)
                for row, tree in enumerate(trees)
                for prefix, position in tree.position_of.items()
                if prefix in pending
            }
            pending -= places.keys()
            rows, positions = zip(*places.values(), strict=True)
            inputs = _inputs(trees, share)
            yield list(places), self.network.log_probabilities(rows, positions, **inputs)


def _trees(prefixes: list[Prefix], share: bool) -> Iterator[PrefixTree]:
    """Sorting brings together the texts that start alike. Unshared, a tree holds one text."""
    tree = PrefixTree()
    for text in sorted(prefixes):
        size, growth = len(tree.position_of), len(tree.growth(text))
        branches = len(text) - growth < size
        if branches and (not share or size + growth > TREE_TOKENS):
            yield tree
            tree = PrefixTree()
        tree.add(text)
    if tree.position_of:
        yield tree


def _batches(trees: Iterator[PrefixTree]) -> Iterator[list[PrefixTree]]:
    batch: list[PrefixTree] = []
    for tree in sorted(trees, key=lambda tree: len(tree.position_of)):
        if batch and (len(batch) + 1) * len(tree.position_of) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(tree)
    if batch:
        yield batch


def _inputs(trees: list[PrefixTree], share: bool) -> dict[str, torch.Tensor]:
    """Each token attends to its own prefix only, and is numbered by that prefix's length."""
    width = max(len(tree.position_of) for tree in trees)
    ids, positions = np.zeros((2, len(trees), width), np.int64)
    visible = np.tile(np.eye(width, dtype=bool), (len(trees), 1, 1))
    for row, tree in enumerate(trees):
        for prefix, at in tree.position_of.items():
            ids[row, at], positions[row, at] = prefix[-1], len(prefix) - 1
            if len(prefix) > 1:
                visible[row, at] |= visible[row, tree.position_of[prefix[:-1]]]
    if not share:  # the padding comes last, where no token looks
        return {"input_ids": torch.from_numpy(ids)}
    mask = np.where(visible, 0, np.finfo(np.float32).min).astype(np.float32)
    return {
        "input_ids": torch.from_numpy(ids),
        "position_ids": torch.from_numpy(positions),
        "attention_mask": torch.from_numpy(mask[:, None]),
    }
