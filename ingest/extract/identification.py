"""Identifying a file's language, and whether it labels the agents of passives."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...schema.languages import ENGLISH, UNDETERMINED, find_code, language_codes, load_language
from ..read.layouts import Layout

MAX_ROWS = 3000
ENOUGH_WORDS = 200  # function words, after which no more of a file is read
FEW_WORDS = 15  # fewer than these settle nothing against a file's name or its corpus
COMMONEST = 12  # how many of a language's function words a long sample must mostly have
MIN_AGENTS_PER_PASSIVE = 0.02

_FUNCTION_TAGS = frozenset(("ADP", "AUX", "CCONJ", "CONJ", "DET", "SCONJ"))
_FUNCTION_TAGS |= {"IN", "TO", "DT", "CC", "MD"}
_ENGLISH_TAGS = frozenset(("VBD", "VBZ", "VBP", "VVD", "VVZ", "VVN", "NNS"))
_DECLARED = re.compile(
    r"^#\s*(?:meta::|global\.)?lang(?:uage)?\s*[=:]\s*(\S+)\s*$"
    r"|^<(?:corpus|doc|text)\b[^>\n]*\s(?:xml:)?lang(?:uage)?=[\"']([^\"']+)",
    re.MULTILINE | re.IGNORECASE,
)
_UD_FILE_NAME = re.compile(r"([a-z]{2,3})_[a-z0-9]+-s?ud-(train|dev|test)")
_NAME_PREFIX = re.compile(r"([a-z]{2})[_.-]")


@dataclass(frozen=True)
class Evidence:
    """What the start of a file shows of its language."""

    declared: str | None = None  # by its metadata
    candidates: tuple[str, ...] = ()  # the languages that its function words fit best
    function_words: int = 0
    is_clear: bool = False  # reading more would not change the result
    has_english_tags: bool = False
    plausible: tuple[str, ...] = ()  # the languages that know half as many as the best, or more


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for code in language_codes():
        for word in set(load_language(code).function_words):
            languages.setdefault(word, []).append(code)
    return languages


def _has_commonest_words(code: str, forms: list[str]) -> bool:
    """A related language shares many function words, but lacks some of the commonest."""
    commonest = load_language(code).function_words[:COMMONEST]
    return len({form.lower() for form in forms}.intersection(commonest)) >= 0.8 * COMMONEST


def _known_words(words: Counter[str]) -> Counter[str]:
    """Count, for each language, how many of these function words it has."""
    hits: Counter[str] = Counter()
    for word, count in words.items():
        for code in _languages_by_word().get(word, ()):
            hits[code] += count
    return hits


def _best_languages(hits: Counter[str], total: int, forms: list[str]) -> list[str]:
    """Return the languages that have the most of `total` function words, if they have enough."""
    most = max(hits.values(), default=0)
    best = sorted(code for code in hits if hits[code] == most)
    if most >= 0.9 * total or total < ENOUGH_WORDS:
        return best if most >= 0.6 * total else []
    return [code for code in best if most >= 0.5 * total and _has_commonest_words(code, forms)]


def gather_evidence(sample: str, rows: Sequence[Sequence[str]], layout: Layout) -> Evidence:
    """Look at the comments, function words and tags in the start of a file."""
    columns = [at for at in (layout.upos, layout.xpos) if at is not None]
    width = max(layout.form, *columns)
    rows = [row for row in rows[:MAX_ROWS] if len(row) > width]
    forms = [row[layout.form] for row in rows]
    words: Counter[str] = Counter()
    for at in columns:
        function_words = (row[layout.form] for row in rows if row[at] in _FUNCTION_TAGS)
        words = words or Counter(map(str.lower, function_words))
    hits, total = _known_words(words), words.total()
    best, most = _best_languages(hits, total, forms), max(hits.values(), default=0)
    plausible = tuple(code for code in hits if 2 * hits[code] >= most)
    is_clear = total >= ENOUGH_WORDS or (total >= FEW_WORDS and most >= 0.9 * total)
    # Other languages' tag sets have NN and VB too, so those count only in a very short file.
    english_tags = _ENGLISH_TAGS if total >= FEW_WORDS else _ENGLISH_TAGS | {"NN", "VB", "JJ"}
    english = sum(row[at] in english_tags for row in rows for at in columns) > len(rows) / 50
    english = english and 2 * sum(map(str.isascii, forms)) > len(forms)
    match = _DECLARED.search(sample, 0, 1 << 15)
    declared = find_code(match[1] or match[2]) if match else None
    return Evidence(declared, tuple(best), total, is_clear, english, plausible)


def uses_agent_label(start: bytes) -> bool:
    """Return whether a UD file has `obl:agent` as a rule, and not just now and then."""
    agents = start.count(b"\tobl:agent")
    return agents > MIN_AGENTS_PER_PASSIVE * start.count(b"\taux:pass")


def certain_language(name: str, evidence: Evidence) -> tuple[str, str] | None:
    """Return (the code, how it was found) if the file itself shows its language."""
    if evidence.declared:
        return evidence.declared, "from the file's metadata"
    if match := _UD_FILE_NAME.match(Path(name).name):
        return find_code(match[1]) or match[1], "from the file's name"
    if len(evidence.candidates) == 1 and evidence.function_words >= FEW_WORDS:
        return evidence.candidates[0], "by its function words"
    if not evidence.candidates and evidence.function_words >= ENOUGH_WORDS:
        return (ENGLISH, "by its tags") if evidence.has_english_tags else (UNDETERMINED, "")
    return None


def likely_language(name: str, evidence: Evidence, nearby: Iterable[str]) -> tuple[str, str]:
    """Return (the code, how it was found) for a file that is too short to be certain of.

    `nearby` are the likeliest languages of the corpus's other files.
    """
    candidates, few = evidence.candidates, evidence.function_words < FEW_WORDS
    prefix = _NAME_PREFIX.match(Path(name).name)
    if prefix and prefix[1] in (candidates or language_codes() * few):
        return prefix[1], "from the file's name"
    for code in nearby:
        if code in evidence.plausible or not candidates or evidence.function_words < 3:
            return code, "as the corpus's other files"
    if evidence.has_english_tags and (ENGLISH in candidates or not candidates):
        return ENGLISH, "by its tags"
    if len(candidates) == 1 or ENGLISH in candidates:  # a few words such as "in" fit several
        return ENGLISH if ENGLISH in candidates else candidates[0], "by its function words"
    return UNDETERMINED, ""
