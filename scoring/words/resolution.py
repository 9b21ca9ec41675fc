"""From words as people type them to the words of an index.

A tagger's slips leave rare words such as `children-n` and `john-n` in any large corpus, so it is
not enough that a word exists: the readings of a spelling are weighed by their frequencies.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from ...queries import words as word_queries
from ...schema.database import Database
from ...schema.errors import UnknownWordError
from ...schema.notes import note
from ...schema.words import PARTS_OF_SPEECH
from .typed_words import Typed, inflected_part

MOST_SUGGESTIONS, MOST_NOTED = 200, 5
# How many times as frequent one reading must be to rule out another.
OVER_A_FORM, OVER_A_NOUN, OVER_A_VERB = 20, 50, 250
FEWEST_TRUSTED = 5


@dataclass(frozen=True, slots=True)
class Resolved:
    """`word` is a word of the index if `known`, and otherwise what was looked for."""

    word: str
    known: bool = True
    count: int = 0  # how often the corpus bears this reading out
    rival: str = ""  # another word that may have been meant
    by_head: bool = False
    problem: str = ""

    def __str__(self) -> str:
        return self.word + " (head only)" * self.by_head + " (unknown)" * (not self.known)


class _Lookup:
    """All that the index says about some typed words, fetched at once."""

    def __init__(self, db: Database, typed: Collection[Typed]) -> None:
        phrases = {(phrase, t) for t in typed for phrase, _ in t.phrases()}
        words = {f"{phrase}-{pos}" for phrase, t in phrases for pos in t.classes()}
        words.update(*(t.stems(phrase) for phrase, t in phrases))
        forms = {inflected_part(phrase, t.pos)[0] for phrase, t in phrases}
        self.forms_of: dict[str, dict[str, int]] = defaultdict(dict)
        self.words_of: dict[str, dict[str, int]] = defaultdict(dict)
        for form, word, count in word_queries.form_counts(db, words, forms):
            self.forms_of[word][form] = self.words_of[form][word] = count
        self.prefers_forms = sum(self._vote(t) for t in typed if t.pos == "v") > 0

    def _as_lemma(self, word: str) -> Resolved | None:
        forms = self.forms_of.get(word)
        return Resolved(word, count=sum(forms.values())) if forms else None

    def _as_form(self, phrase: str, pos: str) -> Resolved | None:
        form, particle = inflected_part(phrase, pos)
        return _commonest(
            Resolved(word, count=count)
            for word, count in self.words_of.get(form, {}).items()
            if (lemma := word.removesuffix(f"-{pos}")) not in (word, phrase)
            and inflected_part(lemma, pos)[1] == particle
        )

    def _readings(self, phrase: str, pos: str) -> tuple[Resolved | None, Resolved | None]:
        """As a lemma, and as a form of another. Only a verb such as `saw` can stay both."""
        lemma, form = self._as_lemma(f"{phrase}-{pos}"), self._as_form(phrase, pos)
        if not (lemma and form):
            return lemma, form
        if lemma.count >= OVER_A_FORM * form.count:
            return lemma, None
        if pos == "pro":  # as an argument, `her` is no possessive
            return None, form
        if pos != "v" or phrase.endswith("ing"):
            return (None, form) if form.count > lemma.count else (lemma, None)
        # A real verb shows in its other forms: `sawed`, `sawing`.
        inflected = lemma.count - self.forms_of[lemma.word].get(inflected_part(phrase, pos)[0], 0)
        return (lemma if OVER_A_VERB * inflected >= form.count else None), form

    def _vote(self, verb: Typed) -> int:
        """Among past tenses, `saw` is a form of `see`; among lemmas, it is what saws do."""
        lemma, form = self._readings(verb.bare, "v")
        if form or not lemma:
            return int(not lemma and form is not None)
        base = inflected_part(verb.bare, "v")[0]
        forms = self.forms_of[lemma.word].items()
        past = sum(n for form, n in forms if form != base and not form.endswith(("s", "ing")))
        return -int(OVER_A_NOUN * past > lemma.count)  # `cut` is its own past tense, and abstains

    def _in_class(self, phrase: str, pos: str) -> Resolved | None:
        lemma, form = self._readings(phrase, pos)
        if lemma and form:
            chosen, other = (form, lemma) if self.prefers_forms else (lemma, form)
            return replace(chosen, rival=other.word)
        return lemma or form

    def _phrase(self, phrase: str, typed: Typed) -> Resolved | None:
        if typed.tagged:
            return self._as_lemma(f"{phrase}-{typed.pos}") or self._as_form(phrase, typed.pos)
        own, *others = (self._in_class(phrase, pos) for pos in typed.classes())
        other = _commonest(others)
        if not (own and other):
            return own or _commonest([other, *map(self._as_lemma, typed.stems(phrase))])
        margin = min(OVER_A_NOUN, FEWEST_TRUSTED * own.count)
        if typed.text == typed.bare and other.count >= margin * own.count:  # not: the china
            return replace(other, rival=own.word)
        return replace(own, rival=other.word) if other.count > own.count else own

    def resolve(self, typed: Typed) -> Resolved:
        found = [
            replace(one, by_head=True) if by_head else one
            for phrase, by_head in typed.phrases()
            if (one := self._phrase(phrase, typed))
        ]
        if not found:
            return Resolved(f"{typed.bare}-{typed.pos}", known=False)
        if " " in typed.text and not typed.tagged:  # `look at-v` is a slip, and `icecream-n` too
            most = max(one.count for one in found)
            found = [f for f in found if f.count >= FEWEST_TRUSTED or f.count * OVER_A_NOUN > most]
        return found[0]


def _commonest(readings: Iterable[Resolved | None]) -> Resolved | None:
    return min(filter(None, readings), key=lambda one: (-one.count, one.word), default=None)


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


def _is_doubtful(text: str, resolved: Resolved) -> bool:
    """Letter case never decides between a noun and a name, but the user hears if it disagrees."""
    unlike_the_case = resolved.rival if text.strip().istitle() else resolved.word
    return resolved.rival.endswith("-v") or bool(resolved.rival and unlike_the_case.endswith("-p"))


def _note(what: str, cases: Collection[str]) -> None:
    if cases:
        more = f"; and {len(cases) - MOST_NOTED} more" if len(cases) > MOST_NOTED else ""
        note("%s: %s%s", what, "; ".join(sorted(cases)[:MOST_NOTED]), more)


def _note_doubts(found: Mapping[str, Resolved]) -> None:
    _note(
        "Ambiguous (a suffix such as -v settles it)",
        [f"{t!r} is {r.word}, not {r.rival}" for t, r in found.items() if _is_doubtful(t, r)],
    )


def resolve_all(
    db: Database, texts: Collection[tuple[str, str]]
) -> dict[tuple[str, str], Resolved]:
    """Resolve each (text, part of speech that its slot asks for)."""
    typed = {key: Typed.read(*key) for key in texts}
    lookup = _Lookup(db, distinct := set(typed.values()))
    found = {one: lookup.resolve(one) for one in distinct}
    problems = _explained(db, [resolved for resolved in found.values() if not resolved.known])
    for one, resolved in found.items():
        if not resolved.known:
            found[one] = replace(resolved, problem=problems[resolved.word])
    result = {key: found[one] for key, one in typed.items()}
    _note_doubts({text: resolved for (text, _), resolved in result.items() if resolved.rival})
    heads = [f"{text!r} is {r.word}" for (text, _), r in result.items() if r.by_head]
    _note("Known by the head alone", heads)
    return result


def resolve_one(db: Database, text: str, pos: str | None) -> str:
    """Without a part of speech, the most frequent reading in any."""
    classes = [pos] if pos else [one for one in PARTS_OF_SPEECH if one not in ("p", "pro")]
    lookup = _Lookup(db, typed := {Typed.read(text, one) for one in classes})
    options = [lookup.resolve(one) for one in typed]
    known = [option for option in options if option.known]
    best = _commonest(option for option in known if not option.by_head) or _commonest(known)
    if best is None:
        likely = [option for option in options if option.word.endswith(("-n", "-v"))] or options
        raise UnknownWordError(max(_explained(db, likely).values(), key=len))
    if _is_doubtful(text, best):
        _note_doubts({text: best})
    elif best.word.rpartition("-")[0] != next(iter(typed)).text:
        note("Took %r for %s", text, best)
    return best.word
