"""The options of the back-off model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...schema.errors import OptionError
from ...schema.imported_weights import check_has_counts
from ...schema.notes import note
from ..prototypes.settings import PrototypeSettings
from ..settings import Settings

if TYPE_CHECKING:
    from ...schema.database import Database
    from ..engine import Engine
    from ..scorer import Scorer


@dataclass(frozen=True)
class BackoffSettings(Settings):
    vectors: str | None = None  # a file of pretrained ones

    @classmethod
    def suits(cls, db: "Database") -> bool:
        """The model needs counts."""
        return not db.holds_weights

    @classmethod
    def from_options(cls, db: "Database", options: Mapping[str, Any]) -> Self:
        """An option of the prototype methods gets a note, or an error if ignoring it misleads."""
        unused = options.keys() & set(PrototypeSettings.option_names()) - set(cls.option_names())
        if options.get("leave_one_out") or options.get("model", "deps") != "deps":
            raise OptionError(
                "leave-one-out and the models boa and bow are for prototypes, which the back-off "
                "model has none of. Choose a method such as centroid."
            )
        check_has_counts(db.manifest, "reweighing")
        if unused:
            names = ", ".join(sorted(unused))
            note("The back-off model has no prototypes, and takes no notice of: %s", names)
        return super().from_options(db, {n: v for n, v in options.items() if n not in unused})

    def scorer(self, engine: "Engine") -> "Scorer":
        """The engine's back-off scorer, which is built at first use."""
        from ..vectors.pretrained import load_pretrained
        from .model import Model
        from .scorer import BackoffScorer

        # Keyed by the file's state, since it may be written again while a notebook is open.
        vectors = self.vectors and load_pretrained(self.vectors, engine.progress).key
        return engine.cached(
            ("backoff", vectors),
            lambda: BackoffScorer(Model(engine.db, engine.roles, self.vectors, engine.progress)),
        )
