"""From an answer as a platform saves it, such as `7 - always`, to its number."""

import re
from collections.abc import Sequence

from ...stimuli.sheets.sheet import NO_VALUE, is_number

_NUMBER = r"([-+−]?[0-9]+(?:[.,][0-9]+)?)"
_WORDS = r"[^\W\d][^0-9]*"
_LABELLED = (
    re.compile(rf"[(\[]?{_NUMBER}[\s)\]:.=–—-]+[(\[\"]?{_WORDS}"),
    re.compile(rf"{_WORDS}?[\s(\[:=]{_NUMBER}[)\]]?"),
)
_MARKUP = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)


class Scale:
    """Reads answers. `labels` are the words of a scale without numbers, from 1 up."""

    def __init__(self, labels: Sequence[str] = ()) -> None:
        self._points = {label.strip().casefold(): str(n) for n, label in enumerate(labels, 1)}

    def number(self, answer: str) -> str | None:
        """The answer's number as text, "" for no answer, or None if it has no single number."""
        text = _MARKUP.sub(" ", answer).strip()
        if text.casefold() in self._points:
            return self._points[text.casefold()]
        if text.lower() in NO_VALUE:
            return ""
        if is_number(text):
            return text
        found = _LABELLED[0].fullmatch(text) or _LABELLED[1].fullmatch(text)
        return found[1] if found else None

    def numbers(self, answers: Sequence[str]) -> list[str | None]:
        """`number` for each answer."""
        known = {answer: self.number(answer) for answer in set(answers)}
        return [known[answer] for answer in answers]
