"""The plain corpus measures that a regression on thematic fit has to control for."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import pyarrow as pa

from ..queries.overview import pair_counts
from ..queries.words import form_counts, frequencies
from ..schema.database import Database
from ..schema.words import split_word
from .questions import Question
from .roles import HEAD, SIMILAR, VERB, Roles
from .words.cues import cues_for
from .words.typed_words import read_typed


def zipf(count: int, tokens: int) -> float:
    """log10 of (count + 1) per billion tokens, after van Heuven et al. (2014)."""
    return math.log10((count + 1) / tokens * 1e9)


def _anchor(question: Question) -> tuple[str, str] | None:
    """The given word that the candidate is counted with: the verb, or else the first one."""
    given = question.context.given
    return next((pair for pair in given if pair[0] in (VERB, HEAD)), given[0] if given else None)


def covariates_of(db: Database, roles: Roles, questions: Sequence[Question]) -> dict[str, pa.Array]:
    """Columns by name. A word that the index lacks has a frequency of 0, as has an unseen pair."""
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
    zipfs = {f"{role}_zipf": _zipfs(db, columns[f"{role}_frequency"].to_pylist()) for role in words}
    return columns | _pair_columns(db, roles, questions) | _form_columns(db, questions) | zipfs


def _zipfs(db: Database, counts: Sequence[int | None]) -> pa.Array:
    """Empty for an index that was imported without its number of tokens."""
    values = [
        zipf(count, db.tokens) if count is not None and db.tokens else None for count in counts
    ]
    return pa.array(values, pa.float64())


def _form_columns(db: Database, questions: Sequence[Question]) -> dict[str, pa.Array]:
    """The length and frequency of each candidate as it is written, in any part of speech."""
    candidates = [question.candidate for question in questions]
    cues = cues_for(db)
    written = {
        each: read_typed(each.text or each.word, split_word(each.word)[1] or "n", cues).core
        for each in set(candidates)
        if each
    }
    parts = {part for text in written.values() for part in (text, *text.split())}
    found = form_counts(db, (), parts)
    totals = Counter[str]()
    for form, _, count in found:
        totals[form] += count
    forms_of_words = {(form, word) for form, word, _ in found}

    def frequency(text: str, word: str) -> int:
        """A phrase that is known only by its head has the frequency of the head's form."""
        heads = (part for part in (text, *text.split()) if (part, word) in forms_of_words)
        return totals[next(heads, text)]

    counts = [frequency(written[each], each.word) if each else None for each in candidates]
    return {
        "length": pa.array(
            [len(written[each]) if each else None for each in candidates], pa.int64()
        ),
        "form_frequency": pa.array(counts, pa.int64()),
        "zipf": _zipfs(db, counts),
    }


def _pair_columns(db: Database, roles: Roles, questions: Sequence[Question]) -> dict[str, pa.Array]:
    """The count and the PLMI of each candidate in its verb's slot."""
    candidates = [question.candidate.word if question.candidate else None for question in questions]
    columns = {}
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
