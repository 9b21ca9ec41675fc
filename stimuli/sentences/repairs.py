"""Repairs to the parse of an English sentence, for the patterns that experiments are built on."""

from .english import (
    DOUBLE_OBJECT_VERBS,
    NAMED_DAYS,
    OBJECT_CONTROL_VERBS,
    PHASE_VERBS,
    can_be_noun,
    is_time,
    verb_lemma,
    verb_tags,
)
from .gaps import fill_gaps
from .tagging import noun_tag, retag
from .tree import AUXILIARIES, Token, Tree

_NOUN_PLACES = ("nsubj", "nsubjpass", "dobj", "dative")


def repair(tree: Tree) -> None:
    """Apply every repair, in place."""
    for token in tree:
        if token.pos == "ADJ" and token.label in _NOUN_PLACES and can_be_noun(token.lower):
            retag(token, noun_tag(token))  # the invalid, the major
    for token in tree:
        if token.pos == "VERB" and token.label not in AUXILIARIES and token.lemma != "be":
            _settle_lemma(tree, token)
            _prefer_relative_clause(tree, token)
            _settle_infinitive(tree, token)
            _settle_voice(tree, token)
            _settle_objects(tree, token)
    fill_gaps(tree)
    for token in tree:
        if token.label == "prep" and tree[token.head].is_nominal:
            _attach_to_verb(tree, token)


def _settle_lemma(tree: Tree, verb: Token) -> None:
    if verb.lower == "lay" and tree.child(verb, "dobj"):
        verb.lemma = "lay"  # and not the past of "lie"
    elif verb_tags(verb.lower):
        verb.lemma = verb_lemma(verb.lower, verb.tag)


def _prefer_relative_clause(tree: Tree, verb: Token) -> None:
    """ "The report that the boy fired" lacks an object, and so says what was fired."""
    is_that_clause = any(token.lower == "that" for token in tree.children(verb, "mark", "dobj"))
    if verb.label == "acl" and is_that_clause and tree[verb.head].lower != "fact":
        complements = tree.children(verb, "dobj", "ccomp", "acomp", "auxpass")
        is_complete = any(token.lower != "that" for token in complements)
        verb.label = "acl" if is_complete else "relcl"


def _settle_infinitive(tree: Tree, verb: Token) -> None:
    """In "persuaded the runner to drink", the infinitive goes with the verb, not the noun."""
    head = tree[verb.head]
    governor = tree[head.head]
    is_infinitive = verb.label in ("acl", "relcl") and tree[verb.place - 1].lower == "to"
    if is_infinitive and head.label == "dobj" and governor.lemma in OBJECT_CONTROL_VERBS:
        tree.attach(verb, governor, "xcomp")
    elif verb.label == "advcl" and verb.head == verb.place - 2 and head.lemma in PHASE_VERBS:
        verb.label = "xcomp"  # needed to replace


def _settle_voice(tree: Tree, verb: Token) -> None:
    """The voice is in the auxiliary and the verb's form, however odd the meaning."""
    auxiliaries = [t for t in tree.children(verb, *AUXILIARIES) if t.lower != "to"]
    has_by = any(t.lower == "by" and tree.children(t) for t in tree.children(verb, "prep", "agent"))
    is_past = "VBD" in verb_tags(verb.lower) or verb.tag in ("VBN", "VBD")
    if not auxiliaries:
        passive = verb.label == "acl" and is_past and not tree.child(verb, "aux", "nsubj", "mark")
    else:
        passive = auxiliaries[-1].lemma in ("be", "get") and is_past
        if auxiliaries[-1].lower == "'s":
            passive = auxiliaries[-1].label == "auxpass"
        for auxiliary in auxiliaries:
            auxiliary.label = "auxpass" if passive and auxiliary is auxiliaries[-1] else "aux"
    if passive and (auxiliaries or has_by or verb.tag == "VBN"):
        retag(verb, "VBN")
    elif not auxiliaries and verb.tag == "VBN":
        if verb.label in ("ROOT", "relcl") and tree.child(verb, "nsubj") and not has_by:
            retag(verb, "VBD")
        return
    for token in tree.children(verb):
        if token.label in ("nsubj", "nsubjpass"):
            token.label = "nsubjpass" if passive else "nsubj"
        elif token.lower == "by" and token.label in ("prep", "agent") and verb.label != "conj":
            noun = tree.child(token, "pobj")
            token.label = "agent" if passive and not (noun and is_time(noun.lemma)) else "prep"


def _settle_objects(tree: Tree, verb: Token) -> None:
    """Of two bare nouns after a verb like "give", the first is the recipient."""
    labels = ("dobj", "dative", "npadvmod", "oprd", "attr", "dep")
    nouns = [t for t in tree.children(verb, *labels) if t.is_nominal and t.place > verb.place]
    for noun in nouns:
        if is_time(noun.lemma) and _is_adverbial(tree, noun):
            noun.label = "npadvmod"
    nouns = [noun for noun in nouns if not (is_time(noun.lemma) and noun.label == "npadvmod")]
    if len(nouns) == 1 and verb.lemma in DOUBLE_OBJECT_VERBS:
        second = tree.child(nouns[0], "appos")
        if second and not any(t.tag == "," for t in tree.tokens[nouns[0].place : second.place]):
            nouns.append(second)
    if len(nouns) == 2 and verb.lemma in DOUBLE_OBJECT_VERBS and nouns[1].label != "oprd":
        tree.attach(nouns[0], verb, "dative")
        tree.attach(nouns[1], verb, "dobj")
    elif len(nouns) == 1 and nouns[0].label in ("npadvmod", "attr", "dep", "oprd"):
        start = min(token.place for token in (nouns[0], *tree.children(nouns[0])))
        if start == verb.place + 1 and verb.lemma not in ("become", "remain", "seem"):
            nouns[0].label = "oprd" if tree.child(verb, "auxpass") else "dobj"


def _is_adverbial(tree: Tree, noun: Token) -> bool:
    """ "Last year" and "yesterday" say when; "the day" may be an object."""
    markers = {"last", "next", "every", "this", "that", "all", "each", "several"}
    return noun.lower in NAMED_DAYS or any(token.lower in markers for token in tree.children(noun))


def _attach_to_verb(tree: Tree, preposition: Token) -> None:
    """In stimuli, a phrase after the object is nearly always a participant of the verb."""
    if preposition.lower == "of":
        return
    noun = tree[preposition.head]
    while noun.label == "pobj" and tree[noun.head].label in ("prep", "agent", "dative"):
        above = tree[tree[noun.head].head]
        if above.pos == "VERB":
            break
        noun = above
    verb = tree[noun.head] if noun.label == "dobj" else tree[tree[noun.head].head]
    if noun.label in ("dobj", "pobj") and verb.pos == "VERB" and verb.place < noun.place:
        passive = verb.tag == "VBN" and (verb.label == "acl" or tree.child(verb, "auxpass"))
        tree.attach(preposition, verb, "agent" if passive and preposition.lower == "by" else "prep")
