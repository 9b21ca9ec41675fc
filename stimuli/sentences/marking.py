"""From a cell of a sheet to the text that a reader sees, and the place of its critical word."""

import html
import re
import unicodedata
from dataclasses import dataclass

MAX_CHARACTERS = 5_000
Span = tuple[int, int]

_NUMBERING = re.compile(r"^\(?(?:\d+[a-z]?|[a-h])[.):]\s+")
_STARRED = re.compile(r"\*+([^*\s](?:[^*]*[^*\s])?)\*+")
_EMPHASIS_TAG = re.compile(r"</?(?:b|i|u|em|strong)>", re.IGNORECASE)
_BLANK = re.compile(r"_{2,}")
_BLANK_FOR_A_NOUN = re.compile(r"\b(?:[Tt]he|[Aa]n?) _{2,}")  # other blanks may mark a gap
# What presentation software puts between regions, and joins the words of a region with.
_REGION_MARK = re.compile(r"@\w+|<[^<>]*>|\\n|(?<!\d)/|/(?!\d)|[|^_~#\[\]{}\\]")
_EDGES = re.compile(r"^[\W_]+|[\W_]+$")
_SENTENCE_BREAK = re.compile(r"[.!?]+[\"')]*\s+(?=[\"'(]*[^\W\d])")
_ABBREVIATION = re.compile(
    r"\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Sgt|Capt|Lt|Gen|Rev|Jr|Sr|vs|[A-HJ-Z]|[a-z]\.[a-z])$"
)
_PLAIN_PUNCTUATION = str.maketrans("‘’“”", "''\"\"", "\u200b\ufeff\u00ad")


@dataclass(frozen=True)
class Stimulus:
    """A row's text without its markers. `span` is the place of the critical word in `text`."""

    text: str
    span: Span | None = None
    checks: tuple[str, ...] = ()
    problem: str = ""  # why the row cannot be scored

    @property
    def critical_word(self) -> str:
        """The critical word or words as the text has them, or ""."""
        return self.text[slice(*self.span)] if self.span else ""


def read_stimulus(cell: str, critical_word: str = "", word_number: int | None = None) -> Stimulus:
    """Find the critical word: between stars, or else where `critical_word` stands in the text.

    `word_number`, counted from 1, chooses among several places of `critical_word`.
    """
    if len(cell) > MAX_CHARACTERS:
        return Stimulus("", problem=f"the text is longer than {MAX_CHARACTERS:,} characters")
    word = _EDGES.sub("", _without_markers(_plain(critical_word).replace("*", "")))
    marked = _EMPHASIS_TAG.sub("*", _NUMBERING.sub("", _plain(cell)))
    if word and len(_BLANK.findall(marked)) == 1 and not _STARRED.search(marked):
        marked = _BLANK.sub(lambda _: f"*{word}*", marked)
    if not word and _BLANK_FOR_A_NOUN.search(marked) and not _STARRED.search(marked):
        return Stimulus("", problem="the sentence has a blank; put its word in `critical_word`")
    text, starred = _remove_stars(_without_markers(marked))
    if not any(map(str.isalpha, text)):
        return Stimulus(text, problem="the row has no sentence")
    if word:
        return _locate(text, word, starred, word_number)
    if len(starred) > 1:
        return Stimulus(text, problem="several words are between stars; mark only one")
    return Stimulus(text, starred[0] if starred else None)


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence of a text starts and ends."""
    starts = [0]
    for mark in _SENTENCE_BREAK.finditer(text):
        following = text[mark.end() :].lstrip("\"'(")[0]
        is_ellipsis = mark[0].startswith("..")
        if not (following.islower() or is_ellipsis or _ABBREVIATION.search(text[: mark.start()])):
            starts.append(mark.end())
    return list(zip(starts, [*(start - 1 for start in starts[1:]), len(text)], strict=True))


def word_number_at(text: str, place: int) -> int:
    """Which word of the text, counted from 1 between spaces, holds this character."""
    return text.count(" ", 0, place) + 1


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", html.unescape(text)).translate(_PLAIN_PUNCTUATION).strip()


def _without_markers(text: str) -> str:
    spaced = " ".join(_REGION_MARK.sub(" ", text).lstrip("?% ").split())
    return re.sub(r" (?=[.,;:!?]+(?: |$)|'s\b|n't\b)", "", spaced)


def _remove_stars(marked: str) -> tuple[str, list[Span]]:
    """The text, and the spans that were starred. A lone star marks a sentence as unacceptable."""
    if len(re.findall(r"\*+", marked)) % 2 and marked.startswith("*"):
        marked = marked.lstrip("* ")
    marked = re.sub(r"^([^*]*)\* ([^*]+) \*([^*]*)$", r"\1*\2*\3", marked)
    text, spans = "", []
    for position, part in enumerate(_STARRED.split(marked)):
        if position % 2 and (word := _EDGES.sub("", part)):
            start = len(text) + part.index(word)
            spans.append((start, start + len(word)))
        text += re.sub(r"\* ?", "", part)
    return text.rstrip(), spans


def _locate(text: str, word: str, starred: list[Span], word_number: int | None) -> Stimulus:
    pattern = rf"(?<!\w){re.escape(word)}(?!\w)" if " " in text else re.escape(word)
    places = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    if starred:
        places = [(a, b) for a, b in places if any(a < end and start < b for start, end in starred)]
        if not places:
            return Stimulus(text, problem=f"the critical word {word!r} is not the starred word")
    places = [p for p in places if word_number_at(text, p[0]) == word_number] or places
    if len(places) > 1:
        check = (
            f"{word!r} occurs {len(places)} times and the last is scored (star the one you mean)"
        )
        return Stimulus(text, places[-1], (check,))
    if places:
        return Stimulus(text, places[0])
    frame = text.rstrip(".… ") if text.endswith(("...", "…")) else text
    if frame[-1].isalpha() and not word.isdigit():
        check = f"{word!r} is not in the sentence, and was added at its end"
        return Stimulus(f"{frame} {word}", (len(frame) + 1, len(frame) + 1 + len(word)), (check,))
    return Stimulus(text, problem=f"the critical word {word!r} is not in the sentence")
