"""Repairs to the parse of an English sentence, for the patterns that experiments are built on."""

from .english import (
    DOUBLE_OBJECT_VERBS,
    PHASE_VERBS,
    PREPOSITIONAL_VERBS,
    TIME_NOUNS,
    verb_lemma,
    verb_tags,
)
from .tagging import retag
from .tree import AUXILIARIES, SUBJECTS, Token, Tree

_WH_DETERMINERS = ("which", "what", "whose")
_RELATIVE_PRONOUNS = ("that", "which", "who", "whom")


def repair(tree: Tree) -> None:
    """Apply every repair, in place."""
    for token in tree:
        if token.pos == "VERB" and token.label not in AUXILIARIES:
            token.lemma = (
                verb_lemma(token.lower, token.tag) if verb_tags(token.lower) else token.lemma
            )
            _settle_voice(tree, token)
            _settle_objects(tree, token)
    for token in tree:
        if token.lower in _WH_DETERMINERS or token.lower in ("who", "whom", "that", "how"):
            _fill_gap(tree, token)
    _repair_cleft(tree)
    for token in tree:
        if token.label == "prep" and tree[token.head].is_nominal:
            _attach_to_verb(tree, token)


def stranded_preposition(tree: Tree, verb: Token) -> Token | None:
    """The verb's preposition whose noun stands earlier, as in "the bed that she slept in"."""
    owners = [verb, *tree.children(verb, "dobj")]
    for token in (child for owner in owners for child in tree.children(owner)):
        objects = tree.children(token, "pobj", "pcomp", "prep")
        if token.place < verb.place or any(each.place > token.place for each in objects):
            continue
        if token.label in ("prep", "agent", "dative") and token.pos == "ADP":
            return token
        prepositional = f"{verb.lemma} {token.lower}" in PREPOSITIONAL_VERBS
        never_particle = token.lower in ("with", "for", "from", "to", "at", "into")
        if token.label in ("prt", "advmod", "xcomp") and (prepositional or never_particle):
            return token
    return None


def _settle_voice(tree: Tree, verb: Token) -> None:
    """The voice is in the auxiliary and the verb's form, however odd the meaning."""
    auxiliaries = [t for t in tree.children(verb, *AUXILIARIES) if t.lower != "to"]
    has_by = any(t.lower == "by" and tree.children(t) for t in tree.children(verb, "prep", "agent"))
    is_past = "VBD" in verb_tags(verb.lower) or verb.tag in ("VBN", "VBD")
    if not auxiliaries:
        passive = verb.label == "acl" and is_past and not tree.child(verb, "aux")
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
            token.label = "agent" if passive and not (noun and _is_time(noun)) else "prep"


def _is_time(noun: Token) -> bool:
    return noun.lemma.lower() in TIME_NOUNS


def _settle_objects(tree: Tree, verb: Token) -> None:
    """Of two bare nouns after a verb like "give", the first is the recipient."""
    labels = ("dobj", "dative", "npadvmod", "oprd", "attr", "dep")
    nouns = [t for t in tree.children(verb, *labels) if t.is_nominal and t.place > verb.place]
    for noun in nouns:
        if _is_time(noun) and _is_adverbial(tree, noun):
            noun.label = "npadvmod"
    nouns = [noun for noun in nouns if not (_is_time(noun) and noun.label == "npadvmod")]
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
    named = noun.lower in ("yesterday", "today", "tomorrow", "tonight")
    return named or any(token.lower in markers for token in tree.children(noun))


def _fronted_phrase(tree: Tree, opener: Token) -> list[Token]:
    """The tokens of "which old sailor", "how many apples" or "whom"; its head is the last."""
    place = opener.place + 1
    if opener.lower == "how":
        if tree[place].lower not in ("many", "much"):
            return []
    elif opener.lower not in _WH_DETERMINERS or (
        opener.lower == "which" and _antecedent(tree, opener)
    ):
        return [opener]
    while tree[place].tag in ("JJ", "JJR", "JJS") or tree[place].label == "amod":
        place += 1
    first = tree[place]
    while tree[place].is_noun and tree[place].pos == first.pos:
        place += 1
        if tree[place - 1].tag == "NNS" or tree[place - 1].label in ("dobj", "pobj"):
            break
    if opener.lower == "what" and first.is_noun and tree[place - 1].label in SUBJECTS:
        return [opener] if opener.label != "det" else tree.tokens[opener.place : place]
    return tree.tokens[opener.place : place] if first.is_noun else [opener]


def _antecedent(tree: Tree, pronoun: Token) -> Token | None:
    place = pronoun.place - 1
    while tree[place].tag in (",", "IN"):
        place -= 1
    return tree[place] if tree[place].is_noun else None


def _fill_gap(tree: Tree, opener: Token) -> None:
    """In "which customer the waitress had served", the fronted noun is the missing object."""
    phrase = _fronted_phrase(tree, opener)
    if not phrase or tree[opener.place - 1].pos == "ADP":
        return
    filler, following = phrase[-1], tree.tokens[phrase[-1].place + 1 :]
    verb = _clause_verb(tree, following)
    if verb is None or verb.pos != "VERB" or following[0].lower == "of":
        return
    subjects = [t for t in tree.children(verb, *SUBJECTS) if filler.place < t.place < verb.place]
    if not subjects:
        return
    if opener.lower == "that" and (
        verb.label != "relcl" or verb.head > opener.place or opener.label == "det"
    ):
        return
    gap = _find_gap(tree, verb, filler)
    if gap is None and filler.is_noun and not _is_time(filler) and filler.lemma != "way":
        gap = verb, "dobj"  # a second object, which is then reported as a fault
    if gap is None:
        return
    if len(phrase) > 1 and opener.lower != "whose":
        _attach_question(tree, opener, verb)
    tree.attach(filler, *gap)
    for token in phrase[:-1]:
        label = "compound" if token.is_noun else "amod"
        tree.attach(
            token, filler, {"which": "det", "what": "det", "whose": "poss"}.get(token.lower, label)
        )
    if opener.lower == "that":
        opener.pos, opener.tag = "PRON", "WDT"


def _clause_verb(tree: Tree, following: list[Token]) -> Token | None:
    """The verb whose subject is the first noun phrase of these tokens."""
    for token in following:
        if token.label in ("nsubj", "nsubjpass"):
            return tree[token.head]
        if token.tag[0] == "W" or (token.pos == "VERB" and token.label != "amod"):
            return None
    return None


def _attach_question(tree: Tree, opener: Token, verb: Token) -> None:
    asking = tree[opener.place - 1]
    if asking.pos == "VERB":
        tree.attach(verb, asking, "ccomp")


def _find_gap(tree: Tree, verb: Token, filler: Token) -> tuple[Token, str] | None:
    """The head and the label of the empty place in a clause, or in the clauses that it governs."""
    if preposition := stranded_preposition(tree, verb):
        tree.attach(preposition, verb, "agent" if preposition.label == "agent" else "prep")
        preposition.pos, preposition.tag = "ADP", "IN"
        return preposition, "pobj"
    if _is_time(filler) or filler.lemma == "way":
        return None
    objects = [token for token in tree.children(verb, "dobj") if token.place > verb.place]
    passive = tree.child(verb, "auxpass")
    for inner in tree.children(verb, "xcomp", "ccomp"):
        if inner.pos != "VERB" or inner.place < verb.place:
            continue
        if inner.label == "ccomp" and not tree.child(inner, *SUBJECTS):
            return inner, "nsubjpass" if tree.child(inner, "auxpass") else "nsubj"
        takes_object = inner.label == "xcomp" and verb.lemma not in PHASE_VERBS
        if (objects or passive or not takes_object) and (gap := _find_gap(tree, inner, filler)):
            return gap
    if not objects and not passive:
        return verb, "dobj"
    if verb.lemma in DOUBLE_OBJECT_VERBS and not tree.child(verb, "dative"):
        if passive or objects[0].tag == "PRP" or objects[0].pos == "PROPN":
            for recipient in objects:
                recipient.label = "dative"
            return verb, "dobj"
        return verb, "dative"
    return None


def _repair_cleft(tree: Tree) -> None:
    """ "It was the dog that barked" is read as a relative clause on the dog."""
    for copula in tree:
        if copula.lemma != "be" or tree[copula.place - 1].lower != "it":
            continue
        focus = tree.child(copula, "attr")
        for verb in tree.children(copula, "ccomp", "relcl", "advcl") if focus else ():
            pronoun = next((t for t in tree.children(verb) if t.lower in _RELATIVE_PRONOUNS), None)
            if focus and pronoun and focus.place < pronoun.place < verb.place:
                if pronoun.label == "mark" and not _find_gap(tree, verb, pronoun):
                    continue
                tree.attach(verb, focus, "relcl")
                _fill_gap(tree, pronoun)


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
