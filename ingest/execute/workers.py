"""Running the work on this machine's cores.

They are threads: numpy and Arrow do the work outside Python's lock, a kill leaves no
process behind, and several workers can take turns at reading one large file.
"""

import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol, TypeVar

from .resources import Budget

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Outcome = TypeVar("Outcome", covariant=True)


class Job(Protocol[Item, Outcome]):
    """Items that must be read in order, and can then be worked on in any order."""

    @property
    def expected_items(self) -> int: ...
    def read(self) -> Iterator[Item]: ...
    def work(self, item: Item) -> Outcome: ...


class Workers:
    def __init__(self, budget: Budget) -> None:
        self.count, self.batch_bytes = budget.workers, budget.batch_bytes
        self.memory = budget.memory
        self.part_rows, self.vocabulary_bytes = budget.part_rows, budget.vocabulary_bytes

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Result]:
        """`function(shared, item)` for each item, in order."""
        pool = ThreadPoolExecutor(
            self.count + (self.count > 1)
        )  # one is often waiting for the disk
        try:
            yield from pool.map(partial(function, shared), items)
        finally:
            pool.shutdown(cancel_futures=True)

    def run(self, jobs: Sequence[Job[Any, Result]]) -> Generator[Result, None, None]:
        """The results of all jobs, as they come."""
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
