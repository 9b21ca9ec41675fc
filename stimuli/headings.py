"""What people call the roles, and the other columns of an item."""

import re
from collections.abc import Collection

from ..schema.errors import InputError
from ..schema.notes import note
from .sheets.sheet import NO_VALUE, Sheet, is_number

_SLOT_ALIASES = {
    "agent": "agents subj subject sbj nsubj a0 arg0",
    "patient": "patients obj object dobj direct_object theme a1 arg1",
    "recipient": "recipients iobj indirect_object",
    "instrument": "instruments instr inst am_mnr argm_mnr",
    "location": "locations loc am_loc argm_loc",
    "time": "tmp am_tmp argm_tmp",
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
_SESSIONS = {"pre", "post", "pretest", "posttest", "before", "after", "early", "late", "baseline"}
_SESSIONS |= {"first", "second", "short", "long", "past", "present", "future"}
_RELATION = re.compile(r"obl(?:[:._ ]+(\D+))?")
_PARTICIPANT_HEADINGS = ("subject", "subj", "sbj")
# 7, pp01 or S_12b; and 7.0, as pandas has the numbers of a column with a gap.
_PARTICIPANT_CODE = re.compile(r"[^\W\d]*[-. ]?\d\w*(?:\.0)?")
# What `score`, `eval --save-scores` and `design` write beside their own `score`.
_BESIDE_OUR_SCORE = {"missing", "resolved", "provenance", "slot_frequency", "in_prototype"}
_BESIDE_OUR_SCORE |= {"fillers_used", "matched_verb", "other_synonyms", "synsets"}

HEAD_SLOTS = frozenset(_HEAD_SLOT_ALIASES)
TRUTH = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
# PropBank gives these a different meaning with each verb.
VERB_SPECIFIC_LABELS = {"a2": 2, "arg2": 2, "a3": 3, "arg3": 3, "a4": 4, "arg4": 4}


def spelling(text: str) -> str:
    """Return one spelling for `AM-LOC`, `am loc` and R's `AM.LOC`."""
    return re.sub(r"[\s._:-]+", "_", text.casefold()).strip("_#")


def _relation(text: str) -> str | None:
    """`obl:out_of`, however it is spelled: R makes `obl.out_of` of it. None for other text."""
    found = _RELATION.fullmatch(text.strip().lower())
    return found and ("obl:" + "_".join(found[1].split()) if found[1] else "obl")


def _by_alias(aliases: dict[str, str]) -> dict[str, str]:
    return {alias: name for name, others in aliases.items() for alias in [name, *others.split()]}


class Vocabulary:
    """The names of roles and columns. A user's own roles win over the built-in aliases."""

    def __init__(self, extra_roles: Collection[str] = ()) -> None:
        own = {spelling(role): role for role in extra_roles}
        self.slots = list(dict.fromkeys([*_SLOT_ALIASES, *extra_roles]))
        self._roles = _by_alias(_SLOT_ALIASES | _HEAD_SLOT_ALIASES) | own
        self._headings = _by_alias(_SLOT_ALIASES | _OTHER_ALIASES) | own

    def role(self, text: str) -> str | None:
        """The role or relation that a label names, if any."""
        return self._roles.get(spelling(text)) or _relation(text)

    def meaning(self, heading: str) -> str | None:
        """What a column with this heading holds: a slot, `role`, `filler`, `rating` and so on."""
        return self._headings.get(spelling(heading)) or _relation(heading)

    def is_slot(self, meaning: str) -> bool:
        """Whether a column with this meaning holds the verb or one of its participants."""
        return meaning in self.slots or _relation(meaning) is not None

    def is_role_label(self, text: str) -> bool:
        """Whether a cell names a role, or is a PropBank label whose role depends on the verb."""
        return self.role(text) is not None or spelling(text) in VERB_SPECIFIC_LABELS

    def is_header(self, row: list[str]) -> bool:
        """Whether a row holds column headings and not data."""
        spellings = set(map(spelling, row))
        known = set(filter(None, map(self.meaning, row)))
        known |= spellings & _LAYOUT_HEADINGS
        # `score, agent, obj, 6.0` is data, though three of its cells could be headings.
        if any(is_number(cell) or cell.lower() in TRUTH for cell in row):
            return {"verb", "filler"} <= known or ("verb" in known and len(known) > 2)
        return len(known) > 1 and bool(known & _SURE_HEADINGS)

    def columns(self, sheet: Sheet) -> dict[str, str]:
        """The sheet's column for each meaning. Beside `rating`, a `score` only passes through."""
        candidates: dict[str, list[str]] = {}
        for column, meaning in self._meanings(sheet).items():
            candidates.setdefault(meaning, []).append(column)
        chosen = {}
        for meaning, columns in candidates.items():
            best = [name for name in columns if spelling(name) == spelling(meaning)] or columns
            if len(best) > 1:
                message = f"the columns {best[0]!r} and {best[1]!r} both mean {meaning}."
                raise InputError(sheet.source, sheet.header_line, f"{message} Rename one.")
            chosen[meaning] = best[0]
        return chosen

    def _meanings(self, sheet: Sheet) -> dict[str, str]:
        """What each heading means, unless the column's content says otherwise."""
        ours = own_columns(sheet)
        named = {
            column: meaning
            for column in sheet.cells
            if column not in ours and (meaning := self.meaning(column))
        }
        nouns = [m for m in named.values() if m == "filler" or (self.is_slot(m) and m != "verb")]
        for column, meaning in list(named.items()):
            cells = sheet.cells[column]
            if spelling(column) in _PARTICIPANT_HEADINGS and _names_participants(cells):
                holds = "participant codes, not agents"
            elif meaning == "time" and _holds_measurements(cells):
                del named[column]  # a reaction time or a date is too common to deserve a note
                continue
            elif meaning == "filler" and len(nouns) > 1 and _holds_flags(cells):
                holds = "flags, not candidates"
            else:
                continue
            note("%s: column %r holds %s, and passes through.", sheet.source, column, holds)
            del named[column]
        return named


def own_columns(sheet: Sheet) -> list[str]:
    """Return the columns that themafit wrote and that could be taken for ratings or candidates."""
    headings = set(map(spelling, sheet.cells))
    if not headings & _BESIDE_OUR_SCORE:
        return []
    ours = ("score", "fillers") if "features" in headings else ("score",)  # with --explain
    return [column for column in sheet.cells if spelling(column) in ours]


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in map(str.lower, cells) if cell not in NO_VALUE]


def _names_participants(cells: list[str]) -> bool:
    """In an experiment's results, `subject` is the person who took part. A few may be `pilot`."""
    filled = _filled(cells)
    return 2 * sum(bool(_PARTICIPANT_CODE.fullmatch(cell)) for cell in filled) > len(filled)


def _holds_measurements(cells: list[str]) -> bool:
    """In an experiment's results, `time` is a duration, a date or a session, and not a noun."""
    filled = _filled(cells)
    measured = sum(cell in _SESSIONS or any(map(str.isdigit, cell)) for cell in filled)
    return 2 * measured >= len(filled)


def _holds_flags(cells: list[str]) -> bool:
    """In an experiment's sheet, `filler` marks the trials that are not of interest."""
    filled = set(_filled(cells))
    return bool(filled) and filled <= TRUTH.keys()
