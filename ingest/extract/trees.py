"""Many dependency trees as flat arrays, and the operations that rules are written in."""

import numpy as np

from ..arrays import Array, follow, marked, where
from ..read.sentences import ROOT
from .labels import Label
from .lexicon import ADVERB, OTHER, VERB, Lexicon

NONE = -1


class Trees:
    """Tokens are positions. One extra token at the end stands for ROOT and for NONE."""

    def __init__(self, head: Array, label: Array, entry: Array, lexicon: Lexicon) -> None:
        self.size = len(head) + 1
        self.head = np.append(head, ROOT)
        self.label = np.append(label, np.uint8(Label.ROOT))
        self.label[where(self.head == ROOT)] = Label.ROOT
        self.word_class = np.append(lexicon.word_class.take(entry), np.uint8(OTHER))
        self.cues = np.append(lexicon.cues.take(entry), np.uint16(0))
        # Each promotion as the words that gave way, and those that took their places.
        self.promotions: list[tuple[Array, Array]] = []

    def is_labelled(self, tokens: Array | slice, *labels: Label) -> Array:
        found = self.label[tokens]
        mask: Array = found == int(labels[0])
        for label in labels[1:]:
            mask |= found == int(label)
        return mask

    def labelled(self, *labels: Label) -> Array:
        return where(self.is_labelled(slice(None), *labels))

    def has(self, tokens: Array, cue: int) -> Array:
        mask: Array = self.cues.take(tokens) & cue > 0
        return mask

    def is_predicative(self, tokens: Array) -> Array:
        """Whether each token is a verb, an adjective or an adverb."""
        word_class = self.word_class[tokens]
        mask: Array = (word_class >= VERB) & (word_class <= ADVERB)
        return mask

    def governs(self, dependents: Array) -> Array:
        """For every token, whether it is the head of one of these."""
        mask = marked(self.size, self.head.take(dependents))
        mask[ROOT] = False
        return mask

    def governs_label(self, *labels: Label) -> Array:
        return self.governs(self.labelled(*labels))

    def first_per_head(self, *choices: Array) -> Array:
        """Of each head's dependents, the first one in the earliest choice that has any."""
        tokens = np.concatenate(choices)
        first: Array = tokens[np.unique(self.head[tokens], return_index=True)[1]]
        return first

    def promote(self, heirs: Array, demoted: Label | Array) -> None:
        """Let each heir take its head's place, label and dependents. A head has one heir.

        The head becomes a dependent with the label `demoted`. In a chain of heirs, as in
        "will have been cut", the last one takes all.
        """
        if not len(heirs):
            return
        old_heads = self.head[heirs]
        successor = np.arange(self.size)
        successor[ROOT] = ROOT
        successor[old_heads] = heirs
        follow(successor, old_heads)
        tops = old_heads[~marked(self.size, heirs)[old_heads]]
        self.head[successor[tops]] = self.head[tops]
        self.label[successor[tops]] = self.label[tops]
        self.head[old_heads] = old_heads
        self.label[old_heads] = demoted
        self.head = successor.take(self.head)
        self.promotions.append((old_heads, successor[old_heads]))
