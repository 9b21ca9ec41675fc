"""The options of the prototype methods, and of the vector spaces that they use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

from ...schema.errors import OptionError, check_choice
from ...schema.imported_weights import check_has_counts
from ...schema.words import PARTS_OF_SPEECH
from ..settings import Settings, check_count, check_text

if TYPE_CHECKING:
    from ...schema.database import Database
    from ..engine import Engine
    from .scorer import PrototypeScorer

PROTOTYPE_METHODS = ("centroid", "onebest", "2clusters", "kclusters", "overlap")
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
MAX_K = 1000
_REWEIGHING = {"expected", "filler_expected", "weighting", "smoothing", "transitive"}


@dataclass(frozen=True)
class PrototypeSettings(Settings):
    """docs/methods.md defines each option."""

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

    @classmethod
    def from_options(cls, db: "Database", options: Mapping[str, Any]) -> Self:
        """Check the options. The default of `min_count` depends on the size of the corpus."""
        given = {"min_count": default_min_count(db), **options}
        _check_types(given)
        for name in {"filler_pos", "context_pos"} & set(given):
            value = given[name]
            given[name] = tuple(value.split(",") if isinstance(value, str) else value)
        given |= {n: int(v) for n, v in given.items() if v is not True and isinstance(v, Integral)}
        settings = super().from_options(db, given)
        _check_values(settings)
        if _REWEIGHING & set(given) or settings.model != "deps":
            check_has_counts(db.manifest, "reweighing")
        return settings

    def scorer(self, engine: "Engine") -> "PrototypeScorer":
        """A scorer that shares its vectors and fetched fillers with the engine's earlier ones."""
        from ..vectors.space import vector_space
        from .scorer import PrototypeScorer

        space = vector_space(engine, self)
        return PrototypeScorer(engine.db, engine.roles, self, space, engine.cached("fillers", dict))


def default_min_count(db: "Database") -> int:
    """Once in two million tokens, up to 5: a small corpus cannot spare its rare words."""
    return min(max(db.tokens // 2_000_000, 1), 5)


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


def _check_values(settings: PrototypeSettings) -> None:
    if settings.method not in PROTOTYPE_METHODS:
        raise OptionError(
            f"{settings.method!r} is not a prototype method. "
            f"Choose from: {', '.join(PROTOTYPE_METHODS)}."
        )
    for name, choices in CHOICES.items():
        check_choice(name, getattr(settings, name), choices)
    for pos in (*settings.filler_pos, *settings.context_pos):
        check_choice("part of speech", pos, PARTS_OF_SPEECH)
    if not 0 < settings.smoothing <= 1:
        raise OptionError("smoothing must be above 0 and at most 1, such as 0.75.")
    if settings.smoothing != 1 and (settings.expected, settings.space) != ("two-way", "deps"):
        raise OptionError("smoothing needs the dependency space and the two-way expected count.")
