"""Progress and cancelling. The browser names each request, and can then ask about it."""

import threading
from contextvars import ContextVar
from dataclasses import dataclass, field

from ...schema.errors import ThemafitError


class CancelledError(ThemafitError):
    """The user stopped the work."""


@dataclass
class Job:
    """One request's work."""

    cancel: threading.Event = field(default_factory=threading.Event)
    progress: dict[str, str | float] = field(default_factory=dict)


class Jobs:
    """The requests that are being answered."""

    def __init__(self) -> None:
        self._running: dict[str, Job] = {}
        self._own: ContextVar[tuple[str, Job] | None] = ContextVar("job", default=None)

    @property
    def current(self) -> Job:
        """The job of this thread."""
        own = self._own.get()
        return own[1] if own else Job()

    def start(self, name: str) -> None:
        """Make a job, which belongs to this thread until `finish`."""
        self._running[name] = job = Job()
        self._own.set((name, job))

    def finish(self) -> None:
        """Forget this thread's job, if it has one."""
        if own := self._own.get():
            self._running.pop(own[0], None)
            self._own.set(None)

    def find(self, name: str) -> Job:
        """Return the job of that name, or an idle one if it has ended."""
        return self._running.get(name) or Job()

    def cancel_all(self) -> None:
        """Ask every job to stop."""
        for job in list(self._running.values()):
            job.cancel.set()

    def report(self, stage: str, done: float, total: float, unit: str) -> None:
        """Record this thread's progress, and stop its work if that was asked for."""
        job = self.current
        if job.cancel.is_set():
            raise CancelledError("the work was cancelled.")
        running = {"stage": stage, "done": float(done), "total": float(total), "unit": unit}
        job.progress = dict(running) if done < total else {}  # type: ignore[arg-type]
