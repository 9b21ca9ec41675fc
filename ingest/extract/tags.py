"""Word classes and cues, and the tags, features and word lists that give them."""

from collections.abc import Mapping

# The classes below WORD_CLASSES are words of the index; those below NOMINALS are noun-like.
NOUN, NAME, PRONOUN, VERB, ADJECTIVE, ADVERB = range(6)
NOMINALS, WORD_CLASSES = 3, 6
SUFFIXES = ("n", "p", "pro", "v", "j", "r")
ADPOSITION, AUXILIARY, OTHER_NOMINAL, OTHER, UNKNOWN = range(6, 11)

# A cue is one bit that says something about a token, whichever column it was read from.
BE, RELATIVE, WH_WORD, INDEFINITE, NOT_PERSONAL, NEGATION, GENITIVE, ANIMATE = (
    1 << n for n in range(8)
)
PENN_TAG, PAST_PARTICIPLE, PAST_TENSE, ING_FORM, FINITE, INFINITIVE, PASSIVE, ACTIVE = (
    1 << n for n in range(8, 16)
)


def _classes(groups: Mapping[int, str]) -> dict[str, int]:
    return {name: value for value, names in groups.items() for name in names.split()}


def _cues(groups: Mapping[int, str]) -> dict[str, int]:
    cues: dict[str, int] = {}
    for cue, names in groups.items():
        for name in names.split():
            cues[name] = cues.get(name, 0) | cue
    return cues


def _verb_tags(*endings: str) -> str:
    return " ".join(stem + ending for stem in ("VB", "VV", "VH") for ending in endings)


UNIVERSAL_TAGS = _classes(
    {
        NOUN: "NOUN",
        NAME: "PROPN",
        PRONOUN: "PRON",
        VERB: "VERB",
        ADJECTIVE: "ADJ",
        ADVERB: "ADV",
        ADPOSITION: "ADP",
        AUXILIARY: "AUX",
        OTHER_NOMINAL: "NUM",
        OTHER: "CCONJ CONJ DET INTJ PART PRT PUNCT SCONJ SPACE SYM X",
    }
)
# Penn's tags and TreeTagger's. Where they share a tag, they agree on the class.
PENN_TAGS = _classes(
    {
        NOUN: "NN NNS",
        NAME: "NNP NNPS NP NPS",
        PRONOUN: "PRP PRP$ PP PP$",
        VERB: _verb_tags("", "D", "G", "N", "P", "Z"),
        ADJECTIVE: "JJ JJR JJS",
        ADVERB: "RB RBR RBS WRB",
        ADPOSITION: "IN TO IN/that",
        AUXILIARY: "MD",
        OTHER_NOMINAL: "CD DT WDT WP EX",
        OTHER: "CC FW LS PDT POS RP SYM UH WP$ SENT HYPH NFP ADD AFX GW XX _SP "
        ". , : ( ) `` '' \" $ # -LRB- -RRB-",
    }
)
PENN_CUES = _cues(
    {
        PENN_TAG: _verb_tags("", "D", "G", "N", "P", "Z"),
        PAST_PARTICIPLE: _verb_tags("N"),
        PAST_TENSE: _verb_tags("D"),
        ING_FORM: _verb_tags("G"),
        FINITE: _verb_tags("D", "P", "Z"),
        GENITIVE: "POS PRP$ PP$ WP$",
        RELATIVE: "WDT",
        NOT_PERSONAL: "WDT WP WP$ EX DT PDT",
    }
)
# German's STTS tags, and French TreeTagger's.
OTHER_TAG_CUES = _cues(
    {
        RELATIVE: "PRELS REL",
        NOT_PERSONAL: "PRELS PRELAT REL PDS PWS",
        PAST_PARTICIPLE: "VVPP",
        FINITE: "VVFIN VAFIN VMFIN",
    }
)
# The lists of a language's file that give a cue. The rules ask for the other lists by name.
LIST_CUES = {
    "be": BE,
    "relative_pronouns": RELATIVE | NOT_PERSONAL,
    "question_words": WH_WORD,
    "impersonal_pronouns": NOT_PERSONAL,
    "indefinite_pronouns": INDEFINITE,
    "negations": NEGATION,
    "genitive_markers": GENITIVE,
}


def parse_features(text: str) -> dict[str, str]:
    """Split a FEATS cell, such as `Case=Ins|Number=Sing`. Odd parts are ignored."""
    return dict(part.split("=", 1) for part in text.strip().split("|") if "=" in part)


def _verb_form_cue(features: Mapping[str, str], passive_participles: bool) -> int:
    form, voice = features.get("VerbForm"), features.get("Voice", "")
    if form == "Part" and "Pass" in voice:
        return PAST_PARTICIPLE
    if form == "Part" and (voice == "Act" or features.get("Tense") == "Pres"):
        return ING_FORM
    if form == "Part":
        return PAST_PARTICIPLE if passive_participles else ACTIVE
    if form == "Fin" or (form is None and "Mood" in features):
        return FINITE
    return INFINITIVE if form else 0


def feature_cues(features: Mapping[str, str], passive_participles: bool) -> int:
    """Return the cues that a token's Universal Dependencies features give."""
    voice, kinds = features.get("Voice", ""), set(features.get("PronType", "").split(","))
    conditions = {
        PASSIVE: "Pass" in voice,  # Turkish has CauPass too
        ACTIVE: voice in ("Act", "Mid"),
        RELATIVE: "Rel" in kinds,
        NOT_PERSONAL: bool(kinds & {"Rel", "Int", "Dem"}) and "Prs" not in kinds,
        # Czech marks the polarity of adverbs such as "nedávno", which negate no verb.
        NEGATION: features.get("Polarity") == "Neg" and "Degree" not in features,
        ANIMATE: features.get("Animacy") in ("Anim", "Hum"),
    }
    cues = sum(cue for cue, holds in conditions.items() if holds)
    return cues | _verb_form_cue(features, passive_participles)
