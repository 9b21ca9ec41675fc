"""Questions, relative clauses and clefts: find the place that a fronted noun has left empty."""

from .english import DOUBLE_OBJECT_VERBS, PHASE_VERBS, PREPOSITIONAL_VERBS, is_time
from .tree import SUBJECTS, Token, Tree

_WH_DETERMINERS = ("which", "what", "whose")
RELATIVE_PRONOUNS = ("that", "which", "who", "whom")


def fill_gaps(tree: Tree) -> None:
    """Attach each fronted phrase and relative pronoun where it is understood."""
    for token in tree:
        if token.lower in _WH_DETERMINERS or token.lower in ("who", "whom", "that", "how"):
            _fill_gap(tree, token)
    _repair_cleft(tree)


def stranded_preposition(tree: Tree, verb: Token) -> Token | None:
    """The verb's preposition whose noun stands earlier, as in "the bed that she slept in"."""
    owners = [verb, *tree.children(verb, "dobj")]
    for token in (child for owner in owners for child in tree.children(owner)):
        if token.pos not in ("ADP", "ADV", "PART", "SCONJ"):
            continue
        objects = tree.children(token, "pobj", "pcomp", "prep")
        if token.place < verb.place or any(each.place > token.place for each in objects):
            continue
        if objects or (token.label in ("prep", "agent", "dative") and token.pos == "ADP"):
            return token
        prepositional = f"{verb.lemma} {token.lower}" in PREPOSITIONAL_VERBS
        never_particle = token.lower in ("with", "for", "from", "to", "at", "into")
        if token.label in ("prt", "advmod", "xcomp") and (prepositional or never_particle):
            return token
    return None


def _fronted_phrase(tree: Tree, opener: Token) -> list[Token]:
    """The tokens of "which old sailor", "how many apples" or "whom"; its head is the last."""
    place = opener.place + 1
    if opener.lower == "how":
        if tree[place].lower not in ("many", "much"):
            return []
    elif opener.lower not in _WH_DETERMINERS or (
        opener.lower == "which" and _is_relative(tree, opener)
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


def _is_relative(tree: Tree, which: Token) -> bool:
    """Whether "which" stands for the noun before it. Not so in "told the man which bus it was"."""
    place = which.place - 1
    while tree[place].tag in (",", "IN"):
        place -= 1
    new_phrase = tree[which.place + 1].is_noun and tree[which.place + 2].tag in (
        "DT",
        "PRP",
        "PRP$",
    )
    return tree[place].is_noun and not new_phrase


def _fill_gap(tree: Tree, opener: Token) -> None:
    """In "which customer the waitress had served", the fronted noun is the missing object."""
    phrase = _fronted_phrase(tree, opener)
    if not phrase:
        return
    if (preposition := tree[opener.place - 1]).pos == "ADP":
        if len(phrase) > 1 and opener.label == "pobj":  # with which brush
            tree.attach(phrase[-1], preposition, "pobj")
            tree.attach(opener, phrase[-1], "det")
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
    gap = find_gap(tree, verb, filler)
    if gap is None and filler.is_noun and not is_time(filler.lemma) and filler.lemma != "way":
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


def find_gap(tree: Tree, verb: Token, filler: Token) -> tuple[Token, str] | None:
    """The head and the label of the empty place in a clause, or in the clauses that it governs."""
    if preposition := stranded_preposition(tree, verb):
        tree.attach(preposition, verb, "agent" if preposition.label == "agent" else "prep")
        preposition.pos, preposition.tag = "ADP", "IN"
        return preposition, "pobj"
    if is_time(filler.lemma) or filler.lemma == "way":
        return None
    objects = [token for token in tree.children(verb, "dobj") if token.place > verb.place]
    passive = tree.child(verb, "auxpass")
    for inner in tree.children(verb, "xcomp", "ccomp"):
        if inner.pos != "VERB" or inner.place < verb.place:
            continue
        if inner.label == "ccomp" and not tree.child(inner, *SUBJECTS):
            return inner, "nsubjpass" if tree.child(inner, "auxpass") else "nsubj"
        takes_object = inner.label == "xcomp" and verb.lemma not in PHASE_VERBS
        if (objects or passive or not takes_object) and (gap := find_gap(tree, inner, filler)):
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
            pronoun = next((t for t in tree.children(verb) if t.lower in RELATIVE_PRONOUNS), None)
            if focus and pronoun and focus.place < pronoun.place < verb.place:
                if pronoun.label == "mark" and not find_gap(tree, verb, pronoun):
                    continue
                tree.attach(verb, focus, "relcl")
                _fill_gap(tree, pronoun)
