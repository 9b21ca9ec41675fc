"""Running the work on this machine's cores.

They are threads: numpy and Arrow do the work outside Python's lock, a kill leaves no
process behind, and several workers can take turns at reading one large file.
"""

import os
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol, TypeVar

from ...schema.errors import ThemafitError, needs_extra
from .resources import RESERVED, Budget

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# glibc otherwise hands large arrays back to the system, and each new one costs page faults.
_KEEP_FREED_MEMORY = {
    "MALLOC_TRIM_THRESHOLD_": str(1 << 28),
    "MALLOC_MMAP_THRESHOLD_": str(1 << 25),
}

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Outcome = TypeVar("Outcome", covariant=True)


class Job(Protocol[Item, Outcome]):
    """Items that must be read in order, and can then be worked on in any order."""

    @property
    def expected_items(self) -> int:
        """Roughly how many items `read` yields."""

    def read(self) -> Iterator[Item]:
        """Yield the items. Only one thread at a time advances this."""

    def work(self, item: Item) -> Outcome:
        """Process one item. Several threads call this at once."""


def _exit_with(parent: int) -> None:
    """End this process when its parent ends, so that a kill -9 leaves nothing running."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


class Workers:
    """This machine's cores, and the sizes of work that fit in its memory."""

    def __init__(self, budget: Budget) -> None:
        self.count, self.batch_bytes = budget.workers, budget.batch_bytes
        self.memory = budget.memory
        self.part_rows, self.vocabulary_bytes = budget.part_rows, budget.vocabulary_bytes

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Result]:
        """Yield `function(shared, item)` for each item, in order."""
        # One thread more than there are cores, since one is often waiting for the disk.
        pool = ThreadPoolExecutor(self.count + (self.count > 1))
        try:
            yield from pool.map(partial(function, shared), items)
        finally:
            pool.shutdown(cancel_futures=True)

    @contextmanager
    def processes(self, memory_each: int) -> Iterator[tuple[Executor, int]]:
        """Yield a pool of processes and its size, for work that holds Python's lock."""
        with needs_extra("parse", "--parse"):  # loky's pools need no guard in the user's script
            from loky import BrokenProcessPool, ProcessPoolExecutor

        size = max(1, min(self.count, (self.memory - RESERVED) // memory_each))
        pool = ProcessPoolExecutor(
            size,
            env=_ONE_THREAD | _KEEP_FREED_MEMORY,
            initializer=_exit_with,
            initargs=(os.getpid(),),
        )
        try:
            yield pool, size
        except BrokenProcessPool:
            raise ThemafitError(
                "a parser process died, most likely for lack of memory. "
                "Run the same command with fewer --workers."
            ) from None
        finally:
            pool.shutdown(kill_workers=True)

    def run(self, jobs: Sequence[Job[Any, Result]]) -> Generator[Result, None, None]:
        """Yield the results of all jobs, as they come."""
        turns = _Turns(jobs)
        results: queue.SimpleQueue[Any] = queue.SimpleQueue()

        def work() -> None:
            while turn := turns.take():
                results.put(turn[0].work(turn[1]))

        with ThreadPoolExecutor(self.count) as pool:
            try:
                for _ in range(self.count):
                    pool.submit(work).add_done_callback(results.put)
                for _ in range(self.count):
                    while not isinstance(result := results.get(), Future):
                        yield result
                    result.result()  # a worker has ended; this raises what ended it
            finally:
                turns.stop()


class _Turns:
    """Hands each worker the next item of a job that nobody is reading just now."""

    def __init__(self, jobs: Sequence[Job[Any, Any]]) -> None:
        self.idle = [(job, job.read()) for job in reversed(jobs)]
        self.unfinished = len(jobs)
        self.changed = threading.Condition()

    def take(self) -> tuple[Job[Any, Any], Any] | None:
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.idle or self.unfinished <= 0)
                if self.unfinished <= 0:
                    return None
                job, items = self.idle.pop()
            item = next(items, None)
            with self.changed:
                if item is None:
                    self.unfinished -= 1
                else:
                    self.idle.append((job, items))  # on top, so that few files are open at once
                self.changed.notify_all()
            if item is not None:
                return job, item

    def stop(self) -> None:
        with self.changed:
            self.unfinished = 0
            self.changed.notify_all()
