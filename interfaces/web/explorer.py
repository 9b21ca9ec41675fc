"""What the pages share: the index, recent results, and the commands that match the views."""

import os
import shlex
import subprocess
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from flask import current_app

from ...schema.manifest import read_manifest
from .jobs import Jobs

if TYPE_CHECKING:
    from ..api.index import Index

Result = TypeVar("Result")
RESULTS_KEPT, LARGE_RESULTS_KEPT = 256, 12


class RecentResults:
    """The results used last. Each is kept only for the state of the index that it came from."""

    def __init__(self, index: "Index", size: int) -> None:
        self._index, self._size = index, size
        self._kept: dict[Hashable, Any] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Return the result that is kept under `key`, or compute and keep it."""
        key = read_manifest(self._index.path).to_json(), key
        with self._lock:
            found: Result | None = self._kept.pop(key, None)
            if found is not None:
                self._kept[key] = found
                return found
        found = compute()
        with self._lock:
            self._kept = dict([*self._kept.items(), (key, found)][-self._size :])
        return found


class Explorer:
    """An index as the pages use it.

    The methods of one `Index` take turns, so each kind of work has its own. Scoring a long sheet
    or building a model then holds up no word's page.
    """

    def __init__(
        self,
        reopen: Callable[..., "Index"],
        name: str,
        corpora: Sequence[str] = (),
        roles: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.reopen, self.name, self.jobs = reopen, name, Jobs()
        self.counts, self.vectors, self.events, self.sheets = (
            reopen(progress=self.jobs.report) for _ in range(4)
        )
        self.results = RecentResults(self.counts, RESULTS_KEPT)
        self.rankings = RecentResults(self.counts, LARGE_RESULTS_KEPT)
        self.tables = RecentResults(self.counts, LARGE_RESULTS_KEPT)  # of sheets and of queries
        self._options = {
            "corpus": list(corpora),
            "define_role": [f"{role}={','.join(some)}" for role, some in (roles or {}).items()],
        }

    def corpora(self) -> list[dict[str, Any]]:
        """Return the rows of `Index.info`."""
        return list(self.results.get("info", lambda: self.counts.info().to_pylist()))

    def roles(self) -> list[str]:
        """Return the names of the index's roles."""
        return list(self.results.get("roles", lambda: self.counts.roles()["role"].to_pylist()))

    def has_text(self) -> bool:
        """Whether any corpus has its sentences stored."""
        return any(corpus["text"] != "none" for corpus in self.corpora())

    def command(self, name: str, /, *arguments: str, **options: Any) -> str:
        """Return a command line for this index. Options that have no value are left out."""
        flags = []
        for option, given in (self._options | options).items():
            flag = f"-{option}" if len(option) == 1 else f"--{option.replace('_', '-')}"
            for value in filter(None, given if isinstance(given, list) else [given]):
                flags += [flag] if value is True else [flag, str(value)]
        words = ["themafit", name, self.name, *arguments, *flags]
        if any(argument.startswith("-") for argument in arguments):
            words = ["themafit", name, self.name, *flags, "--", *arguments]
        return subprocess.list2cmdline(words) if os.name == "nt" else " ".join(map(_quoted, words))

    def close(self) -> None:
        """Let go of the index's files."""
        for index in (self.counts, self.vectors, self.events, self.sheets):
            index.close()


def _quoted(word: str) -> str:
    """Quote a word for a POSIX shell. SQL reads better in double quotes, where those are safe."""
    return f'"{word}"' if "'" in word and set(word).isdisjoint('"$`\\!') else shlex.quote(word)


def explorer() -> Explorer:
    """Return the explorer that this request was sent to."""
    found: Explorer = current_app.extensions["themafit"]
    return found
