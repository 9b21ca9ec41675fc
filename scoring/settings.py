"""What the settings of every method share. Each method subclasses `Settings` with its options."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

from ..schema.errors import OptionError

if TYPE_CHECKING:
    from ..schema.database import Database
    from .engine import Engine
    from .scorer import Scorer


@dataclass(frozen=True)
class Settings:
    """Everything that decides a score, besides the index and the item.

    Each field of a subclass is an option of its method. Import numpy and the like inside
    `scorer`: the settings are loaded by quick commands too.
    """

    method: str

    @classmethod
    def option_names(cls) -> list[str]:
        """The options that this method takes."""
        return [field.name for field in fields(cls)]

    @classmethod
    def suits(cls, db: "Database") -> bool:
        """Whether the method may be chosen for this index when the user names none."""
        return True

    @classmethod
    def from_options(cls, db: "Database", options: Mapping[str, Any]) -> Self:
        """Check the options that the user gave, `method` among them, and fill in the defaults."""
        if foreign := sorted(set(options) - set(cls.option_names())):
            raise OptionError(
                f"the method {options['method']} does not take {', '.join(foreign)}. "
                "Leave out the option, or the method."
            )
        return cls(**options)

    def scorer(self, engine: "Engine") -> "Scorer":
        """Make the scorer. `engine.cached` keeps what is slow to load between calls."""
        raise NotImplementedError

    def provenance(self, engine: "Engine") -> dict[str, Any]:
        """The values that are needed to get the same scores again."""
        values = dict(vars(self))
        if path := values.get("vectors"):  # the name does not say which vectors the file held
            from .vectors.pretrained import load_pretrained

            values["vectors"] = f"{path}#{load_pretrained(path, engine.progress).digest}"
        return values


def check_count(name: str, value: Any) -> None:
    """Raise OptionError unless the value is a positive integer."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise OptionError(f"{name} must be a whole number, 1 or more, not {value!r}.")


def check_text(name: str, value: Any) -> None:
    """Raise OptionError unless the value is a string."""
    if not isinstance(value, str):
        raise OptionError(f"{name} must be one string, not {value!r}.")
