"""What the steps of one command that changes an index have in common."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..schema.manifest import Extraction, Segment
from ..schema.progress import Progress
from .arrays import Array
from .execute.resources import Budget
from .execute.workers import Workers
from .store.commits import Store
from .store.publishing import publish
from .store.records import Record
from .store.runs import Run


@dataclass
class Work:
    """The index that is being written, its settings, a staging folder, and the workers."""

    store: Store
    extraction: Extraction
    folder: Path
    workers: Workers
    progress: Progress | None

    def publish(
        self, corpus: str, runs: list[Run], records: list[Record], hashes: Iterable[Array]
    ) -> list[Segment]:
        """Merge runs into segments of counts, ready to commit."""
        return publish(
            self.store, self.folder, corpus, runs, records, self.workers, self.progress, hashes
        )


@contextmanager
def start_workers(budget: Budget, scheduler: str | None, index: Path) -> Iterator[Workers]:
    """Yield this machine's workers, or those of the Dask cluster at `scheduler`."""
    if scheduler is None:
        yield Workers(budget)
        return
    from .execute.cluster import cluster_workers

    with cluster_workers(scheduler, budget, index) as workers:
        yield workers
