"""The paper's two prompts: "A horse is something that is whipped", "A thief is someone who ..."."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ...queries.words import form_counts
from ...schema.database import Database
from ...schema.words import split_word
from ..wordnet.senses import WordNet
from .words import Word

Forms = Mapping[str, int]

_SAME_PARTICIPLE = re.compile(
    "(re|un|up|in|be|over|under|out|off|mis|broad|fore|proof)?"
    "(bet|bid|burst|cast|come|cost|cut|hit|hurt|let|put|quit|read|rid|run|set|shed|shut|slit|split"
    "|spread|thrust)"
)
# In order of preference: `sung` to `sang`, `taken` to `took`, and any of them to `taked`.
_PARTICIPLE_ENDINGS = (("un", "ung", "unk", "wum"), ("en", "wn", "rn", "ne", "ain"), ("",))
_LEAST_FORM_SHARE = 0.1
_VOWEL_SOUND = re.compile("(?!uni|us[aeu]|ut[ei]|ur[aei]|eu|ewe|one|once)[aeiou]|hour|heir|hono")
# Below this share of plurals, a noun of the class takes no article.
_MASS_BELOW = {"person": 0.0, "animal": 0.0, "artifact": 0.01, "substance": 0.2, "food": 0.15}
_OTHERWISE_MASS_BELOW = 0.04


class Prompts:
    """Participles and articles come from the forms that the corpus has."""

    def __init__(self, db: Database, wordnet: WordNet, words: Iterable[str]) -> None:
        self._wordnet = wordnet
        self._forms: dict[str, dict[str, int]] = defaultdict(dict)
        for form, word, count in form_counts(db, set(words)):
            self._forms[word][form] = count

    def __call__(self, verb: Word, noun: Word) -> str:
        head, _, particle = verb.shown.partition(" ")
        done = f"{participle(head, self._forms[verb.indexed])} {particle}".strip()
        subject, is_person = self._subject(noun)
        kind = "someone who" if is_person else "something that"
        return f"{subject[0].upper()}{subject[1:]} is {kind} is {done}."

    def _subject(self, noun: Word) -> tuple[str, bool]:
        """The noun phrase, and whether it is a person."""
        (lemma, pos), forms = split_word(noun.indexed), self._forms[noun.indexed]
        if pos != "n":  # a name or a pronoun
            return noun.shown, True
        if not forms:  # published sets have plurals, such as `orders`
            phrase = lemma = self._wordnet.base_noun(lemma) or lemma
        elif noun.shown == lemma:
            phrase = lemma
        else:  # known by its head, which takes the singular
            phrase = " ".join(lemma if part in forms else part for part in noun.shown.split())
        noun_class = self._wordnet.noun_class(lemma)
        counted = {phrase if form == lemma else form: count for form, count in forms.items()}
        return noun_phrase(phrase, noun_class, counted), noun_class == "person"


def participle(verb: str, forms: Forms) -> str:
    """The verb's past participle, from its forms in the corpus or else by rule."""
    if _SAME_PARTICIPLE.fullmatch(verb):
        return verb
    present = {verb, verb + "s", verb + "es", verb[:-1] + "ies", "has"}
    past = {
        form: count
        for form, count in forms.items()
        if form.isalpha() and form not in present and not form.endswith(("ing", "eth", "est"))
    }
    usual = [form for form in sorted(past) if past[form] >= _LEAST_FORM_SHARE * sum(past.values())]
    for endings in _PARTICIPLE_ENDINGS:
        if found := [form for form in usual if form.endswith(endings)]:
            return max(found, key=past.__getitem__)
    return re.sub("(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def noun_phrase(noun: str, noun_class: str | None, forms: Forms) -> str:
    """The noun with `a` or `an`, unless it is so seldom plural that it must be a mass noun."""
    total = sum(forms.values())
    plurals = total - forms.get(noun, 0)
    if plurals < total * _MASS_BELOW.get(noun_class or "", _OTHERWISE_MASS_BELOW):
        return noun
    return f"{'an' if _VOWEL_SOUND.match(noun) else 'a'} {noun}"
