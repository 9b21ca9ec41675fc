"""The model's arrays, each built when first needed and then read from the cache."""

from dataclasses import dataclass, replace
from functools import cached_property

from ...queries.fillers import Route
from ...schema.database import Database
from ...schema.progress import Meter, Progress
from .. import cache
from ..roles import HEAD, MODIFIER, SYNTACTIC, VERB, Roles, pos_of_role
from ..vectors.pretrained import load_pretrained
from .arrays import Array, Rows
from .lexicon import Lexicon, Words

# Raise it with any change to what is cached.
REVISION = 2


@dataclass
class Slot:
    """What holds of a slot, whichever words are given."""

    vocabulary: slice
    frequency: Array
    base: Array  # P(word | slot), which sums to 1 over the vocabulary
    affinity: Array  # ln of how much likelier than most words a word is to be in this slot
    precision: Array  # the inverse of the second moments of its fillers' vectors

    @property
    def is_filled(self) -> bool:
        return bool(self.frequency[0]) and self.vocabulary.stop > self.vocabulary.start

    def base_of(self, words: Words) -> Array:
        """A word that the corpus lacks is as likely as the vocabulary's least likely word."""
        return words.pick(self.base, self._floor).astype(float)

    @cached_property
    def _floor(self) -> float:
        return float(self.base[self.vocabulary].min())


@dataclass
class Table:
    """What the words in one role say about one slot."""

    kind: str  # core, oblique or participant
    counts: Rows
    typical: Rows  # for each given word, weights on fillers
    givers: Rows  # for each filler, weights on landmarks
    landmarks: Array  # the vectors of the best attested given words
    guess: Array  # from a given word's vector to the centroid of its fillers


class Model:
    def __init__(
        self, db: Database, roles: Roles, vectors: str | None, progress: Progress | None
    ) -> None:
        self.db, self.roles, self.progress = db, roles, progress
        self.pretrained = load_pretrained(vectors, progress) if vectors else None
        self._key = (REVISION, db.fingerprint, self.pretrained and self.pretrained.key)
        self._slots: dict[str, Slot] = {}
        self._tables: dict[tuple[str, str], Table | None] = {}
        self._is_new = False
        arrays = cache.cached("backoff", self._key[:2], self._build)
        added = {}
        if self.pretrained and len(arrays["words"]):
            added = cache.cached("backoff-vectors", self._key, lambda: self._add_vectors(arrays))
        self.lexicon = Lexicon(arrays, added, self.pretrained if added else None)
        if self._is_new and len(self.lexicon.words):
            self._fit_the_usual()

    def _build(self) -> cache.Arrays:
        from .embedding import STEPS, build_lexicon

        self._is_new = True
        meter = Meter(self.progress, "Building the back-off model", STEPS, "step")
        arrays = build_lexicon(self.db, meter)
        meter.advance(STEPS)
        return arrays

    def _add_vectors(self, arrays: cache.Arrays) -> cache.Arrays:
        from .embedding import add_pretrained

        assert self.pretrained
        self._is_new = True
        meter = Meter(self.progress, "Adding the vectors to the model", 1, "step")
        added = add_pretrained(arrays, self.pretrained)
        meter.advance()
        return added

    def _fit_the_usual(self) -> None:
        """So that the common questions never wait again."""
        usual = [(VERB, role) for role in self.roles.relations] + [("agent", "patient")]
        meter = Meter(self.progress, "Fitting the roles", len(usual), "role")
        for given, slot in usual:
            if self.slot(slot).is_filled:
                self.table(given, slot)
            meter.advance()

    def _route(self, given: str, slot: str) -> Route | None:
        return None if given == slot else self.roles.route(given, slot)

    def _fitted(self, part: str, route: Route, given: str) -> cache.Arrays:
        def fit() -> cache.Arrays:
            from .fitting import fit_route, fit_slot

            fitter = {"slot": fit_slot, "route": fit_route}[part]
            return fitter(self.lexicon, route, pos_of_role(given))

        return cache.cached(f"backoff-{part}", (self._key, route, pos_of_role(given)), fit)

    def slot(self, name: str) -> Slot:
        if name not in self._slots:
            given = {VERB: "agent", MODIFIER: HEAD}.get(name, VERB)
            route = self._route(given, name) or Route("deps", ("n",))
            if name == VERB:  # its base rate is over the standard roles
                routes = filter(None, (self._route(role, VERB) for role in SYNTACTIC))
                route = replace(route, relations=tuple(r for one in routes for r in one.relations))
            vocabulary = self.lexicon.vocabulary(pos_of_role(name))
            self._slots[name] = Slot(vocabulary, **self._fitted("slot", route, given))
        return self._slots[name]

    def table(self, given: str, slot: str) -> Table | None:
        """None if a word in the role `given` says nothing about the slot."""
        if (given, slot) not in self._tables:
            self._tables[given, slot] = None
            if route := self._route(given, slot):
                arrays = self._fitted("route", route, given)
                role = slot if given == VERB else given
                relations = role != HEAD and self.roles.relations_of(role)
                kind = "oblique" if relations and self.roles.core.isdisjoint(relations) else "core"
                self._tables[given, slot] = Table(
                    kind if {VERB, HEAD} & {given, slot} else "participant",
                    Rows.read(arrays, "counts"),
                    Rows.read(arrays, "typical"),
                    Rows.read(arrays, "givers"),
                    arrays["landmarks"],
                    arrays["guess"],
                )
        return self._tables[given, slot]
