"""Scoring items: resolve their words, put each distinct question to a scorer once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from ..schema.database import Database
from ..schema.errors import StoreError, check_choice
from ..schema.progress import Progress
from .prototypes.slots import Fetched
from .roles import Context, Roles, pos_of_role
from .scorer import Scorer
from .settings import BACKOFF, Settings
from .words.resolution import Resolved, resolve_all


@dataclass(frozen=True, slots=True)
class Question:
    """One item, resolved."""

    context: Context
    candidate: Resolved | None
    description: str
    problem: str  # what keeps it from a scorer that knows only the words of the index


def pose(
    db: Database,
    given: Mapping[str, Sequence[str | None]],
    slots: Sequence[str],
    candidates: Sequence[str | None],
) -> list[Question]:
    """From columns of typed words, as a sheet has them."""
    roles = sorted(given)
    keys = list(zip(slots, *(given[role] for role in roles), strict=True))
    texts = {(text, pos_of_role(role)) for role in roles for text in set(given[role]) if text}
    pairs = set(zip(candidates, slots, strict=True))
    texts |= {(text, pos_of_role(slot)) for text, slot in pairs if text}
    resolved = resolve_all(db, texts)

    def context_of(slot: str, *texts: str | None) -> tuple[Context, str, str]:
        words = {r: resolved[t, pos_of_role(r)] for r, t in zip(roles, texts, strict=True) if t}
        problems = "; ".join(word.problem for word in words.values() if word.problem)
        context = Context(slot, tuple((role, word.word) for role, word in words.items()))
        return context, "".join(f"{role}={word}, " for role, word in words.items()), problems

    contexts = {key: context_of(*key) for key in set(keys)}
    fillers = {
        (t, slot): (r := resolved[t, pos_of_role(slot)], f"{slot}={r}") for t, slot in pairs if t
    }
    questions = []
    for key, text in zip(keys, candidates, strict=True):
        context, description, problem = contexts[key]
        candidate, named = fillers[text, key[0]] if text else (None, "")
        if candidate and candidate.problem:
            problem = f"{problem}; {candidate.problem}" if problem else candidate.problem
        description = (description + named).removesuffix(", ")
        questions.append(Question(context, candidate, description, problem))
    return questions


class Engine:
    """Keeps the spaces and models of one state of an index between calls."""

    def __init__(self, db: Database, roles: Roles, progress: Progress | None) -> None:
        self.db, self.roles, self.progress = db, roles, progress
        self._spaces: dict[Any, Any] = {}
        self._slots: Fetched = {}

    def provenance(self, settings: Settings) -> str:
        if settings.vectors:  # a name does not say which vectors the file held
            from .vectors.pretrained import load_pretrained

            digest = load_pretrained(settings.vectors, self.progress).digest
            settings = replace(settings, vectors=f"{settings.vectors}#{digest}")
        return settings.provenance(self.db, self.roles.own)

    def space(self, settings: Settings) -> Any:
        from .vectors.space import Space

        key = Space.key(settings)
        if key not in self._spaces:
            self._spaces = dict(list(self._spaces.items())[-2:])
            self._spaces[key] = Space(self.db, key, self.progress)
        return self._spaces[key]

    def prototype_scorer(self, settings: Settings) -> Any:
        from .prototypes.methods import METHODS
        from .prototypes.scorer import PrototypeScorer

        check_choice("method", settings.method, [*METHODS, BACKOFF])
        return PrototypeScorer(self.db, self.roles, settings, self.space(settings), self._slots)

    def scorer(self, settings: Settings) -> Scorer:
        if not self.db.segments:
            raise StoreError(
                f"{self.db.snapshot.path} is empty. Add a corpus with `themafit ingest`."
            )
        if settings.method != BACKOFF:
            scorer: Scorer = self.prototype_scorer(settings)
            return scorer
        from .backoff.scorer import BackoffScorer
        from .vectors.pretrained import load_pretrained

        # By the state of the file, which may be written again while a notebook is open.
        key = (BACKOFF, settings.vectors and load_pretrained(settings.vectors, self.progress).key)
        scorer = self._spaces.get(key) or BackoffScorer(
            self.db, self.roles, settings.vectors, self.progress
        )
        self._spaces[key] = scorer
        return scorer

    def score(
        self, questions: Sequence[Question], settings: Settings, *, explain: bool = False
    ) -> pa.Table:
        """`score`, `missing`, `resolved` and the scorer's evidence, a row for each question."""
        scorer = self.scorer(settings)
        requests: dict[Context, dict[str, int]] = {}
        places: list[tuple[Context, int] | str] = []
        for question in questions:
            if question.candidate is None:
                places.append("the row has no candidate")
            elif not question.context.given:
                places.append("the row gives no verb or other participant")
            elif question.problem and not scorer.open_vocabulary:
                places.append(question.problem)
            else:
                words = requests.setdefault(question.context, {})
                places.append(
                    (question.context, words.setdefault(question.candidate.word, len(words)))
                )
        answers = scorer.score({context: list(words) for context, words in requests.items()})

        # All answers end to end, then one entry for each reason that kept a row from the scorer.
        types = {"score": pa.float64(), "missing": pa.string(), **scorer.evidence}
        columns: dict[str, list[Any]] = {name: [] for name in types}
        starts = {}
        for context, answer in answers.items():
            starts[context] = len(columns["score"])
            values: dict[str, Any] = {
                "score": answer.score,
                "missing": answer.missing,
                **answer.evidence,
            }
            for name, column in columns.items():
                column += values.get(name) or [None] * len(answer.score)
        reasons = dict.fromkeys(place for place in places if isinstance(place, str))
        reason_rows = {reason: len(columns["score"]) + n for n, reason in enumerate(reasons)}
        for name, column in columns.items():
            column += reasons if name == "missing" else [None] * len(reasons)
        rows = [reason_rows[p] if isinstance(p, str) else starts[p[0]] + p[1] for p in places]
        table = pa.table(columns, pa.schema(types)).take(pa.array(rows, pa.int64()))
        resolved = pa.array([question.description for question in questions], pa.string())
        table = table.add_column(2, "resolved", resolved)
        return _with_explanations(table, questions, scorer) if explain else table


def _with_explanations(table: pa.Table, questions: Sequence[Question], scorer: Scorer) -> pa.Table:
    keys = [
        (question.context, question.candidate.word)
        if question.candidate and score is not None
        else None
        for question, score in zip(questions, table["score"].to_pylist(), strict=True)
    ]
    requests: dict[Context, list[str]] = {}
    for context, word in dict.fromkeys(filter(None, keys)):
        requests.setdefault(context, []).append(word)
    found = scorer.explain(requests)
    for name in ("fillers", "features"):
        texts = [found[key].get(name) if key else None for key in keys]
        table = table.append_column(name, pa.array(texts, pa.string()))
    return table
