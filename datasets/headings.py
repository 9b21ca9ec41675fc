"""What people call the roles, and the other columns of an item."""

import re
from collections.abc import Collection

from themafit.datasets.sheets import Sheet, is_number
from themafit.schema.errors import InputError

_SLOT_ALIASES = {
    "agent": "agents subj subject sbj nsubj a0 arg0",
    "patient": "patients obj object dobj direct_object theme a1 arg1",
    "recipient": "recipients iobj indirect_object",
    "instrument": "instruments instr inst am_mnr argm_mnr",
    "location": "locations loc am_loc argm_loc",
    "verb": "verbs predicate",
}
# Slots of a word that is no verb, which is given in the column `head`.
_HEAD_SLOT_ALIASES = {"modifier": "amod", "similar": ""}
_OTHER_ALIASES = {
    "role": "roles slot relation",
    "filler": "fillers noun nouns candidate",
    "rating": "ratings mean_rating mean_rat mean score",
    "pair": "pair_id",
    "plausible": "is_plausible",
    "head": "",
}
# Columns of the published layouts, which mark a header and have no meaning by themselves.
_LAYOUT_HEADINGS = {"word1", "word2", "cong_patient", "incong_patient", "context_had"}
# Unlike `agent` or `score`, these are unlikely to be a stimulus or a role label.
_SURE_HEADINGS = {"verb", "filler", "role"} | _LAYOUT_HEADINGS
_TRUE = ("1", "1.0", "1,0", "yes", "y", "true", "t", "plausible")
_FALSE = ("0", "0.0", "0,0", "no", "n", "false", "f", "implausible")
_PARTICIPANT_CODE = re.compile(r"(?:s|p|sub|subj|subject)?[-_ ]?\d+", re.IGNORECASE)

HEAD_SLOTS = frozenset(_HEAD_SLOT_ALIASES)
TRUTH = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
# PropBank gives these a different meaning with each verb.
VERB_SPECIFIC_LABELS = {"a2": 2, "arg2": 2, "a3": 3, "arg3": 3, "a4": 4, "arg4": 4}


def spelling(text: str) -> str:
    """One spelling for `AM-LOC`, `am loc` and R's `AM.LOC`."""
    return re.sub(r"[\s._:-]+", "_", text.casefold()).strip("_#")


def _by_alias(aliases: dict[str, str]) -> dict[str, str]:
    return {alias: name for name, others in aliases.items() for alias in [name, *others.split()]}


class Vocabulary:
    """The built-in names together with a user's own roles, which win over aliases."""

    def __init__(self, extra_roles: Collection[str] = ()) -> None:
        own = {spelling(role): role for role in extra_roles}
        self.slots = list(dict.fromkeys([*_SLOT_ALIASES, *extra_roles]))
        self._roles = _by_alias(_SLOT_ALIASES | _HEAD_SLOT_ALIASES) | own
        self._headings = _by_alias(_SLOT_ALIASES | _OTHER_ALIASES) | own

    def role(self, text: str) -> str | None:
        return self._roles.get(spelling(text))

    def is_role_label(self, text: str) -> bool:
        return self.role(text) is not None or spelling(text) in VERB_SPECIFIC_LABELS

    def is_header(self, row: list[str]) -> bool:
        spellings = set(map(spelling, row))
        known = {self._headings[word] for word in spellings if word in self._headings}
        known |= spellings & _LAYOUT_HEADINGS
        # `score, agent, obj, 6.0` is data, though three of its cells could be headings.
        if any(is_number(cell) or cell.lower() in TRUTH for cell in row):
            return {"verb", "filler"} <= known or ("verb" in known and len(known) > 2)
        return len(known) > 1 and bool(known & _SURE_HEADINGS)

    def columns(self, sheet: Sheet) -> dict[str, str]:
        """The sheet's column for each meaning. Beside `rating`, a `score` only passes through."""
        candidates: dict[str, list[str]] = {}
        for column, cells in sheet.cells.items():
            meaning = self._headings.get(spelling(column))
            if meaning and not (meaning == "agent" and _names_participants(cells)):
                candidates.setdefault(meaning, []).append(column)
        chosen = {}
        for meaning, columns in candidates.items():
            best = [name for name in columns if spelling(name) == spelling(meaning)] or columns
            if len(best) > 1:
                message = f"the columns {best[0]!r} and {best[1]!r} both mean {meaning}."
                raise InputError(sheet.source, sheet.header_line, f"{message} Rename one.")
            chosen[meaning] = best[0]
        return chosen


def _names_participants(cells: list[str]) -> bool:
    """In an experiment's results, `subject` is the person who took part."""
    return all(map(_PARTICIPANT_CODE.fullmatch, cells))
