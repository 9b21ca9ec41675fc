"""The options of the methods that use a language model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...schema.errors import OptionError
from ..backoff.settings import BackoffSettings
from ..settings import Settings, check_text

if TYPE_CHECKING:
    from ...schema.database import Database
    from ..engine import Engine
    from ..scorer import Scorer

RECOMMENDED = "HuggingFaceTB/SmolLM2-360M"


@dataclass(frozen=True)
class LmSettings(Settings):
    """The method `combined` uses the counts and the model, and `lm` the model alone."""

    lm: str = ""  # a name on the Hugging Face hub, or a folder
    vectors: str | None = None  # for the counts

    @classmethod
    def suits(cls, db: "Database") -> bool:
        """The default model needs counts."""
        return BackoffSettings.suits(db)

    @classmethod
    def from_options(cls, db: "Database", options: Mapping[str, Any]) -> Self:
        """Only the default model's score has weights for combining, so its limits apply."""
        check_text("lm", options.get("lm", ""))
        if not options.get("lm", "").strip():
            raise OptionError(f"name a language model, as in --lm {RECOMMENDED}.")
        if foreign := sorted(set(options) - set(cls.option_names())):
            raise OptionError(
                f"--lm is combined with the default model, which does not take "
                f"{', '.join(foreign)}. Leave out one or the other."
            )
        if options["method"] == "combined":
            BackoffSettings.from_options(db, {"method": "backoff"})
        return cls(**options)

    def scorer(self, engine: "Engine") -> "Scorer":
        """The model stays loaded between calls, until its files change."""
        from .probabilities import LanguageModel
        from .scorer import LmScorer
        from .source import find_model

        source = find_model(self.lm)
        model = engine.cached(("lm", source), lambda: LanguageModel(source, engine.progress))
        counts = BackoffSettings("backoff", self.vectors)
        return LmScorer(engine, model, counts, combined=self.method == "combined")

    def provenance(self, engine: "Engine") -> dict[str, Any]:
        """Names the model's revision, and the model that the weights were fitted for."""
        from .combination import weights_for
        from .source import find_model

        source = find_model(self.lm)
        model = {"lm": f"{source.name}@{source.revision}", "lm_weights": weights_for(source).model}
        return super().provenance(engine) | model
