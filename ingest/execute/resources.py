"""How many workers, and how much text each takes at once, within the memory allowed."""

import os
import re
from dataclasses import dataclass

from ...schema.errors import OptionError

MB = 10**6
RESERVED = 300 * MB  # Python, its libraries, and a merge's vocabulary
WORKER_MINIMUM = 150 * MB
LARGEST_BATCH, LARGEST_PART = 1 << 26, 800_000
MEMORY_PER_BATCH_BYTE, MEMORY_PER_PART_ROW = 12, 400

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGTP])(i?)B?|B|bytes)\s*", re.IGNORECASE)


def parse_size(size: str) -> int:
    if not (match := _SIZE.fullmatch(size)):
        raise OptionError(f"cannot read the size {size!r}. Write it like 4GB or 800MB.")
    power = " KMGTP".index((match[2] or " ").upper())
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)


def allowed() -> tuple[int, int]:
    """The cores and bytes that this process may use. DuckDB reads cgroups and SLURM for us."""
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
    memory: int
    workers: int
    batch_bytes: int
    part_rows: int


def plan_budget(workers: int | None, memory: int | str | None) -> Budget:
    """Memory is a promise and workers a wish: there are fewer if they would not fit."""
    if workers is not None and workers < 1:
        raise OptionError("the number of workers must be at least 1.")
    least = RESERVED + WORKER_MINIMUM
    if workers is None or memory is None:
        cores, available = allowed()
        workers, memory = workers or cores, max(available, least) if memory is None else memory
    memory = parse_size(memory) if isinstance(memory, str) else int(memory)
    if memory < least:
        raise OptionError(f"counting needs at least {least // MB}MB of memory. Raise --memory.")
    workers = min(workers, (memory - RESERVED) // WORKER_MINIMUM)
    share = (memory - RESERVED) // workers
    # Powers of two, so that a small change of budget still finds the earlier checkpoints.
    batch = min(LARGEST_BATCH, 1 << (share // MEMORY_PER_BATCH_BYTE).bit_length() - 1)
    return Budget(memory, workers, batch, min(LARGEST_PART, share // MEMORY_PER_PART_ROW))
