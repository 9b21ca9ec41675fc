"""How many workers, and how much text each takes at once, within the memory allowed."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...schema.errors import MORE_MEMORY, OptionError, ThemafitError, is_out_of_memory

MB = 10**6
RESERVED = 300 * MB  # Python, its libraries, and a merge's vocabulary
WORKER_MINIMUM = 150 * MB
LEAST_MEMORY = RESERVED + WORKER_MINIMUM
LARGEST_BATCH, LARGEST_PART = 1 << 26, 800_000
LARGEST_VOCABULARY = 4000 * MB  # an Arrow array holds 2 GB of text
MEMORY_PER_BATCH_BYTE, MEMORY_PER_PART_ROW = 12, 400

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGTP])(i?)B?|B|bytes)\s*", re.IGNORECASE)


class OutOfMemoryError(ThemafitError, MemoryError):
    """The system gave less memory than the work was planned for."""


def parse_size(size: str) -> int:
    """Return the bytes in a size such as `4GB` or `1.5 GiB`."""
    if not (match := _SIZE.fullmatch(size)):
        raise OptionError(f"cannot read the size {size!r}. Write it like 4GB or 800MB.")
    power = " KMGTP".index((match[2] or " ").upper())
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)


def allowed() -> tuple[int, int]:
    """Return the cores and bytes that this process may use, by its cgroup and SLURM."""
    import duckdb

    with duckdb.connect() as connection:
        query = "SELECT current_setting('threads'), current_setting('memory_limit')"
        cores, memory = connection.execute(query).fetchall()[0]
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    if (granted := os.environ.get("SLURM_CPUS_PER_TASK", "")).isdigit():
        cores = min(cores, int(granted))
    return max(cores, 1), parse_size(memory)


@dataclass(frozen=True)
class Budget:
    """The memory allowed, and the sizes of work that fit in it."""

    memory: int
    workers: int
    batch_bytes: int
    part_rows: int

    @property
    def vocabulary_bytes(self) -> int:
        """The memory for the distinct words of one merge."""
        return min(self.memory // 3, LARGEST_VOCABULARY)


def plan_budget(workers: int | None, memory: int | str | None, usual: int | None = None) -> Budget:
    """Size the work for the memory. There are fewer workers than asked if they would not fit.

    Without `memory`, take all that is allowed, or the `usual` amount if that is less.
    """
    if workers is not None and workers < 1:
        raise OptionError("the number of workers must be at least 1.")
    if workers is None or memory is None:
        cores, available = allowed()
        workers = workers or cores
        if memory is None:
            memory = max(min(available, usual or available), LEAST_MEMORY)
    memory = parse_size(memory) if isinstance(memory, str) else int(memory)
    if memory < LEAST_MEMORY:
        raise OptionError(
            f"counting needs at least {LEAST_MEMORY // MB}MB of memory. Raise --memory."
        )
    workers = min(workers, (memory - RESERVED) // WORKER_MINIMUM)
    share = (memory - RESERVED) // workers
    # Powers of two, so that a small change of budget still finds the earlier checkpoints.
    batch = min(LARGEST_BATCH, 1 << (share // MEMORY_PER_BATCH_BYTE).bit_length() - 1)
    return Budget(memory, workers, batch, min(LARGEST_PART, share // MEMORY_PER_PART_ROW))


@contextmanager
def explaining_memory(budget: Budget) -> Iterator[None]:
    """Turn any failure to get memory into an `OutOfMemoryError` with a remedy."""
    try:
        yield
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        remedy = MORE_MEMORY
        if budget.memory > LEAST_MEMORY:
            remedy = f"Run the same command with less, such as --memory {LEAST_MEMORY // MB}MB."
        raise OutOfMemoryError(f"out of memory. Nothing was lost. {remedy}") from error
