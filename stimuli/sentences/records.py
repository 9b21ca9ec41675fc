"""What goes into the reading of sentences, and what comes out. Importing this loads no parser."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ...schema.progress import Progress
from .marking import Stimulus

VERB = "verb"


@dataclass
class Event:
    """A row's words by slot, the scored one among them. Each is written as a user would type it."""

    slot: str = ""
    words: dict[str, str] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)  # each word's token
    checks: list[str] = field(default_factory=list)
    failure: str = ""


@dataclass(frozen=True)
class Row:
    """A row of the output. `source` is the number of the sheet's row that it comes from."""

    source: int
    stimulus: Stimulus
    event: Event


@dataclass(frozen=True)
class SentenceOptions:
    """How to find the roles in sentences. `relations` gives the relations of each role."""

    relations: Mapping[str, Sequence[str]]
    languages: Collection[str] = ()  # the index's, if it has recorded any
    model: str | None = None
    each_word: bool = False
    progress: Progress | None = None
