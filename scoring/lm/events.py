"""Items as events, and the English sentences that ask how their participants go together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...schema.words import split_word
from ..roles import SEMANTIC, SYNTACTIC, VERB, Context, Roles
from .english import Phrase, noun_phrase, verb_forms
from .spans import Span
from .templates import FRAMES, OBLIQUE, capitalised

_PREPOSITIONS = {"recipient": "to", "instrument": "with", "location": "in", "time": "during"}
_ROLE_OF_RELATION = {
    relations[0]: role for table in (SYNTACTIC, SEMANTIC) for role, relations in table.items()
}
_ORDER = ("agent", "patient", OBLIQUE, "instrument", "location")
# Places that one is on or at, not in.
_USUAL_PREPOSITION = {
    **dict.fromkeys(
        [
            "balcony",
            "battlefield",
            "beach",
            "boat",
            "bridge",
            "bus",
            "campus",
            "court",
            "deck",
            "farm",
            "floor",
            "highway",
            "hill",
            "island",
            "lawn",
            "mountain",
            "pavement",
            "pier",
            "plane",
            "platform",
            "playground",
            "porch",
            "road",
            "roof",
            "runway",
            "shelf",
            "ship",
            "sidewalk",
            "sofa",
            "couch",
            "stage",
            "street",
            "table",
            "track",
            "train",
            "wall",
        ],
        "on",
    ),
    **dict.fromkeys(
        [
            "airport",
            "concert",
            "desk",
            "funeral",
            "meeting",
            "party",
            "station",
            "university",
            "wedding",
            "zoo",
        ],
        "at",
    ),
}


class RoleFiller(NamedTuple):
    """A noun of the index in a role. `frame` names the role's templates."""

    frame: str
    preposition: str
    noun: str


class LmEvent(NamedTuple):
    """A verb, the participant whose fit is asked for, and the participants that are given."""

    verb: str
    candidate: RoleFiller
    given: tuple[RoleFiller, ...] = ()


def participant(role: str, noun: str) -> RoleFiller:
    """The role is a standard one, or a relation such as `obl:for`."""
    if role.startswith("obl:"):
        return RoleFiller(OBLIQUE, role.removeprefix("obl:").replace("_", " "), noun)
    preposition = _PREPOSITIONS.get(role, "")
    if role == "location":
        preposition = _USUAL_PREPOSITION.get(split_word(noun)[0], preposition)
    return RoleFiller(role if role in FRAMES else OBLIQUE, preposition, noun)


def events_of(context: Context, candidate: str, roles: Roles) -> list[LmEvent]:
    """The item as an event. For the slot `verb`, one event for each participant.

    The list is empty if no template fits: the item has no verb, or a role has no preposition.
    """
    words = dict(context.given) | {context.slot: candidate}
    verb = words.pop(VERB, None)
    names = {role: _standard_name(role, roles) for role in words}
    if verb is None or not all(n in SYNTACTIC or n.startswith("obl:") for n in names.values()):
        return []
    known = {role: participant(names[role], noun) for role, noun in words.items()}
    return [
        LmEvent(verb, known[role], tuple(one for other, one in known.items() if other != role))
        for role in known
        if context.slot in (role, VERB)
    ]


def _standard_name(role: str, roles: Roles) -> str:
    """A role that the user defined goes by its first relation."""
    if role not in roles.own:
        return role
    relation = roles.own[role][0]
    return relation if relation.startswith("obl:") else _ROLE_OF_RELATION.get(relation, "")


@dataclass(frozen=True)
class Style:
    """One way to put a whole event. `agent_last` ends in the agent, for when that is predicted."""

    examples: str  # for causal models only
    article: str
    nobody: str  # the subject when no agent is given
    predicate: str
    agent_last: str


STYLES = (
    Style("", "the", "they", "{verbed}", "The one that {verbed}{rest} was "),
    Style(
        "Typical events:\nA librarian will shelve a book.\nA vet will vaccinate a puppy with a "
        "syringe.\nA witness will testify in a courtroom.\n",
        "a",
        "someone",
        "will {verb}",
        "The one most likely to {verb}{rest} is ",
    ),
)


def sentence(
    style: Style, verb: str, given: Sequence[RoleFiller], target: RoleFiller, *, masked: bool
) -> Span:
    """A sentence with the verb and the given participants, which ends in the target's noun."""

    def phrase(one: RoleFiller, *, subject: bool = False) -> Phrase:
        return noun_phrase(one.noun, style.article, subject=subject)

    def lead_in(one: RoleFiller) -> str:
        return f" {one.preposition} " if one.preposition else " "

    forms = verb_forms(verb)
    ordered = sorted(given, key=lambda one: _ORDER.index(one.frame))
    agent = next((one for one in ordered if one.frame == "agent"), None)
    others = [one for one in ordered if one is not agent]
    rest = "".join(f"{lead_in(one)}{phrase(one)}" for one in others)
    subject = capitalised(str(phrase(agent, subject=True)) if agent else style.nobody)
    clause = f"{subject} {style.predicate.format(**forms)}"
    if target.frame == "agent":
        before = style.agent_last.format(rest=rest, **forms)
    elif target.frame == "patient" and others:  # an object cannot follow them, so they come first
        before = capitalised(rest.lstrip()) + ", " + _uncapitalised(clause, agent) + " "
    else:
        before = clause + rest + lead_in(target)
    last = phrase(target)
    return Span(("" if masked else style.examples) + before + last.article, last.noun, ".")


def _uncapitalised(clause: str, agent: RoleFiller | None) -> str:
    keeps_capital = agent and (agent.noun.endswith("-p") or agent.noun == "i-pro")
    return clause if keeps_capital else clause[:1].lower() + clause[1:]
