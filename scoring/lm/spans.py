"""The one question put to a language model: how probable is this stretch of this text?"""

from typing import NamedTuple


class Span(NamedTuple):
    """A text in three parts. `target` is whole words, and any space before it ends `before`."""

    before: str
    target: str
    after: str = ""
