"""Links from semantic role labels instead of syntax, for the SDDM tensors."""

import re

import numpy as np

from ..arrays import Array, join, where
from ..read.rows import RoleCells
from .labels import Label
from .tags import VERB, WORD_CLASSES
from .trees import Trees

_ROLE = re.compile(r"A(?:RG)?([0-9A]|M-[A-Z]+)")


def _propbank_name(label: str) -> str:
    """`A0` and `ARG0` are one role. `V`, `R-A0` and `C-A1` mark no new participant."""
    role = _ROLE.match(label.strip())
    return f"ARG{role[1]}" if role else ""


def is_known_role(label: str) -> bool:
    """Tell whether a label is one of PropBank's, including those that make no link."""
    label = re.sub("^[RC]-", "", label.strip())
    return label == "V" or bool(_propbank_name(label))


def find_role_links(
    trees: Trees, cells: RoleCells, starts: Array
) -> tuple[Array, Array, Array, list[str]]:
    """Return the verbs, the numbers of their roles, the fillers, and the names of the roles."""
    spelled = [_propbank_name(label) for label in cells.label.values.to_pylist()]
    names = sorted(set(filter(None, spelled)))
    number = np.array([names.index(name) if name else -1 for name in spelled], np.intp)

    # The nth role column of a sentence belongs to its nth predicate.
    predicates = cells.row[cells.column == 0]
    at = where((cells.column > 0) & (number[cells.label.codes] >= 0))
    filler, role = cells.row[at], number[cells.label.codes[at]]
    sentence_start = starts[np.searchsorted(starts, filler, "right") - 1]
    verb = predicates[np.searchsorted(predicates, sentence_start) + cells.column[at] - 1]

    # CoNLL-2009 labels the preposition or auxiliary; the filler is the word that replaced it.
    for old_heads, heirs in trees.promotions:
        successor = np.arange(trees.size)
        successor[old_heads] = heirs
        filler = successor[filler]
    conjuncts = trees.labelled(Label.CONJ)
    which, link = join(trees.head[conjuncts], filler)
    verb, role = np.append(verb, verb[link]), np.append(role, role[link])
    filler = np.append(filler, conjuncts[which])

    kept = (trees.word_class[verb] == VERB) & (trees.word_class[filler] < WORD_CLASSES)
    kept &= verb != filler
    return verb[kept], role[kept], filler[kept], names
