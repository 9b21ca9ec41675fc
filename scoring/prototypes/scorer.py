"""Scoring by prototypes: choose each context's fillers, and compare candidates with their sum."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...queries.vectors import feature_names
from ...schema.database import Database
from ...schema.errors import OptionError, UnknownWordError
from ..roles import SIMILAR, VERB, Context, Roles, pos_of_role
from ..scorer import Scorer, Scores
from ..vectors.space import Space
from .composition import PrototypeBuilder, Recipe
from .settings import MAX_K, PrototypeSettings
from .slots import Fetched, Slots

CONTEXTS_PER_THREAD, MOST_THREADS = 25, 4
_EMPTY_PRODUCT = "the product of the prototypes is empty: they share no feature"


class PrototypeScorer(Scorer):
    """Scores a candidate by how like its vector is to those of the slot's typical fillers."""

    evidence: Mapping[str, pa.DataType] = {
        "slot_frequency": pa.int64(),
        "fillers_used": pa.int64(),
        "in_prototype": pa.bool_(),
    }

    def __init__(
        self,
        db: Database,
        roles: Roles,
        settings: PrototypeSettings,
        space: Space,
        fetched: Fetched,
    ) -> None:
        if settings.k > MAX_K:
            raise OptionError(f"a prototype takes at most {MAX_K} fillers.")
        if (settings.model == "bow" or settings.space == "window") and not db.tokens:
            raise OptionError("imported counts have no window pairs. Use the deps or boa model.")
        self.db, self.roles, self.settings, self.space = db, roles, settings, space
        self._fetched = fetched
        self.open_vocabulary = settings.vectors is not None

    def prepare(
        self, requests: Mapping[Context, Sequence[str]], *, whole: bool = False
    ) -> tuple[Slots, dict[Context, list[list[str]]], PrototypeBuilder]:
        """Fetch the contexts' fillers and the vectors that are needed, or with `whole` all.

        Return the slots, each context's lists of fillers, and a builder of prototypes from them.
        """
        slots = Slots(self.db, self.roles, self.settings, requests, self._fetched)
        lists = {context: slots.candidates(context) for context in requests}
        words = {word for some in lists.values() for fillers in some for word in fillers}
        words.update(*requests.values())
        vectors = self.space.whole if whole else self.space.covering(words)
        return slots, lists, PrototypeBuilder(vectors, words, self.settings)

    def _why_empty(self, context: Context, slots: Slots) -> str:
        for (role, word), slot in zip(context.given, slots.of(context), strict=True):
            if not slot.weights:
                return (
                    f"{word}{'' if role == VERB else f' as {role}'} has no {context.slot} fillers"
                )
        if context.slot == SIMILAR:
            return f"{context.given[0][1]} has no vector"
        if not all(slots.candidates(context)):
            return f"the given words have no {context.slot} filler in common"
        return f"no {context.slot} filler is left that has a vector"

    def _score(
        self,
        context: Context,
        words: Sequence[str],
        slots: Slots,
        lists: list[list[str]],
        build: PrototypeBuilder,
    ) -> Scores:
        full = build.recipe(lists)
        members = set().union(*full)
        by_recipe: dict[Recipe, list[int]] = {full: []}
        scores = Scores([None] * len(words), [None] * len(words))
        used = [len(members)] * len(words)
        for at, word in enumerate(words):
            if word not in build.row:
                scores.missing[at] = f"{word} has no vector"
            elif self.settings.leave_one_out and word in members and context.slot != SIMILAR:
                recipe = build.recipe(lists, without=word)
                by_recipe.setdefault(recipe, []).append(at)
                used[at] = len(set().union(*recipe))
            else:
                by_recipe[full].append(at)
        for recipe, places in by_recipe.items():
            rows = np.array([build.row[words[at]] for at in places], np.intp)
            values = build.best_scores(recipe, rows) if places and all(recipe) else None
            if values is not None:
                for at, value in zip(places, values.tolist(), strict=True):
                    scores.score[at] = value
            elif places:
                reason = _EMPTY_PRODUCT if all(recipe) else self._why_empty(context, slots)
                for at in places:
                    scores.missing[at] = reason
        scores.evidence = {
            "slot_frequency": [slots.frequency(context)] * len(words),
            "fillers_used": list(used),
            "in_prototype": [word in members and not self.settings.leave_one_out for word in words],
        }
        return scores

    def score(self, requests: Mapping[Context, Sequence[str]]) -> dict[Context, Scores]:
        """Score the candidates, sharing the contexts out among a few threads."""
        slots, lists, build = self.prepare(requests)
        # Sort by verb, so that consecutive contexts can reuse its prototype.
        in_order = sorted(requests, key=lambda context: (context.slot, context.given[::-1]))
        threads = min(len(in_order) // CONTEXTS_PER_THREAD + 1, os.cpu_count() or 1, MOST_THREADS)
        size = len(in_order) // threads + 1

        def score_share(start: int) -> dict[Context, Scores]:
            own, share = build.for_another_thread(), in_order[start : start + size]
            return {c: self._score(c, requests[c], slots, lists[c], own) for c in share}

        with ThreadPoolExecutor(threads) as pool:
            shares = pool.map(score_share, range(0, len(in_order), size))
            return {context: scores for share in shares for context, scores in share.items()}

    def rank(self, context: Context) -> pa.Table:
        """Score every frequent word that may fill the slot."""
        slots, lists, build = self.prepare({context: []}, whole=True)
        recipe, vectors = build.recipe(lists[context]), build.vectors
        if not all(recipe):
            raise UnknownWordError(self._why_empty(context, slots) + ".")
        own = context.given[0][1].rpartition("-")[2] if context.slot == SIMILAR else None
        pos = own or pos_of_role(context.slot)
        classes = self.settings.filler_pos if pos == "n" and not own else (pos,)
        wanted = reduce(pc.or_, (pc.ends_with(vectors.words, f"-{one}") for one in classes))
        assert vectors.frequency is not None
        frequent = vectors.frequency >= self.settings.min_count
        rows = np.flatnonzero(
            wanted.to_numpy(zero_copy_only=False) & frequent & (vectors.norms > 0)
        )
        if (scores := build.best_scores(recipe, rows)) is None:
            raise UnknownWordError(_EMPTY_PRODUCT + ".")
        words, members = vectors.words.take(rows), sorted(set().union(*recipe))
        inside = pc.is_in(words, pa.array(members)).to_numpy(zero_copy_only=False)
        if self.settings.leave_one_out:
            again = self._score(
                context, words.filter(inside).to_pylist(), slots, lists[context], build
            )
            scores[inside], inside = np.array(again.score, float), np.zeros_like(inside)
        table = pa.table({"filler": words, "score": scores, "in_prototype": inside})
        return table.filter(~np.isnan(scores))

    def explain(
        self, requests: Mapping[Context, Sequence[str]]
    ) -> dict[tuple[Context, str], dict[str, str]]:
        """Name each prototype's fillers, and the features that add most to each score."""
        _, lists, build = self.prepare(requests)
        recipes = {
            (context, word): build.recipe(
                lists[context], word if self.settings.leave_one_out else None
            )
            for context, words in requests.items()
            for word in words
        }
        found = {
            key: {"fillers": " | ".join(", ".join(fillers) for fillers in recipe)}
            for key, recipe in recipes.items()
        }
        if (features := build.vectors.features) is not None:
            shared = {
                k: features[build.shared_features(r, k[1])].tolist() for k, r in recipes.items()
            }
            wanted = sorted(set().union(*shared.values()))
            table = feature_names(self.db, self.settings.space, pa.array(wanted, pa.uint64()))
            names = dict(zip(wanted, table.to_pylist(), strict=True))
            for key, columns in shared.items():
                found[key]["features"] = ", ".join(
                    " ".join(names[column].values()) for column in columns
                )
        return found
