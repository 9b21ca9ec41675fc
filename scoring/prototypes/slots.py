"""Choosing fillers: for each given word of a context, the words that it leads us to expect."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from ...queries.fillers import ALL, Route, top_fillers
from ...schema.database import Database
from ..roles import SIMILAR, VERB, Context, Roles
from .settings import PrototypeSettings

# A filler that turns out to have no vector, or is left out, makes room for the next one.
SPARE_FILLERS = 2


def ranked_fillers(
    db: Database,
    roles: Roles,
    route: Route,
    words: list[str],
    settings: PrototypeSettings,
    depth: int,
) -> pa.Table:
    """Return each word's best `depth` fillers, with the columns of `top_fillers`."""
    return top_fillers(
        db,
        route,
        words,
        k=depth,
        min_count=settings.min_count,
        expected=settings.filler_expected,
        transitive=settings.transitive and route.relations == roles.relations["agent"],
    )


@dataclass
class SlotFillers:
    """The words that one given word leads us to expect in a slot."""

    weights: dict[str, float] = field(default_factory=dict)  # best first
    frequency: int = 0
    depth: int = 0  # how many fillers were asked for


# The fillers that an engine has fetched so far, by the options that chose them and by word.
Fetched = dict[tuple[object, ...], dict[str, SlotFillers]]
MOST_SLOTS_KEPT = 20_000


class Slots:
    """The slots of many contexts, fetched with one query for each route."""

    def __init__(
        self,
        db: Database,
        roles: Roles,
        settings: PrototypeSettings,
        contexts: Collection[Context],
        fetched: Fetched,
    ) -> None:
        self.db, self.roles, self.settings = db, roles, settings
        if sum(map(len, fetched.values())) > MOST_SLOTS_KEPT:
            fetched.clear()
        wanted: dict[tuple[Route, int], set[str]] = defaultdict(set)
        for context in contexts:
            updated = settings.compose == "lenci" and len(context.given) > 1
            for route, word in self._routes(context):
                if route:
                    wanted[route, ALL if updated else settings.k + SPARE_FILLERS].add(word)
        self._slots: dict[tuple[Route | None, str], SlotFillers] = {}
        for (route, depth), words in wanted.items():
            choice = (settings.min_count, settings.filler_expected, settings.transitive)
            known = fetched.setdefault((route, *choice), {})
            if lacking := sorted(w for w in words if w not in known or known[w].depth < depth):
                known |= self._fetch(route, lacking, depth)
            self._slots |= {(route, word): known[word] for word in words}

    def _fetch(self, route: Route, words: list[str], depth: int) -> dict[str, SlotFillers]:
        found = ranked_fillers(self.db, self.roles, route, words, self.settings, depth)
        columns = (found[n].to_pylist() for n in ("target", "filler", "plmi", "slot_frequency"))
        slots = {word: SlotFillers(depth=depth) for word in words}
        for target, filler, plmi, frequency in zip(*columns, strict=True):
            slots[target].weights[filler] = plmi
            slots[target].frequency = frequency
        return slots

    def _routes(self, context: Context) -> list[tuple[Route | None, str]]:
        if context.slot == SIMILAR:
            return []
        options = (self.settings.model, self.settings.filler_pos)
        return [(self.roles.route(r, context.slot, *options), word) for r, word in context.given]

    def of(self, context: Context) -> list[SlotFillers]:
        """Return each given word's fillers. For similarity, the word itself is the only filler."""
        if context.slot == SIMILAR:
            return [SlotFillers({word: 1.0}) for _, word in context.given]
        return [self._slots.get(source, SlotFillers()) for source in self._routes(context)]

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
