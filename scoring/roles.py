"""Roles as sets of relations, and which links lead from a given word to a slot's fillers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..queries.fillers import Route
from ..queries.words import relation_counts
from ..schema.database import Database
from ..schema.errors import OptionError, check_choice
from ..schema.languages import ENGLISH, Language, load_language
from ..schema.notes import note
from ..schema.words import VERB_LINK, inverse

VERB = "verb"
# Slots outside the verb's roles: a noun's adjective, and a word's near-synonym.
HEAD, MODIFIER, SIMILAR = "head", "modifier", "similar"

SYNTACTIC = load_language(ENGLISH).roles  # English has every standard role
SEMANTIC = {
    "agent": ("ARG0",),
    "patient": ("ARG1",),
    "recipient": ("ARG2",),
    "instrument": ("ARGM-MNR",),
    "location": ("ARGM-LOC",),
    "time": ("ARGM-TMP",),
}


@dataclass(frozen=True, slots=True)
class Context:
    """A slot to fill, and the participants given so far as (role, word), sorted."""

    slot: str
    given: tuple[tuple[str, str], ...]


def check_definitions(definitions: Mapping[str, Sequence[str] | str]) -> dict[str, tuple[str, ...]]:
    """Return users' roles with their names in lower case and their relations as tuples."""
    checked = {}
    for name, relations in definitions.items():
        name = name.strip().lower()
        listed = relations.split(",") if isinstance(relations, str) else relations
        checked[name] = tuple(dict.fromkeys(filter(None, map(str.strip, listed))))
        if name in ("", VERB, HEAD, MODIFIER, SIMILAR, "role", "filler", "rating"):
            raise OptionError(f"{name!r} cannot name a role. Choose another name.")
    return checked


def _check_relations(
    db: Database, roles: Mapping[str, Sequence[str]], for_this_run: Collection[str]
) -> None:
    """Refuse a mistyped role of this run. A saved one only gets a note: its corpus may follow."""
    known = relation_counts(db)
    for role, relations in roles.items():
        if lacking := [name for name in relations if name not in known]:
            near = [f"obl:{name}" for name in lacking if f"obl:{name}" in known]
            hint = f"Did you mean {', '.join(near)}?" if near else "The view `triples` has all."
            message = f"the index has no relation {', '.join(lacking)} for the role {role}. {hint}"
            if role in for_this_run and (near or len(lacking) == len(relations)):
                raise OptionError(message)
            note("Note: %s", message)


def index_languages(db: Database) -> list[Language]:
    """Return the languages of the chosen corpora.

    Counts that record none, because they were imported or made by version 0.1.0, have English
    relation names.
    """
    codes = {code for segment in db.segments for code in segment.languages or (ENGLISH,)}
    return [load_language(code or ENGLISH) for code in sorted(codes or {ENGLISH})]


def _standard_roles(languages: Sequence[Language]) -> dict[str, tuple[str, ...]]:
    """Return the roles that the languages define. Those of several languages are pooled."""
    pooled = {
        role: tuple(dict.fromkeys(r for one in languages for r in one.roles.get(role, ())))
        for role in SYNTACTIC
    }
    return {role: relations for role, relations in pooled.items() if relations}


class Roles:
    """The standard roles of an index, with those that the user defined."""

    def __init__(self, db: Database, own: Mapping[str, Sequence[str] | str] | None = None) -> None:
        self.db = db
        links = db.manifest.extraction.links
        self.languages = index_languages(db)
        standard = _standard_roles(self.languages) if links == "syntax" else SEMANTIC
        defined = check_definitions({**db.manifest.roles, **(own or {})})
        self.relations = standard | {name: found for name, found in defined.items() if found}
        self.own = {r: some for r, some in self.relations.items() if some != standard.get(r)}
        self.core = {*standard["agent"], *standard["patient"]}
        if self.own and db.segments:
            _check_relations(db, self.own, check_definitions(own or {}))
        # The `verb` link joins the standard agent and patient, so it serves no others.
        self._linked = db.holds_weights or (
            links != "sddm" and all(self.relations[r] == standard[r] for r in ("agent", "patient"))
        )

    def check(self, role: str) -> None:
        """Raise OptionError unless this is a role, or a relation that the index has."""
        if role in SYNTACTIC:
            self.relations_of(role)
        elif not is_relation(role):
            check_choice("role", role, [*self.relations, VERB, MODIFIER])
        elif self.lacks(role):
            raise OptionError(f"the index has no relation {role}. The view `triples` has all.")

    def relations_of(self, role: str) -> tuple[str, ...]:
        """Return a role's relations. A relation such as `obl:for` can stand as a role too."""
        if role in SYNTACTIC and role not in self.relations:
            raise OptionError(
                f"the role {role} has no definition for {' or '.join(map(str, self.languages))}. "
                f"Give its relations with --define-role {role}=obl:X,obl:Y, or save them with "
                "`themafit roles`. `themafit sketch` shows which relations a verb has."
            )
        return self.relations.get(role, (role,))

    @cached_property
    def _in_index(self) -> set[str]:
        return set(relation_counts(self.db))

    def lacks(self, role: str) -> bool:
        """Return whether this is a relation, such as `obl:for`, that the index never saw."""
        return is_relation(role) and role not in self.relations and role not in self._in_index

    def route(
        self, given: str, slot: str, model: str = "deps", filler_pos: tuple[str, ...] = ("n",)
    ) -> Route | None:
        """Return the links that lead from a word in the role `given` to the slot, or None."""
        pos = {VERB: ("v",), MODIFIER: ("j",)}.get(slot, filler_pos)
        if model != "deps":
            return Route(model, pos)
        if HEAD in (given, slot) or MODIFIER in (given, slot):
            return Route("deps", pos, ("amod",)) if (given, slot) == (HEAD, MODIFIER) else None
        if given == VERB:
            return Route("deps", pos, self.relations_of(slot))
        if slot == VERB:
            return Route("deps", pos, tuple(map(inverse, self.relations_of(given))))
        if self._linked and {given, slot} == {"agent", "patient"}:
            return Route("deps", pos, (VERB_LINK if given == "agent" else inverse(VERB_LINK),))
        return Route("coargument", pos, self.relations_of(slot), self.relations_of(given))


def is_relation(role: str) -> bool:
    """Return whether a role is given as one of a verb's oblique relations, such as `obl:for`."""
    return role.partition(":")[0] == "obl"


def pos_of_role(role: str) -> str:
    """Return the part of speech of the words in a role."""
    return {VERB: "v", MODIFIER: "j"}.get(role, "n")
