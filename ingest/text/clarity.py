"""How good a sentence is as an example: short, whole, and made of ordinary words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array, truth
from ..read.sentences import Sentences

# Each fault weighs as much as this many further tokens.
ODD_TOKEN, NO_CAPITAL, NO_FULL_STOP = 3, 6, 6
# Long sentences share a few grades, which keeps the column small.
_GRADES = np.array([*range(16), 16, 20, 28, 40, 64], np.int16)


def difficulty(sentences: Sentences, entries: pa.Array) -> Array:
    """Return a grade for each sentence, low for a good example: its length plus its faults.

    `entries` are the distinct tokens, each beginning with its form and a tab.
    """
    codes, starts = sentences.token_type, sentences.starts
    ends = np.append(starts[1:], len(codes))

    def matches(pattern: str) -> Array:
        return truth(pc.match_substring_regex(entries, pattern))

    is_odd = matches(r'^[^\t]*[0-9()\[\]{}<>|/\\_=*#@+~"“”;:]').view(np.uint8)
    grade = ends - starts + ODD_TOKEN * np.add.reduceat(is_odd.take(codes), starts, dtype=np.int16)
    grade += NO_CAPITAL * matches(r"^[\p{Ll}\pP]").take(codes.take(starts))
    grade += NO_FULL_STOP * ~matches(r"^[.!?。！？।؟]\t").take(codes.take(ends - 1))
    grades: Array = _GRADES.take(np.searchsorted(_GRADES, grade, "right") - 1)
    return grades
