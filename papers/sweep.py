"""Scoring the same items for many k and compositions, with their fillers fetched only once."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from themafit.scoring.composition import Builder
from themafit.scoring.engine import Engine
from themafit.scoring.prototypes import PrototypeScorer
from themafit.scoring.roles import Context
from themafit.scoring.scorer import Scores
from themafit.scoring.settings import Settings
from themafit.scoring.slots import Slots


class Sweep(Engine):
    """An engine whose scorers share the top `largest_k` fillers, and each take the first k.

    Only for sum and product: Lenci's update chooses other fillers.
    """

    def __init__(self, engine: Engine, largest_k: int) -> None:
        super().__init__(engine.db, engine.roles, engine.progress)
        self._largest_k = largest_k
        self._slots: dict[tuple[Settings, frozenset[Context]], Slots] = {}

    def slots(self, settings: Settings, contexts: frozenset[Context]) -> Slots:
        widest = replace(settings, method="centroid", compose="sum", k=self._largest_k)
        if (widest, contexts) not in self._slots:
            self._slots[widest, contexts] = Slots(self.db, self.roles, widest, contexts)
        return self._slots[widest, contexts]

    def prototype_scorer(self, settings: Settings) -> PrototypeScorer:
        return _SharingScorer(self, settings)


class _SharingScorer(PrototypeScorer):
    def __init__(self, sweep: Sweep, settings: Settings) -> None:
        super().__init__(sweep.db, sweep.roles, settings, sweep.space(settings))
        self._sweep = sweep
        self._slots: Slots | None = None

    def score(self, requests: Mapping[Context, Sequence[str]]) -> dict[Context, Scores]:
        """In two threads: summing vectors takes most of the time, and numpy lets go of the GIL."""
        self._slots = self._sweep.slots(self.settings, frozenset(requests))
        _ = self.space.whole  # built here, so that both threads do not build it
        # Contexts with one verb stay together, and share its prototype.
        contexts = sorted(requests, key=lambda context: context.given[::-1])
        middle = len(contexts) // 2
        halves = [{c: requests[c] for c in half} for half in (contexts[:middle], contexts[middle:])]
        with ThreadPoolExecutor(len(halves)) as pool:
            first, second = pool.map(super().score, halves)
        return first | second

    def prepare(
        self, requests: Mapping[Context, Sequence[str]], *, whole: bool = False
    ) -> tuple[Slots, dict[Context, list[list[str]]], Builder]:
        slots = self._slots or self._sweep.slots(self.settings, frozenset(requests))
        lists = {context: slots.candidates(context) for context in requests}
        words = {word for some in lists.values() for fillers in some for word in fillers}
        words.update(*requests.values())
        return slots, lists, Builder(self.space.whole, words, self.settings)
