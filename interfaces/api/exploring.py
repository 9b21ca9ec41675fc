"""The methods of `Index` that explore words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ...schema.errors import known_options
from ...schema.notes import with_notes
from ...scoring import asking
from ...scoring.registry import prototype_settings, resolve_settings
from .base import IndexBase

if TYPE_CHECKING:
    from ...outputs.exports.matrices import LabelledMatrix


class ExploringMethods(IndexBase):
    def matrix(self, words: Sequence[str] | None = None, **settings: Any) -> "LabelledMatrix":
        """Words' vectors, by default all, as a scipy matrix with its rows and columns named."""
        from ...outputs.exports.matrices import labelled_matrix

        return labelled_matrix(self._engine, prototype_settings(self._engine.db, **settings), words)

    @with_notes
    def sketch(self, word: str, **options: Any) -> pa.Table:
        """A word's strongest partners in each relation.

        Options: measure, k, relations, min_count; `versus` (words, corpora or FIELD=VALUE) or
        `versus_corpus` to contrast, and `where`; and `html`, a file for a page.
        """
        from .sketching import sketch

        return self._out(sketch(self._engine.db, word, **known_options(options, sketch)))

    @with_notes
    def similar(self, word: str, *, top: int | None = 20, **settings: Any) -> pa.Table:
        """The nearest words of the same part of speech, by cosine. `k` stands for `top`."""
        chosen = resolve_settings(self._engine.db, **{"method": "centroid", **settings})
        top = settings.get("k") or top
        return self._out(asking.similar(self._engine, word, top, chosen))
