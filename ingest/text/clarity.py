"""How good a sentence is as an example: short, whole, and made of ordinary words."""

import numpy as np
import pyarrow.compute as pc

from ..arrays import Array, marked, truth
from ..read.sentences import Sentences

# Each fault weighs as much as this many further tokens.
ODD_TOKEN, NO_CAPITAL, NO_FULL_STOP = 3, 6, 6
_ODD_CHARACTER = r'[0-9()\[\]{}<>|/\\_=*#@+~"“”;:]'
# Long sentences share a few grades, which keeps the column small.
_GRADES = np.array([*range(16), 16, 20, 28, 40, 64], np.int16)


def difficulty(sentences: Sentences) -> Array:
    """Return a grade for each sentence, low for a good example: its length plus its faults."""
    forms, codes, starts = sentences.fields["form"], sentences.token_type, sentences.starts
    ends = np.append(starts[1:], len(codes))

    def matches(pattern: str, tokens: Array) -> Array:
        used = marked(len(forms), codes.take(tokens))
        used[used] = truth(pc.match_substring_regex(forms.filter(used), pattern))
        return used.take(codes.take(tokens))

    is_odd = truth(pc.match_substring_regex(forms, _ODD_CHARACTER)).view(np.uint8)
    grade = ends - starts + ODD_TOKEN * np.add.reduceat(is_odd.take(codes), starts, dtype=np.int16)
    grade += NO_CAPITAL * matches(r"^[\p{Ll}\pP]", starts)
    grade += NO_FULL_STOP * ~matches(r"^[.!?。！？।؟]$", ends - 1)
    grades: Array = _GRADES.take(np.searchsorted(_GRADES, grade, "right") - 1)
    return grades
