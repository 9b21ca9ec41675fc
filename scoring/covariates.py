"""The plain corpus measures that a regression on thematic fit has to control for."""

from collections import defaultdict
from collections.abc import Sequence

import pyarrow as pa

from ..queries.overview import pair_counts
from ..queries.words import frequencies
from ..schema.database import Database
from .questions import Question
from .roles import HEAD, SIMILAR, VERB, Roles


def _anchor(question: Question) -> tuple[str, str] | None:
    """The given word that the candidate is counted with: the verb, or else the first one."""
    given = question.context.given
    return next((pair for pair in given if pair[0] in (VERB, HEAD)), given[0] if given else None)


def covariates_of(db: Database, roles: Roles, questions: Sequence[Question]) -> dict[str, pa.Array]:
    """A word that the index lacks has a frequency of 0, as has a pair that it never saw."""
    candidates = [question.candidate.word if question.candidate else None for question in questions]
    given = [dict(question.context.given) for question in questions]
    frequency = frequencies(
        db, {*filter(None, candidates), *(w for g in given for w in g.values())}
    )
    words = {"filler": candidates}
    words |= {role: [g.get(role) for g in given] for role in sorted({r for g in given for r in g})}
    columns = {
        f"{role}_frequency": pa.array([w and frequency.get(w, 0) for w in column], pa.int64())
        for role, column in words.items()
    }

    keys: list[tuple[tuple[str, ...], str, str] | None] = []
    targets = defaultdict(set)
    for question, candidate in zip(questions, candidates, strict=True):
        anchor, slot = _anchor(question), question.context.slot
        route = roles.route(anchor[0], slot) if anchor and slot != SIMILAR else None
        if anchor and route and route.model == "deps" and candidate:
            targets[route.relations].add(anchor[1])
            keys.append((route.relations, anchor[1], candidate))
        else:
            keys.append(None)
    cells = {
        (relations, target, filler): (count, plmi)
        for relations, some in targets.items()
        for target, filler, count, plmi in pair_counts(db, relations, sorted(some))
    }
    found = [cells.get(key, (0, 0.0)) if key else (None, None) for key in keys]
    columns["pair_count"] = pa.array(
        [c for c, _ in found], pa.float64() if db.holds_weights else pa.int64()
    )
    columns["pair_plmi"] = pa.array([plmi for _, plmi in found], pa.float64())
    return columns
