"""The engine: one state of an index, with the models that have been loaded for it."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa

from ..schema.database import Database
from ..schema.errors import StoreError
from ..schema.manifest import VERSION
from ..schema.progress import Progress
from .answers import score_questions
from .events import score_with_events
from .questions import Question
from .roles import Roles
from .scorer import Scorer
from .settings import Settings

Loaded = TypeVar("Loaded")
MOST_CACHED = 6


class Engine:
    """Scores questions by any method, and keeps the methods' spaces and models between calls."""

    def __init__(self, db: Database, roles: Roles, progress: Progress | None) -> None:
        self.db, self.roles, self.progress = db, roles, progress
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, load: Callable[[], Loaded]) -> Loaded:
        """Call `load` once for each key. Only the most recently used results stay in memory."""
        found: Loaded = self._cache.pop(key) if key in self._cache else load()
        self._cache = dict([*self._cache.items(), (key, found)][-MOST_CACHED:])
        return found

    def scorer(self, settings: Settings) -> Scorer:
        """The scorer that the settings describe."""
        if not self.db.segments:
            raise StoreError(
                f"{self.db.snapshot.path} is empty. Add a corpus with `themafit ingest`."
            )
        return settings.scorer(self)

    def score(
        self, questions: Sequence[Question], settings: Settings, *, explain: bool = False
    ) -> pa.Table:
        """A row for each question: `score`, `missing`, `resolved`, `check` and the evidence."""
        score = partial(score_questions, self.scorer(settings), explain=explain)
        return score_with_events(score, questions)

    def provenance(self, settings: Settings) -> str:
        """One line that is enough to get the same numbers again."""
        values = [*settings.provenance(self).items(), *sorted(self.roles.own.items())]
        shown = (f"{n}={','.join(v) if isinstance(v, tuple) else v}" for n, v in values if v)
        index = f"index={self.db.fingerprint} rules={self.db.rules}"
        return f"themafit={VERSION} {index} {' '.join(shown)}"
