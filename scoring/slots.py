"""Choosing fillers: for each given word of a context, the words that it leads us to expect."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from themafit.queries.fillers import Route, top_fillers
from themafit.schema.database import Database
from themafit.scoring.roles import SIMILAR, VERB, Context, Roles
from themafit.scoring.settings import Settings

# A filler that turns out to have no vector, or is left out, makes room for the next one.
SPARE_FILLERS = 3


@dataclass
class Slot:
    weights: dict[str, float] = field(default_factory=dict)  # best first
    frequency: int = 0


class Slots:
    """The slots of many contexts, fetched with one query for each route."""

    def __init__(
        self, db: Database, roles: Roles, settings: Settings, contexts: Collection[Context]
    ) -> None:
        self.roles, self.settings = roles, settings
        wanted: dict[tuple[Route, bool], set[str]] = defaultdict(set)
        for context in contexts:
            updated = settings.compose == "lenci" and len(context.given) > 1
            for route, word in self._sources(context):
                if route:
                    wanted[route, updated].add(word)
        self._slots: dict[tuple[Route | None, str], Slot] = {}
        # Lenci's update needs every filler. Those lists come last, to replace shorter ones.
        for (route, updated), words in sorted(wanted.items(), key=lambda item: item[0][1]):
            found = top_fillers(
                db,
                route,
                sorted(words),
                k=None if updated else settings.k + SPARE_FILLERS,
                min_count=settings.min_count,
                expected=settings.filler_expected,
                transitive=settings.transitive and route.relations == roles.relations["agent"],
            )
            columns = (found[n].to_pylist() for n in ("target", "filler", "plmi", "slot_frequency"))
            slots = {word: Slot() for word in words}
            for target, filler, plmi, frequency in zip(*columns, strict=True):
                slots[target].weights[filler] = plmi
                slots[target].frequency = frequency
            self._slots |= {(route, word): slot for word, slot in slots.items()}

    def _sources(self, context: Context) -> list[tuple[Route | None, str]]:
        if context.slot == SIMILAR:
            return []
        return [
            (self.roles.route(r, context.slot, self.settings), word) for r, word in context.given
        ]

    def of(self, context: Context) -> list[Slot]:
        """One for each given word. Similarity is the fit to a slot that a word fills alone."""
        if context.slot == SIMILAR:
            return [Slot({word: 1.0}) for _, word in context.given]
        return [self._slots.get(source, Slot()) for source in self._sources(context)]

    def frequency(self, context: Context) -> int:
        """How often the verb's slot was filled; without a verb, the rarest given word's."""
        counts = {
            r: slot.frequency for (r, _), slot in zip(context.given, self.of(context), strict=True)
        }
        return counts.get(VERB, min(counts.values()))

    def candidates(self, context: Context) -> list[list[str]]:
        """The lists of fillers, best first, from which the prototypes to compose are built."""
        weights = [slot.weights for slot in self.of(context)]
        if self.settings.compose == "lenci" and len(weights) > 1:
            weights = [lenci_update(weights)]
        most = self.settings.k + SPARE_FILLERS
        return [[word for word, _ in zip(some, range(most), strict=False)] for some in weights]


def lenci_update(weights: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Multiply the fillers' weights word by word (Lenci 2011), best first and ties by word."""
    weights = sorted(weights, key=len)
    shared = (word for word in weights[0] if all(word in other for other in weights[1:]))
    products = {word: math.prod(sorted(some[word] for some in weights)) for word in shared}
    return dict(sorted(products.items(), key=lambda item: (-item[1], item[0])))
