"""A language model's answers, cached by its revision and the text. Only a new text loads torch."""

import time
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from ...schema.errors import OptionError, needs_extra
from ...schema.progress import Meter, Progress
from .. import cache
from .source import ModelSource, first_line
from .spans import Span

if TYPE_CHECKING:
    from .causal import CausalModel
    from .masked import MaskedModel

SPANS_AT_ONCE = 1000
SECONDS_BETWEEN_SAVES = 30
MOST_CACHED = 10_000_000  # 160 MB. Beyond that, a model's cache starts afresh
_KIND = "lm-probabilities"
_RECORD = np.dtype([("text", np.uint64), ("value", np.float64)])


class LanguageModel:
    """Log probabilities of spans of text.

    `bfloat16` is for fitting: on some processors it is three times as fast, but its rounding
    errors of about 0.04 would let an item's score depend on the other items of its batch.
    """

    def __init__(
        self, source: ModelSource, progress: Progress | None = None, *, bfloat16: bool = False
    ) -> None:
        self.source, self.progress, self.bfloat16 = source, progress, bfloat16

    def log_probabilities(
        self, spans: Collection[Span], *, corrected: bool = False
    ) -> dict[Span, float]:
        """The natural log of each target's probability, or NaN if the model cannot read the text.

        `corrected` applies a causal model's correction for word boundaries.
        """
        asked = {s: s if self.source.masked else Span(s.before, s.target) for s in spans}
        # Texts that can share work are neighbours in this order.
        distinct = sorted(set(asked.values()), key=lambda s: (s.before, s.after, s.target))
        records = np.zeros(len(distinct), _RECORD)
        records["text"] = [xxhash.xxh3_64_intdigest(ascii(tuple(s)).encode()) for s in distinct]
        key = (self.source.revision, corrected, self.bfloat16)
        known = _look_up(key, records)
        if not known.all():
            self._compute(distinct, records, known, corrected, key)
        values = dict(zip(distinct, records["value"].tolist(), strict=True))
        return {span: values[question] for span, question in asked.items()}

    def _compute(
        self,
        spans: Sequence[Span],
        records: NDArray[Any],
        known: NDArray[np.bool_],
        corrected: bool,
        key: object,
    ) -> None:
        """Fill in the records that are not known. An interrupted run keeps what it has done."""
        new = np.flatnonzero(~known)
        meter = Meter(self.progress, "Asking the language model", len(new), "texts")
        model, saved_at = self._model, time.monotonic()
        options = {"corrected": True} if corrected else {}
        try:
            for start in range(0, len(new), SPANS_AT_ONCE):
                some = new[start : start + SPANS_AT_ONCE]
                texts = [spans[at] for at in some]
                records["value"][some] = model.log_probabilities(texts, **options)
                known[some] = True
                meter.advance(len(some))
                if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                    _save(key, records[known])
                    saved_at = time.monotonic()
        finally:
            _save(key, records[known])

    @cached_property
    def _model(self) -> "MaskedModel | CausalModel":
        with needs_extra("lm", "--lm"):
            from .causal import CausalModel
            from .masked import MaskedModel
            from .network import Transformer

        source = self.source
        try:
            network = Transformer(source.folder, masked=source.masked, bfloat16=self.bfloat16)
            return MaskedModel(network) if source.masked else CausalModel(network)
        except Exception as error:  # transformers, tokenizers and safetensors share no base class
            cause = first_line(error)
            if "trust_remote_code" in str(error):
                cause = "it needs code of its own, which themafit does not run"
            raise OptionError(
                f"cannot load the language model {source.name}: {cause}. "
                "Download it again, or choose another."
            ) from error


def _stored(key: object) -> NDArray[Any]:
    """The cached records, sorted by the hash of their text."""
    found = cache.load(_KIND, key)
    return found["records"] if found else np.zeros(0, _RECORD)


def _look_up(key: object, records: NDArray[Any]) -> NDArray[np.bool_]:
    """Copy the cached values into `records`, and return which of them were found."""
    stored = _stored(key)
    if not len(stored):
        return np.zeros(len(records), bool)
    nearest = stored[np.searchsorted(stored["text"], records["text"]).clip(max=len(stored) - 1)]
    known: NDArray[np.bool_] = nearest["text"] == records["text"]
    records[known] = nearest[known]
    return known


def _save(key: object, records: NDArray[Any]) -> None:
    stored = _stored(key)
    merged = np.concatenate([stored, records]) if len(stored) < MOST_CACHED else records
    _, first = np.unique(merged["text"], return_index=True)
    cache.replace(_KIND, key, {"records": merged[first]})
