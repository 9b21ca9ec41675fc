"""Behind `Index.sketch`."""

import os
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow as pa

from ...queries import overview
from ...queries.words import frequencies
from ...schema.database import Database
from ...schema.errors import OptionError
from ...schema.notes import note
from ...schema.words import split_word
from ...scoring.prototypes.settings import default_min_count
from ...scoring.settings import check_count, check_text
from ...scoring.words.resolution import resolve_one

Side = tuple[str, Database, str]  # a label, the counts, and the word


def _contrast(sides: list[Side], measure: str, k: int, relations: int, least: int) -> pa.Table:
    """For each relation, the partners whose scores favour one side most, then the other.

    A side that never had the partner is given 0, or the relation's lowest score if that is less.
    """
    found = [
        {
            (r, filler): (count, score)
            for r, filler, count, score in overview.all_partners(db, word, measure)
        }
        for _, db, word in sides
    ]
    totals: Counter[str] = Counter()
    floor: dict[str, float] = defaultdict(float)
    for side in found:
        for (relation, _), (count, score) in side.items():
            totals[relation] += int(count)
            floor[relation] = min(floor[relation], score)
    partners = defaultdict(list)
    for key in sorted({*found[0], *found[1]}):
        (count_a, a), (count_b, b) = (side.get(key, (0, None)) for side in found)
        gap = (floor[key[0]] if a is None else a) - (floor[key[0]] if b is None else b)
        if (count_a if gap > 0 else count_b) >= least and gap and not key[1].endswith("-pro"):
            partners[key[0]].append((key[1], count_a, count_b, a, b, gap))
    rows = []
    for relation in sorted(partners, key=lambda name: (-totals[name], name))[:relations]:
        for sign, (label, _, _) in zip((1, -1), sides, strict=True):
            favoured = [row for row in partners[relation] if sign * row[-1] > 0]
            best = sorted(favoured, key=lambda row: -abs(row[-1]))[: (k + 1) // 2]
            rows += [(sides[0][2], sides[0][0], sides[1][0], relation, label, *row) for row in best]
    names = ["word", "a", "b", "relation", "favours", "filler", "count_a", "count_b"]
    names += (f"{measure}_a", f"{measure}_b") if measure != "count" else ("score_a", "score_b")
    return pa.table(
        {name: [row[at] for row in rows] for at, name in enumerate((*names, "difference"))}
    )


def _corpus_sides(db: Database, word: str, other: str) -> list[Side]:
    second = Database(db.snapshot, [other])
    own = [corpus for corpus in db.corpora or db.manifest.corpora if corpus != other]
    if not own:
        raise OptionError(f"there is no corpus besides {other!r} to contrast it with.")
    return [("+".join(own), Database(db.snapshot, own), word), (other, second, word)]


def _names_a_corpus(db: Database, versus: str | None) -> bool:
    """The only corpus of an index has none to be contrasted with."""
    return versus in db.manifest.corpora and len(db.manifest.corpora) > 1


def sketch(
    db: Database,
    word: str,
    *,
    measure: str | None = None,
    k: int = 8,
    relations: int = 9,
    min_count: int | None = None,
    versus: str | None = None,
    versus_corpus: str | None = None,
    html: str | os.PathLike[str] | None = None,
) -> pa.Table:
    for name, text in {"word": word, "measure": measure or "", "versus": versus or ""}.items():
        check_text(name, text)
    for name, count in {"k": k, "relations": relations, "min_count": min_count or 1}.items():
        check_count(name, count)
    measure = (measure or ("plmi" if db.holds_weights else "logdice")).lower().replace("-", "_")
    if db.holds_weights and measure != "plmi":
        raise OptionError("this index holds weights, which cannot be reweighed. Use plmi.")
    least = min_count or (0 if db.holds_weights else min(default_min_count(db), 3))
    if versus and versus_corpus:
        raise OptionError("contrast two words or two corpora, not both.")
    corpus = versus if _names_a_corpus(db, versus) else versus_corpus
    if corpus and db.corpora:  # the word may be in either
        db = Database(db.snapshot, sorted({*db.corpora, corpus}))
    word = resolve_one(db, word, None)
    pos = split_word(word)[1]
    if corpus:
        if versus and frequencies(db, [namesake := f"{versus}-{pos}"]):
            note("Took %r for the corpus. For the word, give %s", versus, namesake)
        table = _contrast(_corpus_sides(db, word, corpus), measure, k, relations, least)
    elif versus:
        other = resolve_one(db, versus, pos)
        table = _contrast([(word, db, word), (other, db, other)], measure, k, relations, least)
    else:
        table = overview.sketch(
            db, word, measure=measure, k=k, relations=relations, min_count=least
        )
    if html:
        from ...outputs.reports.sketches import save_page

        facts = {"frequency": frequencies(db, [word])[word], "measure": measure, "min_count": least}
        save_page(table, word, {"fingerprint": db.fingerprint, **facts}, Path(html))
    return table
