"""The English texts that ask a language model how well one noun fits one role of one verb.

Brackets mark the word whose probability is taken. Taking the noun's after the verb, and the verb's
after the noun, gives two views of the pair. Each text is asked a second time with a neutral word
in place of the other member, to tell a good fit from a word that is frequent anywhere.

No template makes a verb agree with the noun, so that all of them serve plurals and pronouns.
"""

import re
from dataclasses import dataclass
from functools import cache

from .english import noun_phrase, verb_forms
from .spans import Span

# For a noun after any other preposition: recipients, times, `obl:for` and users' own roles.
OBLIQUE = "oblique"
_NOUN_FORMS = ("the", "a", "plural", "bare")
_PLACEHOLDER = re.compile(r"([{\[]\w+[}\]])")


@dataclass(frozen=True)
class TemplateFrame:
    """The templates of one role.

    `primed` ones start with examples of typical fillers, and are for causal models only, which
    read the examples once for many items. The examples use verbs that are rare in stimuli.
    """

    neutral_verb: str
    neutral_noun: str
    plain: tuple[str, ...]
    primed: tuple[str, ...]

    def templates(self, *, masked: bool) -> tuple[str, ...]:
        """The templates that a masked or a causal model is asked."""
        return self.plain if masked else self.plain + self.primed


FRAMES = {
    "agent": TemplateFrame(
        "do",
        "person",
        plain=(
            "It was {participle} by [the].",
            "He was {participle} by [a].",
            "It is common for {a} to [verb].",
            "{The} had [participle] them.",
            "{Plural} will often [verb].",
        ),
        primed=(
            "Who typically does it?\nWho graduates? A student.\nWho disqualifies? A referee.\n"
            "What erupts? A volcano.\nWho {verbs}? [A].",
            "Who usually does it?\nLand is surveyed by an engineer.\nPlayers are disqualified by a "
            "referee.\nCliffs are eroded by the sea.\nThey are {participle} by [a].",
            "Typical doers:\ngraduating: student\ndisqualifying: referee\nneighing: horse\n"
            "erupting: volcano\n{verbing}: [bare]\n",
            "What does each commonly do?\nA student will graduate.\nA referee will disqualify.\n"
            "A volcano will erupt.\n{A} will [verb].",
        ),
    ),
    "patient": TemplateFrame(
        "have",
        "thing",
        plain=(
            "They {verbed} [the].",
            "People often {verb} [plural].",
            "He was {verbing} [the].",
            "{The} had been [participle].",
            "It is common for {a} to be [participle].",
        ),
        primed=(
            "Everyday actions: recycle a bottle, vaccinate a child, postpone a meeting, "
            "{verb} [a].",
            "Who or what is it usually done to?\nPeople recycle a bottle.\nPeople vaccinate a "
            "child.\nPeople postpone a meeting.\nPeople {verb} [a].",
            "Typical objects:\nrecycled: bottle\nvaccinated: child\npostponed: meeting\n"
            "deported: foreigner\n{participle}: [bare]\n",
            "What is commonly done to each?\nA bottle will be recycled.\nA child will be "
            "vaccinated.\nA meeting will be postponed.\n{A} will be [participle].",
        ),
    ),
    "instrument": TemplateFrame(
        "do things",
        "thing",
        plain=(
            "You can {verb} using [a].",
            "He was {verbing} with [a].",
            "They used {the} to [verb] something.",
            "Use {a} to [verb].",
        ),
        primed=(
            "What do people use?\nTo navigate, they use a compass.\nTo disinfect, they use bleach."
            "\nTo magnify, they use a lens.\nTo {verb}, they use [a].",
            "Everyday actions: navigate with a compass, disinfect with bleach, magnify with a "
            "lens, {verb} with [a].",
            "Typical tools:\nnavigating: compass\ndisinfecting: bleach\nmagnifying: lens\n"
            "{verbing}: [bare]\n",
            "What is each used for?\nA compass can be used to navigate.\nBleach can be used to "
            "disinfect.\nA lens can be used to magnify.\n{A} can be used to [verb].",
        ),
    ),
    "location": TemplateFrame(
        "do things",
        "place",
        plain=(
            "They {verbed} in [the].",
            "The best place to {verb} is [the].",
            "They went to {the} to [verb].",
            "She was in {the}, [verbing].",
        ),
        primed=(
            "Where do people do it?\nPeople enrol at the college.\nPeople sunbathe on the beach.\n"
            "People testify in the courtroom.\nPeople {verb} in [the].",
            "Everyday actions: enrol at a college, sunbathe on a beach, testify in a courtroom, "
            "{verb} at [a].",
            "Typical places:\nenrolling: college\nsunbathing: beach\ntestifying: courtroom\n"
            "{verbing}: [bare]\n",
            "What do people do there?\nAt a college, people enrol.\nOn a beach, people sunbathe.\n"
            "In a courtroom, people testify.\nIn {a}, people [verb].",
        ),
    ),
    OBLIQUE: TemplateFrame(
        "do things",
        "thing",
        plain=(
            "They {verbed} {preposition} [the].",
            "They {verbed} something {preposition} [a].",
            "People often {verb} {preposition} [plural].",
            "It was {preposition} {the} that they [verbed].",
        ),
        primed=(
            "Everyday actions: subscribe to a magazine, emigrate from a country, fidget during a "
            "lecture, {verb} {preposition} [a].",
        ),
    ),
}


def predicts_noun(template: str) -> bool:
    """Whether the word in brackets is the noun, not the verb."""
    return any(f"[{form}]" in template.lower() for form in _NOUN_FORMS)


@cache
def _parts(template: str) -> list[str]:
    return _PLACEHOLDER.split(template)


def fill(template: str, verb: str, noun: str, preposition: str = "") -> Span:
    """Put words of the index into a template. A placeholder with a capital starts a sentence."""
    values = verb_forms(verb) | {"preposition": preposition}
    text, start, stop = "", 0, 0
    for number, part in enumerate(_parts(template)):
        if number % 2 == 0:
            text += part
            continue
        name = part[1:-1]
        if name.lower() in _NOUN_FORMS:
            phrase = noun_phrase(noun, name.lower(), subject=name.istitle())
            words, word = str(phrase), phrase.noun
        else:
            words = word = values[name]
        text += capitalised(words) if name.istitle() else words
        if part.startswith("["):
            start, stop = len(text) - len(word), len(text)
    return Span(text[:start], text[start:stop], text[stop:])


def capitalised(text: str) -> str:
    """The text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]
