"""The function words and endings by which a typed phrase is taken apart, for each language."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...schema import languages
from ...schema.database import Database
from ...schema.languages import Language
from ..roles import index_languages

Words = frozenset[str]


@dataclass(frozen=True)
class Cues:
    """The defaults serve any language: words are then matched by the corpus alone."""

    language: Language
    determiners: Words = frozenset()
    prepositions: Words = frozenset()
    quantities: Words = frozenset()  # nouns that act as determiners before `of`
    # The prepositions that are often something else: part of a verb, or a noun's modifier.
    particles: Words = frozenset()
    clause_starters: Words = frozenset()  # like a preposition, they follow the head of a phrase
    negations: Words = frozenset()
    adverbs: Words = frozenset()  # and other words that may stand before a verb
    # Auxiliaries, by the form of the verb that follows.
    before_base_form: Words = frozenset()
    before_participle: Words = frozenset()
    passive_auxiliaries: Words = frozenset()
    # For forms that neither the corpus nor the dictionary has: (ending, what it replaced).
    endings: Mapping[str, tuple[tuple[str, str], ...]] = field(default_factory=dict, hash=False)


def _words(text: str) -> Words:
    return frozenset(text.split())


ENGLISH = Cues(
    language=Language(languages.ENGLISH),
    determiners=_words(
        "the a an some any this that these those my your his her its our their each every another "
        "several many much few all both more one two three four five six seven eight nine ten"
    ),
    quantities=_words("lot lots plenty couple number dozens hundreds thousands most half"),
    prepositions=_words(
        "about above across after against along among around at before behind below beneath "
        "beside between by down during for from in inside into like near of off on onto out "
        "outside over past through throughout to toward towards under underneath until up upon "
        "with within without"
    ),
    particles=_words("up down out off over along around past inside outside near like"),
    clause_starters=_words("who whom whose which that where and or &"),
    negations=_words("no not never cannot neither nor hardly barely scarcely rarely seldom"),
    adverbs=_words("also always often just already still then soon once sometimes almost even"),
    before_base_form=_words("to do does did will would shall should can could may might must"),
    before_participle=_words("have has had having"),
    passive_auxiliaries=_words("am is are was were be been being get gets got getting"),
    endings={
        "n": (("s", ""), ("es", ""), ("ies", "y")),
        "v": (("s", ""), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e")),
    },
)
OWN_PARTICIPLES = _words(
    "become bet bid broadcast burst cast come cost cut fit hit hurt knit let overcome put quit "
    "read rid run set shed shut slit split spread thrust upset wed wet"
)


def cues_for(db: Database) -> Cues:
    """The cues of the index's languages. Besides English, they come from the languages' files."""
    found = index_languages(db)
    if all(language.code == languages.ENGLISH for language in found):
        return ENGLISH
    return Cues(
        next((language for language in found if language.lower_case), found[0]),
        determiners=frozenset(word for language in found for word in language.articles),
        negations=frozenset(
            word
            for language in found
            for kind in ("negations", "negative_adverbs")
            for word in language.lemmas.get(kind, ())
        ),
        # Auxiliaries and clitics are among these, so `hat gegessen` is not taken for `haben`.
        adverbs=frozenset(word for language in found for word in language.function_words),
        before_base_form=frozenset(w for language in found for w in language.infinitive_markers),
    )
