"""Everything that decides a score, besides the index and the item."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from ..schema.errors import OptionError, check_choice
from ..schema.manifest import VERSION
from ..schema.words import PARTS_OF_SPEECH

if TYPE_CHECKING:
    from ..schema.database import Database

log = logging.getLogger("themafit")

CHOICES = {
    "model": ("deps", "boa", "bow"),
    "compose": ("sum", "product", "lenci"),
    "expected": ("two-way", "three-way"),
    "filler_expected": ("three-way", "two-way"),
    "sum": ("unit", "raw"),
    "space": ("deps", "window"),
    "weighting": ("plmi", "ppmi"),
}
# The options that may be lists in an evaluation.
VARIED = (
    "model",
    "method",
    "compose",
    "k",
    "sum",
    "expected",
    "filler_expected",
    "space",
    "weighting",
)
BACKOFF = "backoff"
DEFAULT_METHOD = BACKOFF
MAX_K = 1000
# The back-off model has no prototypes and its own space, so only these bear on it.
_GENERAL = {"method", "vectors"}


@dataclass(frozen=True)
class Settings:
    method: str = "centroid"
    model: str = "deps"
    compose: str = "sum"
    k: int = 20
    sum: str = "unit"  # scale each filler's vector to unit length first, or take it raw
    expected: str = "two-way"  # for vectors
    filler_expected: str = "three-way"  # for choosing fillers
    filler_pos: tuple[str, ...] = ("n",)
    min_count: int = 1  # of fillers and of context words
    transitive: bool = False
    leave_one_out: bool = False
    space: str = "deps"
    context_pos: tuple[str, ...] = ("n", "v", "j", "r")
    weighting: str = "plmi"
    smoothing: float = 1.0
    dimensions: int | None = None  # of an SVD
    vectors: str | None = None  # a file of pretrained ones
    features: int = 2000  # how many the overlap method keeps

    def in_effect(self) -> dict[str, Any]:
        names = _GENERAL if self.method == BACKOFF else vars(self)
        return {name: value for name, value in vars(self).items() if name in names}

    def provenance(self, db: "Database", own_roles: Mapping[str, Sequence[str]]) -> str:
        """One line that is enough to get the same numbers again."""
        shown = {n: ",".join(v) if isinstance(v, tuple) else v for n, v in self.in_effect().items()}
        options = " ".join(f"{name}={value}" for name, value in shown.items() if value)
        roles = "".join(f" {role}={','.join(some)}" for role, some in sorted(own_roles.items()))
        return f"themafit={VERSION} index={db.fingerprint} {options}{roles}"


def default_min_count(db: "Database") -> int:
    """Once in two million tokens, up to 5: a small corpus cannot spare its rare words."""
    return min(max(db.tokens // 2_000_000, 1), 5)


def check_count(name: str, value: Any) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise OptionError(f"{name} must be a whole number, 1 or more, not {value!r}.")


def check_text(name: str, value: Any) -> None:
    if not isinstance(value, str):
        raise OptionError(f"{name} must be one string, not {value!r}.")


def _check_types(given: dict[str, Any]) -> None:
    for name, value in given.items():
        if name in ("k", "min_count", "dimensions", "features"):
            check_count(name, value)
        elif name == "method" or name in CHOICES:
            check_text(name, value)
        elif name == "smoothing" and not isinstance(value, Real):
            raise OptionError(f"smoothing must be one number, such as 0.75, not {value!r}.")
        elif name in ("transitive", "leave_one_out") and value not in (True, False):
            raise OptionError(f"{name} must be True or False, not {value!r}.")
        elif name in ("filler_pos", "context_pos") and not isinstance(value, Iterable):
            raise OptionError(f"{name} must be parts of speech, such as 'n,p', not {value!r}.")


def _check(settings: Settings, given: dict[str, Any], db: "Database") -> None:
    for name, choices in CHOICES.items():
        check_choice(name, getattr(settings, name), choices)
    for pos in (*settings.filler_pos, *settings.context_pos):
        check_choice("part of speech", pos, PARTS_OF_SPEECH)
    if not 0 < settings.smoothing <= 1:
        raise OptionError("smoothing must be above 0 and at most 1, such as 0.75.")
    if settings.smoothing != 1 and (settings.expected, settings.space) != ("two-way", "deps"):
        raise OptionError("smoothing needs the dependency space and the two-way expected count.")
    if settings.method == BACKOFF and (settings.leave_one_out or settings.model != "deps"):
        raise OptionError(
            "leave-one-out and the models boa and bow are for prototypes, which the back-off "
            "model has none of. Choose a method such as centroid."
        )
    reweighing = {"expected", "filler_expected", "weighting", "smoothing", "transitive"} & set(
        given
    )
    if db.holds_weights and (reweighing or settings.model != "deps" or settings.method == BACKOFF):
        raise OptionError(
            "this index holds weights, not counts, and they cannot be reweighed. "
            "Use a prototype method with the deps model and no weighting options."
        )


def settle(db: "Database", **options: Any) -> Settings:
    """Fill in the defaults. An option about prototypes, given alone, chooses the centroid."""
    given = {
        name: value for name, value in options.items() if value is not None and value is not False
    }
    for name in given:
        check_choice("option", name, [field.name for field in fields(Settings)])
    _check_types(given)
    for name in {"filler_pos", "context_pos"} & set(given):
        value = given[name]
        given[name] = tuple(value.split(",") if isinstance(value, str) else value)
    given |= {n: int(v) for n, v in given.items() if v is not True and isinstance(v, Integral)}
    if "vectors" in given:
        given["vectors"] = str(given["vectors"])
    about_prototypes = db.holds_weights or not set(given) <= _GENERAL
    method = "centroid" if about_prototypes else DEFAULT_METHOD
    settings = replace(Settings(method, min_count=default_min_count(db)), **given)
    _check(settings, given, db)
    if settings.method != BACKOFF:
        return settings
    if unused := ", ".join(sorted(set(given) - _GENERAL)):
        log.warning("The back-off model has no prototypes, and takes no notice of: %s", unused)
    return Settings(BACKOFF, min_count=default_min_count(db), vectors=settings.vectors)
