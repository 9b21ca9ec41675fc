"""What the rules need to know of each distinct token: its lemma, its class and a few cues."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array, encode, normalised, truth
from ..read.layouts import Layout
from ..read.rows import WORD_FIELDS, split_span

# The classes below WORD_CLASSES are words of the index; those below NOMINALS are noun-like.
NOUN, NAME, PRONOUN, VERB, ADJECTIVE, ADVERB = range(6)
NOMINALS, WORD_CLASSES = 3, 6
SUFFIXES = ("n", "p", "pro", "v", "j", "r")
ADPOSITION, AUXILIARY, OTHER_NOMINAL, OTHER, UNKNOWN = range(6, 11)

BE, GET, BY, THERE, RELATIVE, WH_WORD, ADVERBIAL_NOUN, INDEFINITE = (1 << n for n in range(8))
NOT_PERSONAL, NEGATION, PENN_TAG, PAST_PARTICIPLE, PAST_TENSE, ING_FORM, GENITIVE = (
    1 << n for n in range(8, 15)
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
_TAG_CUES = _cues(
    {
        PENN_TAG: _verb_tags("", "D", "G", "N", "P", "Z"),
        PAST_PARTICIPLE: _verb_tags("N"),
        PAST_TENSE: _verb_tags("D"),
        ING_FORM: _verb_tags("G"),
        GENITIVE: "POS PRP$ PP$ WP$",
        RELATIVE: "WDT PRELS REL",
        NOT_PERSONAL: "WDT WP WP$ EX DT PDT PRELS PRELAT REL PDS PWS",
    }
)
_RELATIVES = "who whom which that der welcher qui que lequel quien cual che cui die dat som"
_LEMMA_CUES = _cues(
    {
        BE: "be am is are was were been being 's 're 'm ’s ’re ’m",
        GET: "get gets got gotten getting",
        BY: "by",
        THERE: "there",
        RELATIVE: _RELATIVES + " který który который",
        WH_WORD: "where when why how whose whereby wherein what",
        # "The day he arrived" does not say that he arrived the day.
        ADVERBIAL_NOUN: "time times day days night morning evening year years week month hour "
        "minute moment instant way ways manner reason reasons place",
        INDEFINITE: "someone somebody something anyone anybody anything everyone everybody "
        "everything nobody noone no-one nothing",
        NOT_PERSONAL: _RELATIVES + " what whose whatever whoever whichever this these those there",
        NEGATION: "not n't n’t",
        GENITIVE: "'s ' ’s ’",
    }
)
_NO_LEMMA = pa.array(["_", "", "<unknown>", "-PRON-"])


@dataclass
class Lexicon:
    """One entry for each distinct token."""

    form: pa.Array
    lemma: Array  # a number in `lemmas`
    lemmas: pa.Array
    word_class: Array
    cues: Array
    lacks_lemma: Array


def _look_up(strings: pa.Array, table: Mapping[str, int], default: int) -> Array:
    places = pc.index_in(strings, pa.array(list(table))).fill_null(len(table))
    found: Array = np.array([*table.values(), default], np.uint16).take(places.to_numpy())
    return found


def _word_classes(tags: list[tuple[Array, pa.Array]], cues: Array) -> Array:
    """By universal tag where there is one, else by Penn tag, in whichever column they stand."""
    word_class = np.full(len(cues), UNKNOWN, np.uint8)
    for table in (PENN_TAGS, UNIVERSAL_TAGS):
        for codes, names in reversed(tags):
            found = _look_up(names, table, UNKNOWN).take(codes)
            word_class = np.where(found == UNKNOWN, word_class, found).astype(np.uint8)
    # What UPOS and Penn tags classify differently is settled by the lemma.
    word_class[(word_class == PRONOUN) & (cues & NOT_PERSONAL > 0)] = OTHER_NOMINAL
    word_class[(word_class == NOUN) & (cues & INDEFINITE > 0)] = PRONOUN
    word_class[(word_class == ADVERB) & (cues & NEGATION > 0)] = OTHER
    return word_class


def build_lexicon(tokens: pa.Array, layout: Layout) -> Lexicon:
    fields = split_span(tokens, layout, WORD_FIELDS)
    form = fields["form"]
    given = fields.get("lemma", pa.repeat("", len(form)))
    lacking = pc.and_(pc.is_in(given, _NO_LEMMA), pc.not_equal(given, form))
    lemma, lemmas = encode(normalised(pc.if_else(lacking, form, given)))
    coded = (encode(fields[name]) for name in ("upos", "xpos") if name in fields)
    tags = [(codes, pc.ascii_trim_whitespace(names)) for codes, names in coded]
    cues = _look_up(lemmas, _LEMMA_CUES, 0).take(lemma)
    for codes, names in tags:
        cues |= _look_up(names, _TAG_CUES, 0).take(codes)
    word_class = _word_classes(tags, cues)
    cues[(word_class == NOUN) | (word_class == VERB)] &= ~np.uint16(RELATIVE)  # English "die"
    word_class[truth(pc.equal(lemmas, ""))[lemma]] = OTHER
    return Lexicon(form, lemma, lemmas, word_class, cues, truth(lacking))
