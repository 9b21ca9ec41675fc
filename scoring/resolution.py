"""From words as people type them to the words of an index."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from themafit.queries import words as word_queries
from themafit.schema.database import Database
from themafit.schema.errors import UnknownWordError
from themafit.schema.words import PARTS_OF_SPEECH, normalise, split_word

log = logging.getLogger("themafit")

MOST_SUGGESTIONS = 200
_ARTICLES = {"n": re.compile(r"^(the|an?|some|his|her|their) "), "v": re.compile(r"^to ")}
# For English forms that the corpus never had: an ending, and what it may have replaced.
_ENDINGS = {
    "n": (("s", ""), ("es", ""), ("ies", "y")),
    "v": (("s", ""), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e")),
}


@dataclass(frozen=True, slots=True)
class Resolved:
    """`word` is a word of the index if `known`, and otherwise what was looked for."""

    word: str
    known: bool
    by_head: bool = False
    problem: str = ""

    def __str__(self) -> str:
        return self.word + " (head only)" * self.by_head + " (unknown)" * (not self.known)


@dataclass(frozen=True)
class _Typed:
    text: str
    pos: str
    tagged: bool  # the user wrote the suffix, and so means exactly this lemma

    @staticmethod
    def read(text: str, pos: str) -> "_Typed":
        lemma, suffix = split_word(re.sub(r"[ \t\r\n]+", " ", normalise(text)).strip(" "))
        return _Typed(lemma, suffix or pos, suffix is not None)

    def phrases(self) -> list[tuple[str, bool]]:
        """What to look for, best first, and whether it is only the head."""
        bare = _ARTICLES[self.pos].sub("", self.text) if self.pos in _ARTICLES else self.text
        parts = [part for part in re.split(r"[\s_-]", bare) if part]
        whole = dict.fromkeys([self.text, bare, *(glue.join(parts) for glue in (" ", "-", ""))])
        head = parts[:1] if self.pos == "v" and "-" not in bare else parts[-1:]
        if self.pos == "n" and "of" in parts[1:]:  # a cup of tea
            head = [parts[parts.index("of", 1) - 1]]
        return [(p, False) for p in whole if p] + [(p, True) for p in head if p not in whole]

    def classes(self) -> tuple[str, ...]:
        return ("n", "pro", "p") if self.pos == "n" and not self.tagged else (self.pos,)


def _stems(phrase: str, pos: str) -> list[str]:
    endings = _ENDINGS.get(pos, ())
    return [phrase[: -len(e)] + old for e, old in endings if phrase.endswith(e) and len(phrase) > 4]


def _inflected_part(phrase: str, pos: str) -> tuple[str, str]:
    """`picked up` is a form of `pick up-v` by its first word."""
    form, space, particle = phrase.partition(" ") if pos == "v" else (phrase, "", "")
    return form, space + particle


class _Lookup:
    """All that the index says about some typed words, fetched at once."""

    def __init__(self, db: Database, typed: Collection[_Typed]) -> None:
        phrases = {(phrase, t) for t in typed for phrase, _ in t.phrases()}
        lemmas = {f"{phrase}-{pos}" for phrase, t in phrases for pos in t.classes()}
        stems = {f"{stem}-{t.pos}" for phrase, t in phrases for stem in _stems(phrase, t.pos)}
        self.forms_of: dict[str, dict[str, int]] = defaultdict(dict)
        self.words_of: dict[str, dict[str, int]] = defaultdict(dict)
        for form, word, count in word_queries.form_counts(db, "word", lemmas | stems):
            self.forms_of[word][form] = count
        # Finding a form takes a scan, and is needless if all the words are plainly lemmas.
        if any(len(self.forms_of.get(f"{t.text}-{t.pos}", ())) < 2 for t in typed):
            forms = {_inflected_part(phrase, t.pos)[0] for phrase, t in phrases}
            for form, word, count in word_queries.form_counts(db, "form", forms):
                self.words_of[form][word] = count

    def frequency(self, word: str) -> int:
        return sum(self.forms_of.get(word, {}).values())

    def as_form(self, phrase: str, pos: str) -> str | None:
        form, particle = _inflected_part(phrase, pos)
        readings = [
            (-count, word)
            for word, count in self.words_of.get(form, {}).items()
            if (lemma := word.removesuffix(f"-{pos}")) != word
            and _inflected_part(lemma, pos)[1] == particle
        ]
        return min(readings)[1] if readings else None

    def readings(self, phrase: str, typed: _Typed) -> tuple[str | None, str | None]:
        """The word with this lemma, and the word most often written like this."""
        lemma: str | None = f"{phrase}-{typed.pos}"
        assert lemma is not None
        if "pro" in typed.classes() and self.frequency(f"{phrase}-pro") > self.frequency(lemma):
            return f"{phrase}-pro", None
        form = self.as_form(phrase, typed.pos)
        if lemma not in self.forms_of:
            lemma = None
        elif typed.tagged:
            form = None
        elif form and len(self.forms_of[lemma]) == 1 and phrase in self.forms_of[lemma]:
            lemma = None  # never inflected, like `eaten-v`: the lemmatiser's slip
        return lemma, form

    def last_resort(self, phrase: str, typed: _Typed) -> str | None:
        words = [f"{phrase}-{pos}" for pos in typed.classes()]
        words += [f"{stem}-{typed.pos}" for stem in _stems(phrase, typed.pos) if not typed.tagged]
        found = max(words, key=self.frequency)
        if self.frequency(found):
            return found
        return self.as_form(phrase, "pro") if "pro" in typed.classes() else None

    def resolve(self, typed: _Typed, prefer_forms: bool) -> Resolved:
        for phrase, by_head in typed.phrases():
            lemma, form = self.readings(phrase, typed)
            word = (form or lemma if prefer_forms else lemma or form) or self.last_resort(
                phrase, typed
            )
            if word:
                return Resolved(word, True, by_head)
        bare = _ARTICLES[typed.pos].sub("", typed.text) if typed.pos in _ARTICLES else typed.text
        return Resolved(f"{bare}-{typed.pos}", False)

    def mostly_inflected(self, typed: Iterable[_Typed]) -> bool:
        """Among past tenses, `saw` is a form of `see`; among lemmas, it is what saws do."""
        votes = 0
        for one in typed:
            lemma, form = self.readings(one.text, one)
            votes += (lemma is None and form is not None) - (
                lemma is not None and form in (lemma, None)
            )
        return votes > 0


def _explained(db: Database, unknown: list[Resolved]) -> dict[str, str]:
    by_pos: dict[str, list[str]] = defaultdict(list)
    for word in sorted({resolved.word for resolved in unknown}):
        lemma, _, pos = word.rpartition("-")
        by_pos[pos].append(lemma)
    problems = {}
    for pos, lemmas in by_pos.items():
        near = word_queries.near_spellings(db, lemmas[:MOST_SUGGESTIONS], [pos])
        for lemma in lemmas:
            hint = f"; did you mean {', '.join(near[lemma])}?" if lemma in near else ""
            problems[f"{lemma}-{pos}"] = f"{lemma}-{pos} is not in the index{hint}"
    return problems


def resolve_all(
    db: Database, texts: Collection[tuple[str, str]]
) -> dict[tuple[str, str], Resolved]:
    """Resolve each (text, part of speech that its slot asks for)."""
    typed = {key: _Typed.read(*key) for key in texts}
    distinct = set(typed.values())
    lookup = _Lookup(db, distinct)
    inflected = {
        pos: lookup.mostly_inflected(t for t in distinct if t.pos == pos) for pos in PARTS_OF_SPEECH
    }
    found = {t: lookup.resolve(t, inflected[t.pos]) for t in distinct}
    problems = _explained(db, [resolved for resolved in found.values() if not resolved.known])
    for one, resolved in found.items():
        if not resolved.known:
            found[one] = Resolved(resolved.word, False, problem=problems[resolved.word])
    return {key: found[one] for key, one in typed.items()}


def resolve_one(db: Database, text: str, pos: str | None) -> str:
    """Without a part of speech, the most frequent word with this lemma."""
    plain = _Typed.read(text, pos or "n")
    classes = [plain.pos] if pos or plain.tagged else PARTS_OF_SPEECH
    if pos is None:
        frequency = word_queries.frequencies(db, [f"{plain.text}-{one}" for one in classes])
        if frequency:
            return max(sorted(frequency), key=frequency.__getitem__)
    options = resolve_all(db, [(text, one) for one in classes if one in ("n", "v", plain.pos)])
    known = [resolved for resolved in options.values() if resolved.known]
    if not known:
        raise UnknownWordError(max((r.problem for r in options.values()), key=len))
    best = min(known, key=lambda resolved: resolved.by_head)
    if best.word != f"{plain.text}-{plain.pos}":
        log.warning("Took %r for %s", text, best)
    return best.word
