"""What a typed word or phrase may stand for, before any corpus is asked. The cues are English."""

import re
from dataclasses import dataclass

from ...schema.words import normalise, split_word

ARTICLES = {"n": re.compile(r"^(the|an?|some|his|her|their) "), "v": re.compile(r"^to ")}
_AUXILIARIES = re.compile(
    r"^((am|is|are|was|were|be|been|being|has|have|had|having|do|does|did|will|would|shall|should"
    r"|can|could|may|might|must|not|cannot|\w+n['’]t) )+"
)
_PREPOSITIONS = {"of", "in", "on", "at", "with", "from", "for", "by", "to", "under", "near"}
# For forms that the corpus never had: an ending, and what it may have replaced.
_ENDINGS = {
    "n": (("s", ""), ("es", ""), ("ies", "y")),
    "v": (("s", ""), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e")),
}


@dataclass(frozen=True)
class Typed:
    text: str
    bare: str  # without its article
    pos: str
    tagged: bool  # the user wrote the suffix, and so means exactly this lemma

    @staticmethod
    def read(text: str, pos: str) -> "Typed":
        lemma, suffix = split_word(re.sub(r"[ \t\r\n]+", " ", normalise(text)).strip(" "))
        pos = suffix or pos
        bare = ARTICLES[pos].sub("", lemma) if pos in ARTICLES else lemma
        return Typed(lemma, bare, pos, suffix is not None)

    def phrases(self) -> list[tuple[str, bool]]:
        """What to look for, best first, and whether it is only the head."""
        parts = [part for part in re.split(r"[\s_-]", self.bare) if part]
        whole = dict.fromkeys([self.text, self.bare, *(g.join(parts) for g in (" ", "-", ""))])
        heads = dict.fromkeys(self._heads(parts) if len(parts) > 1 else ())
        return [(p, False) for p in whole if p] + [(p, True) for p in heads if p not in whole]

    def _heads(self, parts: list[str]) -> list[str]:
        if self.pos == "v" and "-" not in self.bare:  # was picking up
            main = _AUXILIARIES.sub("", " ".join(parts))
            return [main, main.partition(" ")[0]]
        if self.pos == "n":  # a cup of tea
            ends = (at for at, part in enumerate(parts[:-1]) if at and part in _PREPOSITIONS)
            parts = parts[: next(ends, None)]
        return parts[-1:]

    def classes(self) -> tuple[str, ...]:
        return ("n", "pro", "p") if self.pos == "n" and not self.tagged else (self.pos,)

    def stems(self, phrase: str) -> list[str]:
        """The words that the phrase would be a regular form of."""
        endings = () if self.tagged or len(phrase) <= 4 else _ENDINGS.get(self.pos, ())
        return [f"{phrase[: -len(e)]}{old}-{self.pos}" for e, old in endings if phrase.endswith(e)]


def inflected_part(phrase: str, pos: str) -> tuple[str, str]:
    """`picked up` is a form of `pick up-v` by its first word."""
    form, space, particle = phrase.partition(" ") if pos == "v" else (phrase, "", "")
    return form, space + particle
