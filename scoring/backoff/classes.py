"""What kind of thing a noun names: a person, a tool, a building, and so on.

A linear classifier over the index's own vectors learns this from the examples in `classes.txt`.
The examples are English, so an index of another language has no classes.
"""

from functools import cache
from pathlib import Path

import numpy as np

from .arrays import Array, ridge

# The classes that can fill a role, the most usual one first.
SUITED = {
    "agent": ("person", "group", "animal"),
    "recipient": ("person", "group", "animal"),
    "instrument": ("tool", "body", "object", "container", "vehicle", "material", "liquid"),
    "location": ("building", "outdoors", "furniture", "vehicle", "container", "event"),
    "time": ("event", "time"),
}
LEAST_SHARE_KNOWN = 0.7  # of the examples, for an index to count as English
_SHARPNESS = 8  # turns the classifier's outputs, which lie between 0 and 1, into probabilities


@cache
def examples() -> dict[str, list[str]]:
    """Return the example words of each class."""
    lines = Path(__file__).with_name("classes.txt").read_text(encoding="utf-8").splitlines()
    listed = (line.split(":") for line in lines if not line.startswith("#"))
    return {
        name: [word if "-" in word else f"{word}-n" for word in words.split()]
        for name, words in listed
    }


def fit_classifier(vectors: Array, labels: Array, split: int) -> Array:
    """Return a map from vectors to classes. How a word is used counts for more than its topic."""
    emphasis = np.where(np.arange(vectors.shape[1]) < split, 1, 0.5).astype(np.float32)
    targets = np.eye(len(examples()), dtype=np.float32)[labels]
    mapping = ridge(vectors * emphasis, targets - targets.mean(axis=0), np.ones(len(labels)), 1)
    classifier: Array = mapping * emphasis[:, None]
    return classifier


def classify(vectors: Array, classifier: Array) -> Array:
    """Return each word's probability of each class, in 255ths."""
    odds = np.exp(_SHARPNESS * (vectors @ classifier.astype(np.float64)))
    shares: Array = np.rint(255 * odds / odds.sum(axis=1, keepdims=True)).astype(np.uint8)
    return shares
