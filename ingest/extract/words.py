"""Which tokens are words of the index, and how each is spelled: `pick up-v`, `aufmachen-v`."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schema.languages import Language
from ..arrays import Array, group_rows, where
from .labels import Label
from .tags import AUXILIARY, BE, GENITIVE, OTHER, PENN_TAG, PRONOUN, SUFFIXES, VERB, WORD_CLASSES
from .token_types import lower_cased
from .trees import NONE, Trees


@dataclass
class TokenForms:
    """The distinct pairs of a word and a form, and which of them each token is."""

    number: Array  # by token; NONE if the token is no word
    words: pa.Array
    forms: pa.Array
    frequency: Array


def drop_function_words(trees: Trees) -> None:
    """Reclassify auxiliaries, copulas and adpositions as no words, whatever their tags."""
    # Some taggers call every "have" and "do" an auxiliary, even with an object.
    verbs = trees.head[trees.labelled(Label.OBJ)]
    trees.word_class[verbs[(trees.word_class[verbs] == AUXILIARY) & ~trees.has(verbs, BE)]] = VERB
    # Penn tags do not tell a linking "be" from the "be" of "there is".
    be = where(trees.cues & (BE | PENN_TAG) == BE | PENN_TAG)
    trees.word_class[be] = np.where(trees.governs_label(Label.EXPL)[be], VERB, AUXILIARY)
    trees.word_class[trees.labelled(Label.AUX, Label.AUX_PASS, Label.COP)] = AUXILIARY
    markers = trees.labelled(Label.CASE, Label.FIXED)
    trees.word_class[markers[trees.word_class[markers] == VERB]] = OTHER  # according to
    genitives = markers[trees.has(markers, GENITIVE)]
    trees.label[genitives[trees.is_labelled(genitives, Label.CASE)]] = Label.DEP  # at the baker's


def promote_light_verbs(trees: Trees) -> None:
    """Make the verb the head where a treebank attaches it to its noun, as Turkish ones do."""
    verbs = trees.labelled(Label.COMPOUND_LVC)
    verbs = verbs[(trees.word_class[verbs] == VERB) | trees.listed(verbs, "light_verbs")]
    verbs = trees.first_per_head(verbs[trees.word_class[trees.head[verbs]] != VERB])
    trees.word_class[verbs] = VERB
    trees.promote(verbs, Label.COMPOUND_LVC)


def _take_verb_parts(trees: Trees) -> Array:
    """Return each verb's particle or light-verb noun, which is then no word of its own."""
    parts = trees.labelled(Label.COMPOUND_PRT, Label.COMPOUND_LVC)
    parts = parts[trees.word_class[trees.head[parts]] == VERB]
    particle = trees.is_labelled(parts, Label.COMPOUND_PRT)
    # Some treebanks label a reflexive pronoun, such as Spanish "se", as a particle.
    reflexive = particle & (trees.word_class[parts] == PRONOUN)
    reflexive |= particle & (trees.language.particles == "none")
    trees.label[parts[reflexive]] = Label.EXPL_PV
    parts = trees.first_per_head(parts[~reflexive])
    trees.word_class[parts] = OTHER
    return parts


def _join(verb: str, part: str, is_particle: bool, language: Language) -> str:
    if not is_particle:
        return f"{part} {verb}" if language.light_verbs == "after" else f"{verb} {part}"
    if language.particles == "prefix":  # some treebanks' lemmas have the prefix already
        return verb if verb.startswith(part) else part + verb
    return f"{verb} {part}"


def _complex_verbs(trees: Trees, parts: Array) -> tuple[Array, Array, pa.Array]:
    """Number the distinct verbs with a part. Return (each part's number, verb entries, lemmas)."""
    types, verbs = trees.types, trees.entry[trees.head[parts]]
    is_particle = trees.is_labelled(parts, Label.COMPOUND_PRT)
    first, number = group_rows([verbs, trees.entry[parts], is_particle.astype(np.int8)])
    entries = trees.entry[parts[first]]
    spelled = types.lemmas.take(types.lemma[entries])
    if trees.language.particles == "prefix":  # Dutch "mee" has the lemma "met"
        forms = lower_cased(types.form.take(entries), trees.language)
        spelled = pc.if_else(pa.array(is_particle[first]), forms, spelled)
    columns = (types.lemmas.take(types.lemma[verbs[first]]), spelled, pa.array(is_particle[first]))
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    lemmas = [_join(verb, part, particle, trees.language) for verb, part, particle in rows]
    return number, verbs[first], pa.array(lemmas, pa.string())


def number_words(trees: Trees) -> TokenForms:
    """Spell the words, joining each verb with its particle or light-verb noun."""
    types, parts = trees.types, _take_verb_parts(trees)
    complex_verb, complex_entries, complex_lemmas = _complex_verbs(trees, parts)
    plain = len(types.lemma)
    pair = trees.entry.copy()
    pair[trees.head[parts]] = plain + complex_verb
    tokens = where(trees.word_class < WORD_CLASSES)
    pair = pair.take(tokens)
    counts = np.bincount(pair, minlength=plain + len(complex_entries))
    used = where(counts)
    entries = np.append(np.arange(plain), complex_entries)[used]
    lemma = np.append(types.lemma, len(types.lemmas) + np.arange(len(complex_entries)))[used]
    lemmas = pa.concat_arrays([types.lemmas, complex_lemmas]).take(lemma)
    # A token whose type is no word, or that has a part, was made a verb by the rules.
    word_class = types.word_class[entries]
    word_class[(word_class >= WORD_CLASSES) | (used >= plain)] = VERB
    number = np.full(trees.size, NONE, np.int32)
    number[tokens] = (np.cumsum(counts > 0) - 1).take(pair)
    words = pc.binary_join_element_wise(lemmas, pa.array(SUFFIXES).take(word_class), "-")
    forms = lower_cased(types.form.take(entries), trees.language)
    return TokenForms(number, words, forms, counts[used])
