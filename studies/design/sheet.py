"""The sheet of items: its rows from the chosen verbs, or from a sheet that the user has edited."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from ...queries.words import frequencies
from ...schema.database import Database
from ...schema.errors import InputError
from ...schema.notes import note
from ...schema.words import normalise
from ...scoring.engine import Engine
from ...scoring.prototypes.settings import PrototypeSettings
from ...scoring.questions import resolve_columns
from ...stimuli.sheets.sheet import Sheet, read_sheet
from ..wordnet.senses import WordNet
from .patients import Pair
from .prompts import Prompts
from .verbs import MONOSEMOUS, POLYSEMOUS, Verb
from .words import Word, resolve_words

# The columns of SHEET; `words`, its verb and noun; and `added`, the user's own cells by column.
Row = dict[str, Any]

SHEET = pa.schema(
    {
        "item": pa.int64(),
        **dict.fromkeys(("verb", "role", "filler", "polysemy", "fit", "frequency"), pa.string()),
        **dict.fromkeys(("sense", "verb_frequency", "filler_frequency"), pa.int64()),
        "score": pa.float64(),
        **dict.fromkeys(("prompt", "alternatives", "other_synonyms", "matched_verb"), pa.string()),
        "synsets": pa.int64(),
        **dict.fromkeys(("gloss", "note"), pa.string()),
    }
)
_LEVELS = {
    "polysemy": (MONOSEMOUS, POLYSEMOUS),
    "fit": ("good", "bad"),
    "frequency": ("frequent", "rare"),
    "sense": ("1", "2", ""),
}
_KEPT_AS_EDITED = ("prompt", "alternatives", "other_synonyms", "matched_verb", "gloss")


def proposed_rows(matched: Sequence[tuple[Verb, Verb]]) -> list[Row]:
    """The ten items of each pair of verbs."""
    rows: list[Row] = []
    for verbs in matched:
        for verb, other in (verbs, verbs[::-1]):
            shared = {"verb": verb.lemma, "polysemy": verb.polysemy, "matched_verb": other.lemma}
            for number, (pair, synset) in enumerate(verb.good, 1):
                sense = number if verb.polysemy == POLYSEMOUS else None
                good = shared | {"fit": "good", "sense": sense, "gloss": synset.definition}
                rows += _both_nouns(good, pair, verb.alternatives)
            assert verb.bad
            rows += _both_nouns(
                shared | {"fit": "bad", "sense": None}, verb.bad, verb.bad_alternatives
            )
    return [
        row | word_cells(Word.of(row["verb"], "v"), Word.of(row["filler"], "n")) for row in rows
    ]


def word_cells(verb: Word, noun: Word) -> Row:
    """The cells that name an item's words."""
    return {"verb": verb.shown, "filler": noun.shown, "words": (verb, noun)}


def with_added(rows: Sequence[Row], schema: pa.Schema) -> pa.Table:
    """Our columns, then the user's."""
    table = pa.Table.from_pylist(rows, schema)
    for name in dict.fromkeys(name for row in rows for name in row.get("added", ())):
        if name not in schema.names:
            cells = [row.get("added", {}).get(name) for row in rows]
            table = table.append_column(name, pa.array(cells, pa.string()))
    return table


def _both_nouns(shared: Row, pair: Pair, alternatives: Sequence[Pair]) -> Iterator[Row]:
    others = ", ".join("/".join(other.nouns) for other in alternatives) or None
    yield shared | {"frequency": "frequent", "filler": pair.frequent, "alternatives": others}
    synonyms = ", ".join(pair.other_synonyms) or None
    yield shared | {"frequency": "rare", "filler": pair.rare, "other_synonyms": synonyms}


def edited_rows(db: Database, path: str | os.PathLike[str]) -> list[Row]:
    """The words, conditions and remarks. What is measured gets measured again."""
    sheet = read_sheet(path, is_header=lambda row: {"verb", "filler"} <= set(row))
    needed = ("verb", "filler", *_LEVELS)
    if lacking := [name for name in needed if name not in sheet.cells]:
        message = f"no column {lacking[0]!r}. A sheet of items needs: {', '.join(needed)}."
        raise InputError(sheet.source, sheet.header_line, message)
    rows: dict[tuple[object, ...], Row] = {}
    kinds: dict[str, str] = {}
    added = [name for name in sheet.cells if name not in SHEET.names]
    for at, words in enumerate(_edited_words(db, sheet)):
        row: Row = {name: normalise(sheet.cells[name][at]) for name in _LEVELS} | word_cells(*words)
        row["added"] = {name: sheet.cells[name][at] or None for name in added}
        for name, levels in _LEVELS.items():
            if row[name] not in levels:
                choices = " or ".join(level or "nothing" for level in levels)
                raise sheet.error(at, f"{name} is {row[name]!r}. Write {choices}.")
        if kinds.setdefault(row["verb"], row["polysemy"]) != row["polysemy"]:
            raise sheet.error(at, f"{row['verb']} is {kinds[row['verb']]} above. Choose one.")
        if (key := (row["verb"], row["fit"], row["sense"], row["frequency"])) in rows:
            raise sheet.error(at, f"{row['verb']} already has an item in this condition. Keep one.")
        row["sense"] = int(row["sense"]) if row["sense"] else None
        rows[key] = row | {
            n: sheet.cells[n][at] or None for n in _KEPT_AS_EDITED if n in sheet.cells
        }
    if not rows:
        raise InputError(sheet.source, None, "the sheet has no items.")
    return list(rows.values())


def _edited_words(db: Database, sheet: Sheet) -> list[tuple[Word, Word]]:
    verbs, nouns = _texts(db, sheet, "verb", "v"), _texts(db, sheet, "filler", "n")
    found = resolve_words(db, {*verbs, *nouns})
    if changed := {f"{w.typed!r} as {w.shown}" for w in found.values() if w.typed != w.shown}:
        note("%s: read %s.", sheet.source, ", ".join(sorted(changed)))
    return [(found[verb], found[noun]) for verb, noun in zip(verbs, nouns, strict=True)]


def _texts(db: Database, sheet: Sheet, column: str, pos: str) -> list[tuple[str, str]]:
    """A word that still has its frequency beside it is as we chose it: `saw` is not `see`."""
    cells = sheet.cells[column]
    if "" in cells:
        message = "an item needs a verb and a filler. Fill them in, or remove it."
        raise sheet.error(cells.index(""), message)
    frequency = frequencies(db, {f"{cell}-{pos}" for cell in cells})
    stated = sheet.cells.get(f"{column}_frequency", [""] * len(cells))
    return [
        (word if count == str(frequency.get(word := f"{cell}-{pos}")) else cell, pos)
        for cell, count in zip(cells, stated, strict=True)
    ]


def model_scores(
    engine: Engine, settings: PrototypeSettings, items: Sequence[tuple[str, str]]
) -> list[float | None]:
    """The fit of each (verb, patient), given as lemmas."""
    return _scores(engine, settings, [(Word.of(v, "v"), Word.of(n, "n")) for v, n in items])


def _scores(
    engine: Engine, settings: PrototypeSettings, items: Sequence[tuple[Word, Word]]
) -> list[float | None]:
    verbs, nouns = [verb.indexed for verb, _ in items], [noun.indexed for _, noun in items]
    questions = resolve_columns(engine, {"verb": verbs}, ["patient"] * len(items), nouns)
    scores: list[float | None] = engine.score(questions, settings)["score"].to_pylist()
    return scores


def described(engine: Engine, wordnet: WordNet, rows: list[Row], first_item: int = 1) -> list[Row]:
    """With numbers, frequencies and prompts. A prompt stays while it still names its words."""
    words = {word.indexed for row in rows for word in row["words"]}
    frequency, prompts = frequencies(engine.db, words), Prompts(engine.db, wordnet, words)
    result = []
    for item, row in enumerate(rows, first_item):
        verb, noun = row["words"]
        prompt = prompts(verb, noun)
        measured = {
            "item": item,
            "role": "patient",
            "verb_frequency": frequency.get(verb.indexed),
            "filler_frequency": frequency.get(noun.indexed),
            "synsets": len(wordnet.senses(verb.shown, "v")),
            "prompt": row["prompt"] if _still_fits(row, prompt) else prompt,
        }
        result.append(row | measured)
    return result


def _still_fits(row: Row, ours: str) -> bool:
    """Whether the row's own prompt names its noun, perhaps in the plural, and its verb."""
    verb = f"{re.escape(row['verb'])}(.?ed|d|n|t)?|{re.escape(ours.rpartition(' is ')[2][:-1])}"
    noun = f"{re.escape(row['filler'])}(e?s)?|{re.escape(row['words'][1].typed)}"
    own = row.get("prompt") or ""
    return all(re.search(rf"\b({word})\b", own, re.IGNORECASE) for word in (verb, noun))


def scored(engine: Engine, settings: PrototypeSettings, rows: list[Row]) -> list[Row]:
    """With scores, and a note on each item that the model doubts."""
    scores = _scores(engine, settings, [row["words"] for row in rows])
    weakest_good: dict[str, float] = {}
    for row, score in zip(rows, scores, strict=True):
        if row["fit"] == "good" and score is not None:
            weakest_good[row["verb"]] = min(score, weakest_good.get(row["verb"], score))

    def doubt(row: Row, score: float | None) -> str | None:
        if score is None:
            return "the index cannot score this item"
        if row["fit"] == "bad" and score >= weakest_good.get(row["verb"], float("inf")):
            return "scores as high as a good patient of this verb"
        return None

    return [row | {"score": s, "note": doubt(row, s)} for row, s in zip(rows, scores, strict=True)]
