"""Running the same work on the workers of a Dask cluster, over a shared file system."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ...schema.errors import ThemafitError, needs_extra
from ...schema.files import TEMPORARY_SUFFIX
from ...schema.manifest import VERSION
from .resources import Budget, plan_budget
from .workers import Item, Job, Result, Shared, Workers

CONNECT_SECONDS, WAIT_FOR_WORKERS_SECONDS = 15, 600
ITEMS_PER_TASK = 8


def _run_share(job: Job[Any, Result], share: int, shares: int) -> list[Result]:
    """Work on every nth item. Each task reads the whole job, as compressed files cannot seek."""
    return [job.work(item) for item in islice(job.read(), share, None, shares)]


def _probe(marker: str) -> str | None:
    """Return what is wrong with this worker's view of the files, or None."""
    return None if os.path.exists(marker) else "does not see the index at the same path"


def _version() -> str:
    from ...schema import manifest

    return manifest.VERSION


class _Shared:
    """Keeps Dask from taking a list apart, element by element."""

    def __init__(self, function: Callable[[Any, Any], Any], value: Any) -> None:
        self.function, self.value = function, value


def _hold(shared: _Shared) -> _Shared:
    return shared


def _apply(shared: _Shared, item: Any) -> Any:
    return shared.function(shared.value, item)


class ClusterWorkers(Workers):
    """Dask's workers. Tasks write whole files under fixed names, so they may run twice."""

    def __init__(self, client: Any, budget: Budget, threads: int) -> None:
        super().__init__(budget)
        self.client, self.count = client, threads

    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Result]:
        """Yield `function(shared, item)` for each item, in order."""
        if not (items := list(items)):
            return
        # As a task, and not scattered, the shared value outlives the worker that holds it.
        held = self.client.submit(_hold, _Shared(function, shared), pure=False)
        futures = [self.client.submit(_apply, held, item, pure=False) for item in items]
        try:
            for future in futures:
                yield future.result()
        finally:
            self.client.cancel(futures)

    @contextmanager
    def processes(self, memory_each: int) -> Iterator[tuple[Executor, int]]:
        """Yield the cluster as a pool, and its size. Its workers are processes already."""
        pool = self.client.get_executor(pure=False)
        try:
            yield pool, self.count
        finally:
            pool.shutdown(wait=False)

    def run(self, jobs: Sequence[Job[Any, Result]]) -> Generator[Result, None, None]:
        """Yield the results of all jobs, as they come."""
        from distributed import as_completed

        futures = []
        for job in jobs:
            shares = min(-(-job.expected_items // ITEMS_PER_TASK), -(-2 * self.count // len(jobs)))
            futures += [
                self.client.submit(_run_share, job, n, shares, pure=False) for n in range(shares)
            ]
        try:
            for future in as_completed(futures, loop=self.client.loop):
                yield from future.result()
        finally:
            self.client.cancel(futures)


def _check_workers(client: Any, index: Path) -> None:
    marker = index.absolute() / f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}"
    marker.touch()
    try:
        problems = client.run(_probe, str(marker), on_error="ignore")
        versions = client.run(_version, on_error="ignore")
    finally:
        marker.unlink()
    if not versions:
        raise ThemafitError("the workers cannot import themafit. Install it where they run.")
    for worker, version in versions.items():
        problem = (
            problems.get(worker) if version == VERSION else f"has themafit {version}, not {VERSION}"
        )
        if problem:
            raise ThemafitError(f"worker {worker} {problem}. All need the same files and version.")


@contextmanager
def cluster_workers(address: str, budget: Budget, index: Path) -> Iterator[Workers]:
    """Connect to a scheduler. Batches are sized for the worker with the least memory a thread."""
    with needs_extra("cluster", "--scheduler"):
        from distributed import Client, KilledWorker
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ThemafitError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError:
            raise ThemafitError(f"the scheduler at {address} has no workers. Start some.") from None
        _check_workers(client, index)
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        budgets = [
            plan_budget(w["nthreads"], w["memory_limit"]) for w in workers if w["memory_limit"]
        ]
        smallest = min([budget, *budgets], key=lambda one: one.part_rows)
        try:
            yield ClusterWorkers(client, smallest, sum(worker["nthreads"] for worker in workers))
        except (KilledWorker, CancelledError) as error:
            raise ThemafitError(
                f"the cluster failed ({error}). The same command goes on from where it stopped."
            ) from None
