"""Turning WordNet's database files, as wndb(5WN) describes them, into a table of senses."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...schema.errors import ThemafitError

SENSES = pa.schema(
    {
        "lemma": pa.string(),  # with spaces between its words
        "pos": pa.string(),
        "rank": pa.int8(),  # among the lemma's senses, from 0 for the commonest
        "tagged": pa.int16(),  # how often WordNet's editors met this sense in running text
        "synset": pa.int32(),
        "category": pa.int8(),  # the number of its lexicographer file
        "hypernyms": pa.list_(pa.int32()),
        "is_marked": pa.bool_(),  # as slang, a slur, a trade name or the like
        "is_transitive": pa.bool_(),
        "gloss": pa.string(),  # only for verbs
    }
)
_FILES = {"n": "noun", "v": "verb"}
_TRANSITIVE_FRAMES = {8, 9, 10, 11}  # "Somebody ----s something" and the three like it


def read_database(folder: Path) -> pa.Table:
    """The senses of the nouns and verbs in a folder that holds data.noun. Names are left out."""
    if not (folder / "data.noun").is_file():
        folder /= "dict"
    if not (folder / "data.noun").is_file():
        raise ThemafitError(
            f"{folder.parent} holds no WordNet. Give the folder that holds data.noun, or leave out "
            "--wordnet to use themafit's own copy."
        )
    try:
        rows = [row for pos in _FILES for row in _senses(folder, pos)]
    except (OSError, ValueError, LookupError) as error:
        raise ThemafitError(f"cannot read the WordNet in {folder}: {error}.") from error
    return pa.Table.from_pylist(rows, SENSES)


def _records(path: Path) -> Iterator[str]:
    """The lines after the licence, whose own lines start with spaces."""
    return (line for line in path.read_text("utf-8").splitlines() if line[:1].strip())


def _senses(folder: Path, pos: str) -> Iterator[dict[str, Any]]:
    order = {}
    for fields in map(str.split, _records(folder / f"index.{_FILES[pos]}")):
        order[fields[0]] = fields[-int(fields[2]) :]
    counts = {key: int(count) for key, _, count in map(str.split, _records(folder / "cntlist.rev"))}
    kind = 1 if pos == "n" else 2
    records = list(_records(folder / f"data.{_FILES[pos]}"))
    # Small numbers take less room than byte offsets.
    numbers = {line[:8]: 2 * number + kind for number, line in enumerate(records)}
    for line in records:
        data, _, gloss = line.partition("|")
        offset, category, _, size, *rest = data.split()
        words, (links, *rest) = rest[: 2 * int(size, 16)], rest[2 * int(size, 16) :]
        pointers = [rest[at : at + 4] for at in range(0, 4 * int(links), 4)]
        between_synsets = [
            (symbol, target) for symbol, target, _, ends in pointers if ends == "0000"
        ]
        synset = {
            "pos": pos,
            "synset": numbers[offset],
            "category": int(category),
            "hypernyms": [numbers[target] for symbol, target in between_synsets if symbol == "@"],
            "is_marked": any(symbol == ";u" for symbol, _ in between_synsets),
            "is_transitive": not _TRANSITIVE_FRAMES.isdisjoint(
                map(int, rest[4 * int(links) + 2 :: 3])
            ),
            "gloss": gloss.strip() if pos == "v" else None,
        }
        lemmas = {
            w: int(n, 16) for w, n in zip(words[::2], words[1::2], strict=True) if w.islower()
        }
        for word, number in lemmas.items():
            tagged = counts.get(f"{word}%{kind}:{category}:{number:02}::", 0)
            own = {"lemma": word.replace("_", " "), "rank": order[word].index(offset)}
            yield synset | own | {"tagged": tagged}
        # A synset without a lower-case word can still lie between a noun and its hypernyms.
        if not lemmas and synset["hypernyms"]:
            yield synset | {"lemma": "", "rank": 0, "tagged": 0}
