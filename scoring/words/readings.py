"""The words of an index that a typed spelling may stand for, by the corpus and the dictionary.

A tagger's slips leave words such as `children-n`, `swum-v` and `taxis-n` (for taxes) in any large
corpus. So it is not enough that a word exists: the readings are weighed by their frequencies.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ...queries import words as word_queries
from ...schema.database import Database
from ...stimuli.inflection import english_lemmas
from .cues import ENGLISH, Cues
from .typed_words import inflected_part

# How many times as frequent one reading must be to rule out another.
OVER_A_RIVAL, OVER_A_FORM, OVER_A_SLIP, OVER_A_VERB = 5, 20, 50, 250
FEWEST_TRUSTED = 5
# A lemma seen this often, in several forms, is no slip, and the dictionary need not be loaded.
CERTAIN = 200


@dataclass(frozen=True, slots=True)
class WordReading:
    """A word of the index that a spelling may stand for."""

    word: str
    count: int  # how often the corpus bears this reading out


def commonest(readings: Iterable[WordReading | None]) -> WordReading | None:
    """The most frequent reading; on a tie, the first in the alphabet."""
    return min(filter(None, readings), key=lambda one: (-one.count, one.word), default=None)


class FormLookup:
    """What the index and the dictionary say about some pairs of phrase and part of speech.

    With `are_lemmas`, a few phrases that the index has as lemmas are looked up no further.
    """

    def __init__(
        self, db: Database, cues: Cues, wanted: Collection[tuple[str, str]], *, are_lemmas: bool
    ) -> None:
        self.cues = cues
        self.forms_of: dict[str, dict[str, int]] = defaultdict(dict)
        self.words_of: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)  # by form and pos
        self._listed: dict[tuple[str, str], list[str]] = {}
        words = {f"{phrase}-{pos}" for phrase, pos in wanted}
        # A lookup by form reads every form of the index. Many words read most of them anyway.
        if are_lemmas and len(words) <= word_queries.FEW_WORDS:
            self._fetch(db, words, ())
            if words <= self.forms_of.keys():
                return
        words.update(*(self._stems(*one) for one in wanted))
        self._fetch(db, words, {form for one in wanted for form in self._inflecting(*one)})
        in_dictionary = ("n", "v") if cues is ENGLISH else ()
        self._listed = {
            (phrase, pos): self._dictionary(phrase, pos)
            for phrase, pos in wanted
            if pos in in_dictionary and not self._certain(phrase, pos)
        }
        if more := set().union(*self._listed.values()) - words:
            self._fetch(db, more, ())

    def _fetch(self, db: Database, words: Collection[str], forms: Collection[str]) -> None:
        for form, word, count in word_queries.form_counts(db, words, forms):
            self.forms_of[word][form] = count
            self.words_of[form, word.rpartition("-")[2]][word] = count

    def _inflecting(self, phrase: str, pos: str) -> list[str]:
        """The parts of a phrase that may be inflected: of `picked up` or `iptal etti`, the verb."""
        if pos != "v":
            return [phrase]
        tokens = phrase.split(" ")
        return tokens[:1] if self.cues is ENGLISH else [tokens[0], tokens[-1]]

    def _stems(self, phrase: str, pos: str) -> list[str]:
        """The words that the phrase would be a regular form of."""
        endings = self.cues.endings.get(pos, ()) if len(phrase) > 4 else ()
        return [f"{phrase[: -len(e)]}{old}-{pos}" for e, old in endings if phrase.endswith(e)]

    def _certain(self, phrase: str, pos: str) -> bool:
        lemma = self.as_lemma(f"{phrase}-{pos}")
        if not lemma or self.as_form(phrase, pos):
            return False
        return lemma.count - self._base_count(lemma.word) >= CERTAIN

    def _dictionary(self, phrase: str, pos: str) -> list[str]:
        form, particle = inflected_part(phrase, pos)
        return [f"{lemma}{particle}-{pos}" for lemma in english_lemmas(form, pos)]

    def _base_count(self, word: str) -> int:
        """How often the word was seen uninflected, where a lemmatiser cannot go wrong."""
        lemma, _, pos = word.rpartition("-")
        return self.forms_of[word].get(inflected_part(lemma, pos)[0], 0)

    def as_lemma(self, word: str) -> WordReading | None:
        """The word itself, if the index has it."""
        forms = self.forms_of.get(word)
        return WordReading(word, sum(forms.values())) if forms else None

    def as_form(self, phrase: str, pos: str) -> WordReading | None:
        """The other word to which the corpus most often gave this form."""
        own = f"{phrase}-{pos}"
        found = [
            WordReading(word, count)
            for form in self._inflecting(phrase, pos)
            for word, count in self.words_of.get((form, pos), {}).items()
            if word != own and (pos != "v" or self._has_same_rest(word[:-2], phrase, form))
        ]
        return commonest(found) if found else None

    def _has_same_rest(self, lemma: str, phrase: str, form: str) -> bool:
        """Whether a verb's lemma has the particle or noun that stands beside the typed form."""
        rest = [token for token in phrase.split(" ") if token != form]
        if self.cues is ENGLISH:
            return lemma.split(" ")[1:] == rest
        if not rest:
            return " " not in lemma
        beside = " ".join(rest)
        return lemma.startswith(beside) or lemma.endswith(" " + beside)  # macht auf: aufmachen

    def as_regular_form(self, phrase: str, pos: str) -> WordReading | None:
        """The word that is left without a regular ending."""
        return commonest(map(self.as_lemma, self._stems(phrase, pos)))

    def dictionary_word(self, phrase: str, pos: str) -> str:
        """The name for a word that the index lacks: its lemma, if the dictionary has one."""
        own, listed = f"{phrase}-{pos}", self._listed.get((phrase, pos))
        return listed[0] if listed and own not in listed else own

    def readings(self, phrase: str, pos: str) -> list[WordReading]:
        """The live readings in one part of speech, the likeliest first."""
        by_corpus = self._by_corpus(phrase, pos)
        if (phrase, pos) not in self._listed:
            return by_corpus
        most = max((reading.count for reading in by_corpus), default=0)
        listed = filter(None, map(self.as_lemma, self._listed[phrase, pos]))
        found = [one for one in listed if is_trusted(one.count, most) or one in by_corpus]
        if not found:
            return self._mended(by_corpus, phrase, pos)
        if len(found) == 1:
            return found
        found.sort(key=lambda one: (-self._base_count(one.word), -one.count, one.word))
        found[1:] = [one for one in found[1:] if _skeleton(one.word) != _skeleton(found[0].word)]
        if pos == "v" and len(found) > 1 and any(one.word == f"{phrase}-v" for one in found):
            return self._verb_or_form(phrase, found)
        least = self._base_count(found[0].word) / OVER_A_RIVAL
        return [found[0], *(one for one in found[1:] if self._base_count(one.word) > least)]

    def _mended(self, by_corpus: list[WordReading], phrase: str, pos: str) -> list[WordReading]:
        """Outside the dictionary, `texted` is `text-v`, though the corpus has `texte-v`."""
        if len(by_corpus) != 1 or self._listed[phrase, pos]:
            return by_corpus
        stems = filter(None, map(self.as_lemma, self._stems(phrase, pos)))
        return [max([*by_corpus, *stems], key=lambda one: self._base_count(one.word))]

    def _by_corpus(self, phrase: str, pos: str) -> list[WordReading]:
        lemma, form = self.as_lemma(f"{phrase}-{pos}"), self.as_form(phrase, pos)
        if not (lemma and form):
            return [only] if (only := lemma or form) else []
        if lemma.count >= OVER_A_FORM * form.count:
            return [lemma]
        if pos == "pro":  # as an argument, `her` is no possessive
            return [form]
        if pos != "v" or phrase.endswith("ing"):
            return [form if form.count > lemma.count else lemma]
        return self._verb_or_form(phrase, [lemma, form])

    def _verb_or_form(self, phrase: str, readings: list[WordReading]) -> list[WordReading]:
        """Is `saw` a verb of its own, a form of another, or both? A real verb has other forms."""
        lemma = next(one for one in readings if one.word == f"{phrase}-v")
        other = next(one for one in readings if one is not lemma)
        as_form = self.forms_of[other.word].get(inflected_part(phrase, "v")[0], 0)
        if as_form and lemma.count >= OVER_A_FORM * as_form:
            return [lemma]
        inflected = lemma.count - self._base_count(lemma.word)
        return [lemma, other] if OVER_A_VERB * inflected >= max(as_form, 1) else [other]

    def is_own_past_tense(self, word: str) -> bool:
        """Whether a verb, like `cut`, is hardly ever seen with a past ending."""
        base, forms = word.removesuffix("-v").partition(" ")[0], self.forms_of[word]
        past = sum(
            n for form, n in forms.items() if form != base and not form.endswith(("s", "ing"))
        )
        return OVER_A_SLIP * past <= sum(forms.values())


def _skeleton(word: str) -> str:
    """The same for two spellings of one word: instal and install, housewife and house-wife."""
    return re.sub(r"(.)\1|-", r"\1", word)


def is_trusted(count: int, most: int) -> bool:
    """Whether a reading is more than a slip, beside the most frequent one."""
    return count >= FEWEST_TRUSTED or count * OVER_A_SLIP > most
