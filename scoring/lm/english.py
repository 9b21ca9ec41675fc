"""The forms that English words take in a template: inflections, articles and pronouns' cases."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from ...schema.words import split_word

# Articles go by sound: an hour, an x-ray, a union, a ewe.
_TAKES_AN = re.compile(
    r"(?!uni(?![mn]|de)|u[bfklrstv][aeiou]|eu|ewe|once|one\b)[aeiou]|heir|hono|honest|hour|[fhlmnrsx]-"
)
_PRONOUNS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
_SUBJECT_CASE = {objective: subject for subject, objective in _PRONOUNS.items()}
_PLURAL_ONLY = {"people", "police", "cattle", "clergy", "vermin", "livestock"}
# Where the library's first choice is not the everyday one.
_USUAL_FORMS = {
    ("person", "NNS"): "people",
    ("fish", "NNS"): "fish",
    ("bear", "VBN"): "borne",
    ("wake", "VBN"): "woken",
}


@dataclass(frozen=True)
class Phrase:
    """A noun with its article, which is "" or ends in a space."""

    article: str
    noun: str

    def __str__(self) -> str:
        return self.article + self.noun


@lru_cache(maxsize=100_000)
def _inflect(lemma: str, tag: str) -> str:
    """The form of one word with a Penn Treebank tag."""
    from lemminflect import getInflection

    return _USUAL_FORMS.get((lemma, tag)) or (getInflection(lemma, tag) or (lemma,))[0]


@cache
def _mass_nouns() -> frozenset[str]:
    lines = Path(__file__).with_name("mass_nouns.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@lru_cache(maxsize=100_000)
def verb_forms(word: str) -> dict[str, str]:
    """The forms of a verb such as `pick up-v`, by their names in the templates."""
    verb, space, particle = split_word(word)[0].partition(" ")
    tags = {"verbs": "VBZ", "verbed": "VBD", "participle": "VBN", "verbing": "VBG"}
    forms = {"verb": verb} | {name: _inflect(verb, tag) for name, tag in tags.items()}
    return {name: form + space + particle for name, form in forms.items()}


def noun_phrase(word: str, form: str, *, subject: bool = False) -> Phrase:
    """A noun, name or pronoun of the index in a form: `the`, `a`, `plural` or `bare`.

    Names and pronouns take no article. Mass nouns and plurals, such as `soap` and `scissors`,
    take no `a`.
    """
    lemma, pos = split_word(word)
    if pos == "p":
        return Phrase("", lemma.title())
    if pos == "pro":
        return Phrase("", (_SUBJECT_CASE if subject else _PRONOUNS).get(lemma, lemma))
    if form in ("the", "bare"):
        return Phrase("the " if form == "the" else "", lemma)
    modifiers, space, head = lemma.rpartition(" ")
    plural = _inflect(head, "NNS")
    if head in _mass_nouns() or head in _PLURAL_ONLY or _is_plural(head, plural):
        return Phrase("", lemma)
    if form == "plural":
        return Phrase("", modifiers + space + plural)
    return Phrase("an " if _TAKES_AN.match(lemma) else "a ", lemma)


def _is_plural(noun: str, plural: str) -> bool:
    return (
        bool(re.search("[^siua]s$", noun))
        and plural != noun + "es"
        and noun not in ("series", "species")
    )
