"""The options of `match`, checked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from ...schema.errors import OptionError, check_choice

HIGH, MID, LOW, RELATED = "high", "mid", "low", "related"
# The range of `rating_estimate`, on the 1 to 7 scale, that each level takes.
BANDS = {HIGH: (5.5, 7.0), MID: (3.5, 5.0), LOW: (1.0, 2.5), RELATED: (1.0, 3.0)}
# The largest difference between any two fillers of one set.
TOLERANCES = {"zipf": 0.4, "length": 2.0}
NOUN_FILTERS = ("common", "concrete", "animate", "inanimate", "any")
USUAL_SETS, MOST_SETS = 40, 1000
_ALIASES = {"medium": MID, "middle": MID, "related_anomalous": RELATED, "anomalous": RELATED}


@dataclass(frozen=True)
class MatchOptions:
    """docs/matching.md explains each option."""

    verbs: Any = None  # a file, a table or a list of verbs
    levels: Sequence[str] = (HIGH, LOW)
    n: int | None = None
    nouns: Sequence[str] = ("common",)
    norms: Any = None
    match_on: Mapping[str, float | None] = field(default_factory=dict)
    bands: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    exclude: Sequence[str] = ()
    reuse: bool = False
    crossed: bool = False
    seed: int = 0


def check_options(given: Mapping[str, Any]) -> MatchOptions:
    """The options, with lists for comma-separated text and every level's band filled in."""
    for name in given:
        check_choice("option", name, [each.name for each in fields(MatchOptions)])
    options = vars(MatchOptions(**{name: v for name, v in given.items() if v is not None})).copy()
    for name in ("levels", "nouns", "exclude"):
        parts = options[name].split(",") if isinstance(options[name], str) else options[name]
        options[name] = list(dict.fromkeys(filter(None, (str(p).strip().lower() for p in parts))))
    options["levels"] = levels = list(dict.fromkeys(map(_level, options["levels"])))
    if len(levels) < 2:
        raise OptionError(f"give two or more levels to match, from: {', '.join(BANDS)}.")
    for name in options["nouns"]:
        check_choice("filter of nouns", name, NOUN_FILTERS)
    if {"animate", "inanimate"} <= set(options["nouns"]):
        raise OptionError("no noun is both animate and inanimate. Choose one.")
    if options["n"] is not None and options["n"] not in range(1, MOST_SETS + 1):
        raise OptionError(f"n must be a whole number from 1 to {MOST_SETS}, not {options['n']!r}.")
    if not isinstance(options["seed"], int) or options["seed"] < 0:
        raise OptionError(f"seed must be a whole number, 0 or more, not {options['seed']!r}.")
    options["match_on"] = _tolerances(options["match_on"])
    options["bands"] = BANDS | {_level(n): _band(band) for n, band in options["bands"].items()}
    return MatchOptions(**options)


def _level(name: str) -> str:
    level = _ALIASES.get(name.lower().replace("-", "_"), name.lower())
    check_choice("level", level, BANDS)
    return level


def _tolerances(given: Any) -> dict[str, float | None]:
    """From a dict, or from texts such as `zipf=0.2` and `concreteness`."""
    if not isinstance(given, Mapping):
        texts = [given] if isinstance(given, str) else given
        given = {name: width or None for name, _, width in (t.partition("=") for t in texts)}
    tolerances: dict[str, float | None] = {}
    for name, width in given.items():
        tolerances[name] = number = None if width is None else _number(width)
        if number is not None and not number >= 0:
            raise OptionError(
                f"the tolerance of {name} must be a number, 0 or more, not {width!r}."
            )
    return tolerances


def _band(band: Any) -> tuple[float, float]:
    ends = list(map(_number, band.replace(":", "-").split("-") if isinstance(band, str) else band))
    if len(ends) != 2 or not 1 <= ends[0] < ends[1] <= 7:
        raise OptionError(f"a band is a range of ratings from 1 to 7, such as 3.5-5, not {band!r}.")
    return ends[0], ends[1]


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
