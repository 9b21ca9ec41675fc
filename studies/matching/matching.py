"""`match`: sets of fillers that differ in thematic fit, and are matched item by item."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...schema.errors import OptionError, StoreError
from ...schema.languages import ENGLISH
from ...schema.notes import note
from ...scoring.asking import role_name, with_provenance
from ...scoring.engine import Engine
from ...scoring.registry import resolve_settings
from ...scoring.roles import MODIFIER, VERB
from ...stimuli.headings import Vocabulary
from ...stimuli.sheets.overwrites import check_outputs
from ..design.suitability import check_index
from ..surveys.columns import listed
from ..wordnet.senses import load_wordnet
from .candidates import CandidateFinder
from .evidence import RoleEvidence
from .frames import Frame, picked_frames, users_frames
from .nouns import Nouns, load_nouns
from .options import USUAL_SETS, MatchOptions, check_options
from .selection import FillerSet, alternatives, choose_crossed_sets, choose_sets
from .sheets import read_verbs

log = logging.getLogger("themafit")

_VERBS_TRIED_FOR_A_SET = 5
_FEWEST_VERBS_TRIED = 120
_REMEDY = (
    "Widen a tolerance (--match-on length=3) or a level's --band, or allow --nouns any or --reuse."
)


def match(engine: Engine, role: str, folder: Path | None, **given: Any) -> pa.Table:
    """A row for each item and condition. `folder` gets them too, with their lists and a report."""
    options, role = check_options(given), role_name(engine, role)
    if role in (VERB, MODIFIER):
        raise OptionError(f"match chooses nouns, so the role cannot be {role}.")
    check_index(engine.db)
    if not engine.db.tokens:
        raise StoreError(
            "this index was imported without a number of tokens, which Zipf values need."
        )
    if folder is not None:
        check_outputs([folder / "items.tsv", folder / "lists.tsv"], [options.verbs, options.norms])
    settings = resolve_settings(engine.db)
    nouns, sets = _choose(engine, role, options, settings)
    table = with_provenance(_as_table(sets, role, nouns, options), engine, settings)
    if folder is not None:
        from .report import build_report

        provenance = {
            "scores": engine.provenance(settings),
            "settings": _recorded(role, nouns, options),
        }
        page = build_report(table, list(nouns.tolerances), options.seed, provenance).write(folder)
        log.info("Wrote items.tsv, lists.tsv and %s.", page)
    return table


def _choose(
    engine: Engine, role: str, options: MatchOptions, settings: Any
) -> tuple[Nouns, list[FillerSet]]:
    db = engine.db
    listed_verbs = (
        None
        if options.verbs is None
        else read_verbs(options.verbs, Vocabulary(engine.roles.relations))
    )
    is_english = all(language.code == ENGLISH for language in engine.roles.languages)
    wordnet = load_wordnet() if is_english else None
    nouns = load_nouns(db, wordnet, options)
    evidence = RoleEvidence(db, engine.roles.relations_of(role), nouns)
    if listed_verbs:
        frames = users_frames(engine, role, listed_verbs)
        wanted = options.n or len(frames)
    else:
        wanted = options.n or USUAL_SETS
        frames = picked_frames(engine, role, evidence, wordnet, options)
        frames = frames[: max(_FEWEST_VERBS_TRIED, _VERBS_TRIED_FOR_A_SET * wanted)]
    if not frames:
        raise OptionError(f"the index has no verb to match a {role} for. Try builtin:english.")
    found = CandidateFinder(
        engine, engine.scorer(settings), nouns, evidence, wordnet, options
    ).find(frames)
    if options.crossed:
        sets = choose_crossed_sets(found, nouns, options, wanted)
    else:
        sets = choose_sets(
            found, nouns, options, wanted, -(-wanted // len(frames)) if listed_verbs else 1
        )
    _report_shortfall(sets, wanted, frames if listed_verbs else [])
    if listed_verbs and not options.crossed:
        sets.sort(key=lambda chosen: frames.index(chosen.candidates.frame))
    return nouns, sets


def _report_shortfall(sets: Sequence[FillerSet], wanted: int, asked: Sequence[Frame]) -> None:
    if not sets:
        raise OptionError(f"no set of nouns has these levels within the tolerances. {_REMEDY}")
    if len(sets) < wanted:
        served = {chosen.candidates.frame.context for chosen in sets}
        lacking = listed(frame.shown[VERB] for frame in asked if frame.context not in served)
        verbs = f" There is none for: {lacking}." if lacking else ""
        note("Only %d of the %d sets were found.%s %s", len(sets), wanted, verbs, _REMEDY)


def _as_table(
    sets: Sequence[FillerSet], role: str, nouns: Nouns, options: MatchOptions
) -> pa.Table:
    """In the Latin square, the sets of a crossed block go together, so no list has a noun twice."""
    taken = {row for chosen in sets for row in chosen.nouns.values()}
    rows = []
    for item, chosen in enumerate(sets, 1):
        turn = chosen.block if options.crossed else item - 1
        for place, (level, noun) in enumerate(chosen.nouns.items()):
            row = {"item": item, "condition": level, **chosen.candidates.frame.shown, "role": role}
            row |= {"filler": nouns.lemmas[noun], **chosen.candidates.scores[noun]}
            for name in nouns.tolerances:
                row[f"{name}_norm" if name in row else name] = nouns.measures[name][noun].item()
            row |= {
                "list": (place - turn) % len(options.levels) + 1,
                "question": f"Q{item}_{level}",
            }
            # A crossed block has no noun that one set could change alone.
            others = [] if options.crossed else alternatives(chosen, level, nouns, taken)
            rows.append(row | {"alternatives": ", ".join(others)})
    return pa.Table.from_pylist(rows)


def _recorded(role: str, nouns: Nouns, options: MatchOptions) -> dict[str, object]:
    recorded = {"role": role, **vars(options), "match_on": nouns.tolerances}
    recorded["bands"] = {level: options.bands[level] for level in options.levels}
    for name in ("verbs", "norms"):
        if not isinstance(recorded[name], str | os.PathLike | list | None):
            recorded[name] = "a table"
    return {name: value for name, value in recorded.items() if value not in (None, [])}
