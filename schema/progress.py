"""Reporting the progress of long work. Only the command line draws it."""

from collections.abc import Callable

# Called with the stage's name, the amount done, the total, and the unit of both.
Progress = Callable[[str, float, float, str], None]


class Meter:
    """Counts the work done in one stage, and passes it to a `Progress` function."""

    def __init__(self, progress: Progress | None, stage: str, total: float, unit: str) -> None:
        self.progress, self.stage, self.total, self.unit = progress, stage, total, unit
        self.done = 0.0
        self.advance(0)

    def advance(self, amount: float = 1) -> None:
        """Add to the work done, and report it."""
        self.done = min(self.done + amount, self.total)
        if self.progress:
            self.progress(self.stage, self.done, self.total, self.unit)
