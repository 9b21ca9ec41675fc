"""The back-off model as a scorer: the given words' experts, combined."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...schema.database import Database
from ...schema.errors import UnknownWordError
from ...schema.progress import Progress
from ...schema.words import split_word
from ..roles import SIMILAR, VERB, Context, Roles, pos_of_role
from ..scorer import DIGITS, Scorer, Scores
from . import weights
from .arrays import Array, dots
from .experts import Experts
from .lexicon import Words
from .model import Model

CONTEXTS_AT_ONCE = 256
WORDS_TO_SHOW = 5
_LN2 = float(np.log(2))

Columns = dict[str, Array]


@dataclass(eq=False)
class Opinion:
    """One given word of a context: the `at`th of some experts."""

    role: str
    word: str
    experts: Experts
    at: int


class BackoffScorer(Scorer):
    evidence: Mapping[str, pa.DataType] = {
        "surprisal": pa.float64(),
        "association": pa.float64(),
        "direct_share": pa.float64(),
        "slot_frequency": pa.int64(),
    }

    def __init__(
        self, db: Database, roles: Roles, vectors: str | None, progress: Progress | None
    ) -> None:
        self.model = Model(db, roles, vectors, progress)
        self.lexicon = self.model.lexicon
        self.open_vocabulary = self.lexicon.pretrained is not None

    def _lacks(self, word: str) -> str:
        if self.open_vocabulary:
            return f"{word} is not among the pretrained vectors, and is rare or not in the index"
        return f"{word} is too rare for the back-off model, or has no links"

    def _obstacle(self, context: Context, known: Mapping[str, int]) -> str | None:
        if lacking := [self._lacks(word) for _, word in context.given if word not in known]:
            return "; ".join(lacking)
        if context.slot == SIMILAR:
            return None
        if not self.model.slot(context.slot).is_filled:
            return f"the index has no {context.slot} fillers"
        if not any(self.model.table(role, context.slot) for role, _ in context.given):
            return f"a {context.given[0][0]} has no {context.slot}"
        return None

    def _opinions(
        self, contexts: Sequence[Context], places: Mapping[str, int], words: Words
    ) -> Iterator[tuple[Context, list[Opinion]]]:
        """Contexts with one verb follow each other, and share its expert."""
        ordered = sorted(contexts, key=lambda context: (context.slot, context.given[::-1]))
        for start in range(0, len(ordered), CONTEXTS_AT_ONCE):
            batch = ordered[start : start + CONTEXTS_AT_ONCE]
            groups: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
            for context in batch:
                for role, word in context.given:
                    groups[role, context.slot][word] = None
            found = {}
            for (role, slot), given in groups.items():
                if table := self.model.table(role, slot):
                    chosen = words[[places[word] for word in given]]
                    experts = Experts(self.lexicon, self.model.slot(slot), table, chosen)
                    for at, word in enumerate(given):
                        found[slot, role, word] = Opinion(role, word, experts, at)
            for context in batch:
                keys = ((context.slot, *one) for one in context.given)
                yield context, [found[key] for key in keys if key in found]

    @staticmethod
    def _log_normaliser(opinions: Sequence[Opinion], powers: Sequence[float]) -> float:
        if len(opinions) == 1:
            return 0.0
        slot = opinions[0].experts.slot
        product = slot.base[slot.vocabulary].copy()
        for opinion, power in zip(opinions, powers, strict=True):
            ratios = opinion.experts.ratios(opinion.at)
            product *= (
                ratios if power == 1 else np.exp(power * np.log(ratios))
            )  # twice as fast as **
        return float(np.log(product.sum(dtype=float)))

    def _columns(self, opinions: Sequence[Opinion], candidates: Words) -> Columns:
        leaders = [o for o in opinions if o.role == VERB] or list(opinions)
        leading = 1.0 if len(leaders) == 1 else weights.WORD_WITHOUT_VERB
        powers = [leading if o in leaders else weights.FURTHER_WORD for o in opinions]
        size, slot = len(candidates.rows), opinions[0].experts.slot
        fit, direct = np.zeros(size), np.zeros(size)
        log_ratio = np.full(size, -self._log_normaliser(opinions, powers))
        for opinion, power in zip(opinions, powers, strict=True):
            experts, at = opinion.experts, opinion.at
            estimate = experts.estimate(at, candidates)
            log_ratio += power * estimate.log_ratio
            direct += estimate.direct * (opinion in leaders) / len(leaders)
            fit += experts.fit(at, candidates, estimate)
        log_base = estimate.log_base
        log_p = log_base + log_ratio
        # A word outside the vocabulary gets the probability that it would have as its one addition.
        rows, span = candidates.rows, slot.vocabulary
        log_p -= np.logaddexp(0, log_p) * ((rows < span.start) | (rows >= span.stop))
        return {
            "score": np.round(fit / len(opinions), DIGITS),
            "surprisal": np.round(np.maximum(-log_p / _LN2, 0), DIGITS),
            "association": np.round((log_p - log_base) / _LN2, DIGITS),
            "direct_share": np.round(direct, DIGITS),
            "slot_frequency": np.full(size, round(min(o.experts.frequency[o.at] for o in leaders))),
        }

    @staticmethod
    def _cosines(given: Words, candidates: Words) -> Columns:
        """The mean over the spaces and the given words."""
        cosines = dots(candidates.flat, given.flat).astype(float) / given.vectors.shape[1]
        return {"score": np.round(np.clip(cosines.mean(axis=1), -1, 1), DIGITS)}

    def _as_scores(self, asked: Sequence[str], known: Mapping[str, int], found: Columns) -> Scores:
        columns = {name: values.tolist() for name, values in found.items()}
        missing = [None if word in known else self._lacks(word) for word in asked]
        if any(missing):
            for name, values in columns.items():
                rest = iter(values)
                columns[name] = [None if reason else next(rest) for reason in missing]
        return Scores(columns.pop("score"), missing, columns)

    def _find(self, requests: Mapping[Context, Sequence[str]]) -> tuple[dict[str, int], Words]:
        wanted = {word for context in requests for _, word in context.given}
        return self.lexicon.find(wanted.union(*requests.values()))

    def score(self, requests: Mapping[Context, Sequence[str]]) -> dict[Context, Scores]:
        places, words = self._find(requests)

        def candidates(context: Context) -> Words:
            return words[[places[word] for word in requests[context] if word in places]]

        answers, slots = {}, []
        for context, asked in requests.items():
            if reason := self._obstacle(context, places):
                answers[context] = Scores.none(len(asked), reason)
            elif context.slot == SIMILAR:
                given = words[[places[word] for _, word in context.given]]
                columns = self._cosines(given, candidates(context))
                answers[context] = self._as_scores(asked, places, columns)
            else:
                slots.append(context)
        for context, opinions in self._opinions(slots, places, words):
            columns = self._columns(opinions, candidates(context))
            answers[context] = self._as_scores(requests[context], places, columns)
        return answers

    def rank(self, context: Context) -> pa.Table:
        places, words = self._find({context: []})
        if reason := self._obstacle(context, places):
            raise UnknownWordError(reason + ".")
        if context.slot == SIMILAR:
            span = self.lexicon.vocabulary(split_word(context.given[0][1])[1] or "n")
            given = words[[places[word] for _, word in context.given]]
            columns = self._cosines(given, self.lexicon.take(span))
        else:
            span = self.lexicon.vocabulary(pos_of_role(context.slot))
            ((_, opinions),) = self._opinions([context], places, words)
            columns = self._columns(opinions, self.lexicon.take(span))
        return pa.table({"filler": self.lexicon.words[span], **columns})

    def _reasons(self, opinion: Opinion, candidates: Words) -> tuple[list[str], list[str]]:
        """For each candidate: the typical fillers that are most like it, and its counts."""
        experts, row = opinion.experts, opinion.experts.rows[opinion.at]
        fillers, typicality, cosines = experts.nearness(opinion.at, candidates)
        names = np.array(self.lexicon.words.take(fillers).to_pylist(), object)
        nearest = np.argsort(-typicality * cosines**2, axis=1, kind="stable")[:, :WORDS_TO_SHOW]
        in_slot = experts.table.counts.at(row, candidates.rows)
        in_all = self.lexicon.company.at(row, candidates.rows)
        return [", ".join(names[some]) for some in nearest], [
            f"with {opinion.word}: {direct:.0f} in this slot, {together:.0f} in any way"
            for direct, together in zip(in_slot, in_all, strict=True)
        ]

    def explain(
        self, requests: Mapping[Context, Sequence[str]]
    ) -> dict[tuple[Context, str], dict[str, str]]:
        places, words = self._find(requests)
        found: dict[tuple[Context, str], dict[str, str]] = {
            (context, word): {} for context, asked in requests.items() for word in asked
        }
        slots = [c for c in requests if c.slot != SIMILAR and not self._obstacle(c, places)]
        for context, opinions in self._opinions(slots, places, words):
            asked = [word for word in requests[context] if word in places]
            reasons = [self._reasons(o, words[[places[w] for w in asked]]) for o in opinions]
            for at, word in enumerate(asked):
                found[context, word] = {
                    "fillers": " | ".join(fillers[at] for fillers, _ in reasons),
                    "features": " | ".join(counts[at] for _, counts in reasons),
                }
        return found
