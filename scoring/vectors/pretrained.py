"""Pretrained vectors, and how a file's keys are matched with an index's words."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...queries.words import vocabulary
from ...schema.database import Database
from ...schema.errors import InputError
from ...schema.files import checksum
from ...schema.notes import note
from ...schema.progress import Meter, Progress
from ...schema.words import normalise, split_word
from .. import cache
from .vector_files import Array, read_vector_file

# The share of words that a file and an index must have in common, out of the smaller of the two.
LEAST_OVERLAP = 0.02
_SAMPLE_KEYS, _BLOCK_ROWS = 1000, 10_000
_TAGS = {
    "n": "noun nn n subst",
    "v": "verb vb v",
    "j": "adj jj j a",
    "r": "adv rb r",
    "p": "propn nnp",
    "pro": "pron prp",
}
_POS_OF_TAG = {tag: pos for pos, tags in _TAGS.items() for tag in tags.split()}
_TAGGED_KEY = re.compile(rf"(.+)[_|/.]({'|'.join(_POS_OF_TAG)})")
_LANGUAGE_PREFIX = "^(?P<prefix>/c/[a-z-]+/)(?P<lemma>.*)"  # ConceptNet's


@dataclass
class Pretrained:
    """`words` are in lower case, in the file's order, which is usually by falling frequency."""

    words: pa.Array
    matrix: Array
    key: tuple[str, int, int]  # names the file's state, for caches that depend on it
    digest: str  # of its content
    first_keys: str  # as the file spells them, for messages
    skipped: int  # keys that are not UTF-8
    prefix: str = ""  # what the keys of the index's language begin with, such as /c/en/

    def rows_of(self, words: Sequence[str]) -> Array:
        """Return the row for each `lemma-pos`, or -1. A key may be such a word, or a lemma."""
        lemmas = [split_word(word)[0] for word in words]
        spellings = [[w.replace(" ", "_") for w in ws] for ws in (words, lemmas)] + [words, lemmas]
        wanted = pa.array(
            [self.prefix + w for spelling in spellings for w in spelling], pa.string()
        )
        if len(wanted) < len(self.words):  # hashing all the file's words would cost more
            rows = np.flatnonzero(pc.is_in(self.words, wanted).to_numpy(zero_copy_only=False))
        else:
            rows = np.arange(len(self.words))
        places = pc.index_in(wanted, self.words.take(rows)).fill_null(len(rows)).to_numpy()
        options = np.append(rows, -1)[places].reshape(len(spellings), len(words))
        found: Array = options[np.argmax(options >= 0, axis=0), np.arange(len(words))]
        return found

    def vectors_of(self, words: Sequence[str]) -> tuple[list[str], Array]:
        """Return those of the words that have a vector, and their vectors."""
        rows = self.rows_of(words)
        found = [word for word, row in zip(words, rows.tolist(), strict=True) if row >= 0]
        return found, self.matrix[rows[rows >= 0]]


def _decoded(key: bytes) -> str | None:
    try:
        return key.decode()
    except UnicodeDecodeError:  # word2vec cuts long words, even within a character
        return None


def _rows_by_word(keys: list[str | None]) -> dict[str, int]:
    """Return each word's row, with keys like `cake_NOUN` as `cake-n` if most keys have a tag."""
    sample = [key.lower() for key in keys[:_SAMPLE_KEYS] if key]
    has_tags = 2 * sum(map(bool, map(_TAGGED_KEY.fullmatch, sample))) > len(sample)
    rows: dict[str, int] = {}
    for row, key in enumerate(keys):
        if key is None:
            continue
        word = lemma = normalise(key)
        if has_tags and (tagged := _TAGGED_KEY.fullmatch(word)):
            lemma = tagged[1]
            word = f"{lemma.replace('::', '_')}-{_POS_OF_TAG[tagged[2]]}"
        if key.startswith(lemma) or word not in rows:  # of `Apple` and `apple`, take the noun
            rows[word] = row
    return rows


def _read(path: Path, progress: Progress | None) -> cache.Arrays:
    meter = Meter(progress, "Reading the vectors", 1, "file")
    raw_keys, matrix = read_vector_file(path)
    keys = list(map(_decoded, raw_keys))
    if (skipped := keys.count(None)) > max(10, len(keys) // 200):
        raise InputError(path, None, f"{skipped:,} keys are not UTF-8. Save the file as UTF-8.")
    rows_by_word = _rows_by_word(keys)
    rows = np.fromiter(rows_by_word.values(), np.intp)
    for start in range(0, len(rows), _BLOCK_ROWS):  # in place, since a file can fill the memory
        block = matrix[some := rows[start : start + _BLOCK_ROWS]]
        if not (finite := np.isfinite(block).all(axis=1)).all():
            key = keys[some[finite.argmin()]]
            raise InputError(path, None, f"the vector of {key!r} is not finite. Remove it.")
        matrix[start : start + len(block)] = block
    meter.advance()
    return {
        "words": pa.array(list(rows_by_word), pa.string()),
        "matrix": matrix[: len(rows)],
        "about": pa.array([checksum(path)[:16], ", ".join(filter(None, keys[:6])), str(skipped)]),
    }


def _match_with_index(pretrained: Pretrained, db: Database) -> cache.Arrays:
    """Return the prefix under which most of the index's words are found, and the share found."""
    words = vocabulary(db)["word"].to_pylist()
    parts = pc.extract_regex(pretrained.words, _LANGUAGE_PREFIX).drop_null()
    lemmas = pa.array([split_word(word)[0] for word in words], pa.string())
    prefixes = Counter(
        parts.field("prefix").filter(pc.is_in(parts.field("lemma"), lemmas)).to_pylist()
    )
    prefix = prefixes.most_common(1)[0][0] if prefixes else ""
    found = np.count_nonzero(replace(pretrained, prefix=prefix).rows_of(words) >= 0)
    overlap = found / max(min(len(words), len(pretrained.words)), 1) if words else 1
    return {"prefix": pa.array([prefix]), "overlap": np.array([overlap])}


def load_pretrained(file: str, progress: Progress | None = None) -> Pretrained:
    """Return a file's vectors, through the cache."""
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(file, None, "there is no such file of vectors.")
    state = path.stat()
    key = (os.path.realpath(path), state.st_size, max(state.st_mtime_ns, state.st_ctime_ns))
    arrays = cache.cached("vectors", key, lambda: _read(path, progress))
    digest, first_keys, skipped = arrays["about"].to_pylist()
    return Pretrained(arrays["words"], arrays["matrix"], key, digest, first_keys, int(skipped))


def pretrained_for(db: Database, file: str, progress: Progress | None = None) -> Pretrained:
    """Return a file's vectors, ready for an index's words. Refuses a file that has almost none."""
    vectors = load_pretrained(file, progress)
    key = (vectors.key, db.fingerprint)
    match = cache.cached("vectors-match", key, lambda: _match_with_index(vectors, db))
    if match["overlap"][0] < LEAST_OVERLAP:
        raise InputError(
            file,
            None,
            f"almost none of its keys is a word of the index. Its first keys are "
            f"{vectors.first_keys}. Use vectors of the index's language, with keys such as cake, "
            "cake-n, cake_NOUN or /c/en/cake.",
        )
    if skipped := vectors.skipped:
        note("%s: skipped %d key%s in broken UTF-8.", file, skipped, "s" * (skipped > 1))
    return replace(vectors, prefix=match["prefix"][0].as_py())
