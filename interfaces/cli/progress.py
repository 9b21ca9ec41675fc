"""Progress bars, with rate and time left."""

import os
import sys
from typing import Any


class Bars:
    """Draws on a terminal, or wherever THEMAFIT_PROGRESS=1 asks for it, as in a job's log."""

    def __init__(self) -> None:
        self.bar: Any = None
        self.stage: tuple[str, float] | None = None

    def __call__(self, stage: str, done: float, total: float, unit: str) -> None:
        if not (sys.stderr.isatty() or os.environ.get("THEMAFIT_PROGRESS") == "1"):
            return
        if self.stage != (stage, total):
            from tqdm import tqdm

            self.close()
            self.stage = stage, total
            label = unit if unit == "B" else f" {unit}"
            self.bar = tqdm(
                desc=stage, total=total, unit=label, unit_scale=total > 999, leave=False
            )
        if self.bar is not None:
            self.bar.update(done - self.bar.n)
            if done >= total:
                self.close()

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None
