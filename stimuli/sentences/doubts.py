"""What a user should look at in a row: the texts of the column `check`."""

from collections.abc import Iterator, Mapping

from .clauses import Clause
from .english import CONTENT_NOUNS, is_time
from .gaps import stranded_preposition
from .names import NAMES_LIKE_MASS_NOUNS
from .tree import AUXILIARIES, SUBJECTS, Token, Tree


def noun_doubts(tree: Tree, participant: Token, written: Token) -> Iterator[str]:
    """Where the noun that is written in the column may not be the participant that is meant."""
    if written.label == "compound":
        yield f"{written.text!r} is only the start of '{written.text} {tree[written.head].text}'"
    elif written is not participant:
        yield f"'{participant.text} of {written.text}' is read as {written.text!r}"
    elif written.place == 0 and written.text in NAMES_LIKE_MASS_NOUNS:
        yield f"{written.text!r} is read as a name (for the noun, write it in lower case)"


def clause_doubts(
    tree: Tree, clause: Clause, critical: Token | None, places: Mapping[str, int]
) -> Iterator[str]:
    """Faults of the parse that bear on this clause, and what its roles cannot express."""
    verb = clause.verb
    last = max(verb.place, *places.values(), 0)
    near = {verb.place, verb.head, *places.values()}
    for place, cause in tree.faults:
        if critical is None or place <= last or place in near or tree[place].head in near:
            yield f"doubtful parse: {cause}"
            break
    negators = [t for t in tree.tokens[:last] if t.lower == "no" and t.head in places.values()]
    if (clause.negated or negators) and "verb" in places:
        yield "the negation is ignored"
    if not tree.faults:
        yield from _unplaced_nouns(tree, clause)
    if "obl:by" in places and not clause.nouns("obj") and verb.lower.endswith("ed"):
        yield f"{verb.text!r} is read as active, but may be passive"
    if critical and critical.place >= verb.place:
        yield from _settled_later(tree, clause, critical)


def _unplaced_nouns(tree: Tree, clause: Clause) -> Iterator[str]:
    """Earlier nouns that the clause should have a role for."""
    verb, earlier = clause.verb, tree.tokens[: clause.verb.place]
    has_agent = clause.passive or clause.nouns("nsubj") or tree.child(verb, *SUBJECTS)
    if (
        not has_agent
        and verb.label != "ROOT"
        and not clause.nouns("obl:with")
        and any(token.is_nominal for token in earlier)
    ):
        yield f"no agent of {verb.text!r} was found"
    placed = {participant.noun for participant in clause.participants}
    antecedent = tree[verb.head]
    is_that_clause = tree[antecedent.place + 1].lower == "that"
    if antecedent.lemma in CONTENT_NOUNS and is_that_clause and antecedent in clause.nouns("obj"):
        yield f"{antecedent.text!r} may be no participant, if the clause says what it was"
    if verb.label == "relcl" and antecedent.is_noun and antecedent not in placed:
        elsewhere = tree.child(verb, "xcomp", "ccomp") or any(t.lower == "whose" for t in earlier)
        if not (elsewhere or is_time(antecedent.lemma)):
            yield f"no role was found for {antecedent.text!r}"


def _settled_later(tree: Tree, clause: Clause, critical: Token) -> Iterator[str]:
    """Where the roles rest on words that the reader has not yet seen."""
    verb = clause.verb
    is_reduced = clause.passive and not tree.child(verb, *AUXILIARIES) and tree[verb.head].is_noun
    if is_reduced and critical is verb and verb.lower.endswith("ed"):
        yield f"at {verb.text!r}, a reader may still take {tree[verb.head].text!r} for the agent"
    particle = tree.child(verb, "prt")
    if particle and critical is not verb and particle.place > critical.place:
        yield (
            f"{particle.text!r} comes after the critical word "
            f"(write '{verb.lower} {particle.lower}' under verb to count it)"
        )
    preposition = stranded_preposition(tree, verb)
    if preposition and preposition.place > critical.place:
        yield f"a role rests on {preposition.text!r}, which comes after the critical word"
