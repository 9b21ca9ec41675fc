"""Removing what a file format or an editor added to forms and lemmas."""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc

from .layouts import Layout
from .rows import WORD_FIELDS, span_of

# Byte order marks, soft hyphens, zero-width spaces and direction marks. The zero-width joiner
# and non-joiner stay: they are part of Persian and Indic spelling.
_INVISIBLE = "[\ufeff\xad\u200b\u200e\u200f\u2060]"
# Only XML's own entities: ukWaC has raw ampersands, and HTML would read "R&not" as "R¬".
_ENTITY = re.compile("&(amp|lt|gt|quot|apos|#[0-9]{2,7}|#x[0-9A-Fa-f]{2,6});")
LEMPOS_SUFFIX = "-[a-z]"


def _unescape(cells: str) -> str:
    return _ENTITY.sub(lambda match: re.sub(r"\s", " ", html.unescape(match[0])), cells)


def without_invisibles(words: pa.Array) -> pa.Array:
    """Drop the characters that make two words differ although they look alike."""
    return pc.replace_substring_regex(words, _INVISIBLE, "")


def plain_spelling(spans: pa.Array, layout: Layout) -> pa.Array:
    """Repair the distinct values of `WORD_FIELDS`, each a token's cells with tabs between."""
    if layout.lempos and layout.lemma is not None:
        before = layout.lemma - span_of(layout, WORD_FIELDS)[0]
        lemma = rf"^((?:[^\t]*\t){{{before}}}[^\t]+){LEMPOS_SUFFIX}(\t|\r?$)"
        spans = pc.replace_substring_regex(spans, lemma, r"\1\2")
    if layout.escaped:
        escaped = pc.match_substring(spans, "&")
        spelled = pa.array(map(_unescape, spans.filter(escaped).to_pylist()), pa.string())
        spans = pc.replace_with_mask(spans, escaped, spelled)
    doubtful = pc.or_(pc.invert(pc.string_is_ascii(spans)), pc.match_substring(spans, " "))
    visible = without_invisibles(spans.filter(doubtful))
    visible = pc.utf8_trim(pc.replace_substring_regex(visible, " +\t *|\t +", "\t"), " ")
    return pc.replace_with_mask(spans, doubtful, visible)
