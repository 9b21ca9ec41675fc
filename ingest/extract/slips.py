"""Repairs of the systematic slips that parsers make in English, once the trees have UD's shape.

They are applied to the schemes that parsers write (spaCy, Stanford, Malt). In Universal
Dependencies treebanks, the labels are taken as they are.
"""

import numpy as np

from ..arrays import Array, run_starts
from .labels import Label
from .tags import BE, FINITE, ING_FORM, PAST_PARTICIPLE, PAST_TENSE, RELATIVE
from .trees import Trees


def _with_later_sibling(trees: Trees, tokens: Array) -> Array:
    """Return those of the tokens whose head has a later one among them too."""
    tokens = tokens[np.argsort(trees.head[tokens], kind="stable")]
    found: Array = tokens[:-1][~run_starts(trees.head[tokens])[1:]]
    return found


def keep_nearest_subject(trees: Trees) -> None:
    """Of two subjects before one verb, the earlier belongs elsewhere: "his name I never heard"."""
    subjects = trees.labelled(Label.NSUBJ, Label.NSUBJ_PASS)
    trees.label[_with_later_sibling(trees, subjects[subjects < trees.head[subjects]])] = Label.DEP


def repair_voice(trees: Trees) -> None:
    """Mend the voice of "he's eaten the cake", "is confined" and "had her hair cut"."""
    has_object = trees.governs_label(Label.OBJ)
    auxiliaries = trees.labelled(Label.AUX_PASS)
    auxiliaries = auxiliaries[has_object[trees.head[auxiliaries]]]
    perfects = auxiliaries[trees.has_form(auxiliaries, ("'s", "’s"))]
    trees.label[perfects] = Label.AUX
    subjects = trees.labelled(Label.NSUBJ_PASS)
    is_active = trees.governs(perfects) & ~trees.governs_label(Label.AUX_PASS)
    trees.label[subjects[is_active[trees.head[subjects]]]] = Label.NSUBJ

    auxiliaries = trees.labelled(Label.AUX)
    verbs = trees.head[auxiliaries]
    passive = trees.has(auxiliaries, BE) & trees.has(verbs, PAST_PARTICIPLE) & ~has_object[verbs]
    auxiliaries = auxiliaries[passive]
    trees.label[auxiliaries[~trees.has_form(auxiliaries, ("'s", "’s", "ai"))]] = Label.AUX_PASS

    verbs = trees.labelled(Label.CCOMP)
    verbs = verbs[trees.listed(trees.head[verbs], "causatives") & (verbs > trees.head[verbs])]
    unchanged = trees.listed(verbs, "unchanged_participles") & ~trees.has(verbs, ING_FORM)
    verbs = verbs[trees.has(verbs, PAST_TENSE) | unchanged]
    trees.cues[verbs] = trees.cues[verbs] & ~np.uint16(FINITE) | PAST_PARTICIPLE


def repair_adverbial_objects(trees: Trees) -> None:
    """Relabel the objects in "met last week" and "went home" as obliques."""
    objects = trees.labelled(Label.OBJ)
    verbs = trees.head[objects]
    modifiers = trees.labelled(Label.DET, Label.AMOD)
    modifiers = modifiers[trees.listed(trees.head[modifiers], "time_nouns")]
    dated = trees.governs(modifiers[trees.listed(modifiers, "time_determiners")])[objects]
    time = (dated | trees.listed(objects, "days")) & ~trees.listed(verbs, "time_verbs")
    has_particle = trees.governs_label(Label.COMPOUND_PRT)[verbs]
    intransitive = trees.listed(verbs, "intransitive_verbs") & ~has_particle  # went home
    trees.label[objects[time | intransitive]] = Label.OBL


def repair_speakers(trees: Trees) -> None:
    """In '"No," said the chef', the noun after the verb is its subject."""
    objects = trees.labelled(Label.OBJ)
    objects = objects[trees.listed(trees.head[objects], "speech_verbs")]
    verbs = trees.head[objects]
    quotes = trees.labelled(Label.CCOMP)
    after_quote = trees.governs(quotes[quotes < trees.head[quotes]])[verbs]
    speaker = after_quote & (objects > verbs)
    speaker &= ~trees.governs_label(Label.NSUBJ, Label.NSUBJ_PASS)[verbs]
    trees.label[objects[speaker & ~trees.is_labelled(verbs, Label.CONJ)]] = Label.NSUBJ


def repair_double_objects(trees: Trees) -> None:
    """Tell a recipient from a patient or a predicate, where a verb seems to have two objects."""
    objects = trees.labelled(Label.OBJ)
    verbs = trees.head[objects]
    ditransitive = trees.listed(verbs, "ditransitive_verbs")
    reduced = trees.is_labelled(verbs, Label.ACL) & trees.has(verbs, PAST_PARTICIPLE)
    reduced &= ~trees.governs_label(Label.NSUBJ, Label.AUX)[verbs]
    passive = trees.governs_label(Label.AUX_PASS)[verbs] | reduced
    person = trees.listed(objects, "personal_pronouns")
    trees.label[objects[passive & ditransitive & person]] = Label.IOBJ  # letters were sent him
    firsts = _with_later_sibling(trees, objects[ditransitive & (objects > verbs)])
    before_determiner = trees.is_labelled(firsts + 1, Label.DET, Label.NMOD_POSS)
    trees.label[firsts[before_determiner | trees.listed(firsts, "personal_pronouns")]] = Label.IOBJ
    trees.label[objects[passive & ~ditransitive]] = Label.XCOMP  # was elected president

    fronted = trees.labelled(Label.IOBJ)
    fronted = fronted[trees.has(fronted, RELATIVE)]  # the letter that she sent me
    recipients = objects[person & trees.governs(fronted)[verbs]]
    trees.label[fronted[trees.governs(recipients)[trees.head[fronted]]]] = Label.OBJ
    trees.label[recipients] = Label.IOBJ


def repair_purpose_clauses(trees: Trees) -> None:
    """In "she bought a knife to cut it", the knife is not the subject of "cut"."""
    verbs = trees.labelled(Label.XCOMP)
    heads = trees.head[verbs]
    infinitive = trees.governs_label(Label.AUX, Label.MARK)[verbs]
    controls = trees.listed(heads, "object_control", "subject_control")
    trees.label[verbs[infinitive & trees.governs_label(Label.OBJ)[heads] & ~controls]] = Label.ADVCL


def repair_agents(trees: Trees) -> None:
    """A parser labels "by hand" and "by noon" as agents too."""
    agents = trees.labelled(Label.OBL_AGENT)
    trees.label[agents[trees.listed(agents, "no_agents", "time_nouns")]] = Label.OBL


def repair_idioms(trees: Trees) -> None:
    """Relabel "in order", "in addition" and "at length" as adverbials: they name no place."""
    markers = trees.labelled(Label.CASE)
    nouns = trees.head[markers]
    idiom = (nouns == markers + 1) & trees.listed(nouns, "idiom_nouns")
    markers = markers[idiom & trees.is_labelled(nouns, Label.OBL)]
    markers = markers[trees.has_form(markers, ("in", "In", "on", "On", "at", "At"))]
    trees.label[trees.head[markers]] = Label.ADVMOD


_REPAIRS = (
    keep_nearest_subject,
    repair_voice,
    repair_adverbial_objects,
    repair_speakers,
    repair_double_objects,
    repair_purpose_clauses,
    repair_agents,
    repair_idioms,
)


def repair_slips(trees: Trees) -> None:
    """Apply every repair, if the language is English: they rest on its tags and word lists."""
    for repair in _REPAIRS if trees.language.penn_tags else ():
        repair(trees)
