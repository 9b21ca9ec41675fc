"""Looking up the senses of nouns and verbs."""

import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from .database import read_database

Key = TypeVar("Key")

BUILT_IN = Path(__file__).with_name("senses.parquet")  # made by tools/build_wordnet.py
# The lexicographer files of lexnames(5WN), from number 3: those of nouns, then those of verbs.
_CATEGORIES = re.findall(
    r"\w+",
    """Tops act animal artifact attribute body cognition communication event feeling food group
    location motive object person phenomenon plant possession process quantity relation shape state
    substance time
    body change cognition communication competition consumption contact creation emotion motion
    perception possession social stative weather""",
)
# These head their own categories, but are filed under Tops.
_HEADS = {"person": "person", "animal": "animal", "food": "food"}
CONCRETE = {"person", "animal", "artifact", "food", "plant", "substance", "body", "object"}
_PLURAL_ENDINGS = {"s": "", "ses": "s", "ves": "f", "xes": "x", "zes": "z", "ches": "ch"}
_PLURAL_ENDINGS |= {"shes": "sh", "men": "man", "ies": "y"}


class Sense(NamedTuple):
    """One meaning of one lemma. The fields are the columns in database.py."""

    lemma: str
    pos: str
    rank: int
    tagged: int
    synset: int
    category: int
    hypernyms: list[int]
    is_marked: bool
    is_transitive: bool
    gloss: str | None

    @property
    def definition(self) -> str:
        """A verb's gloss without its examples."""
        return re.sub('".*?"', "", self.gloss or "").strip().strip("; ")

    @property
    def examples(self) -> list[str]:
        """The sentences that a verb's gloss quotes."""
        return re.findall('"([^"]*)"', self.gloss or "")


class WordNet:
    """Look-ups are by exact lemma: `saw` is not also `see`, nor `bush` also `Bush`."""

    def __init__(self, table: pa.Table, version: str) -> None:
        self.version = version
        # Making every sense at once would take a second, and most are never asked for.
        plain = [name for name in Sense._fields if name != "hypernyms"]
        self._columns = {name: table[name].to_pylist() for name in plain}
        hypernyms = table["hypernyms"].combine_chunks()
        self._hypernyms, self._starts = hypernyms.values.to_pylist(), hypernyms.offsets.to_pylist()
        self._words = _rows_by_key(self._columns["lemma"])
        self._synsets = _rows_by_key(self._columns["synset"])
        self._made: dict[int, Sense] = {}

    def _sense(self, row: int) -> Sense:
        if row not in self._made:
            hypernyms = self._hypernyms[self._starts[row] : self._starts[row + 1]]
            cells = {name: column[row] for name, column in self._columns.items()}
            self._made[row] = Sense(hypernyms=hypernyms, **cells)
        return self._made[row]

    def senses(self, lemma: str, pos: str) -> list[Sense]:
        """In WordNet's order, which puts the commonest first."""
        rows = [r for r in self._words.get(lemma, ()) if lemma and self._columns["pos"][r] == pos]
        return list(map(self._sense, sorted(rows, key=self._columns["rank"].__getitem__)))

    def members(self, synset: int) -> list[Sense]:
        """The words that share a meaning."""
        return list(map(self._sense, self._synsets.get(synset, ())))

    def hyponyms(self, synset: int) -> list[int]:
        """The synsets directly below this one."""
        return self._hyponyms.get(synset, [])

    @cached_property
    def _hyponyms(self) -> dict[int, list[int]]:
        below = defaultdict(list)
        for synset in self._synsets:
            for above in self.hypernyms(synset):
                below[above].append(synset)
        return below

    def hypernyms(self, synset: int) -> list[int]:
        """The synsets directly above this one."""
        rows = self._synsets.get(synset)
        return list(
            self._hypernyms[self._starts[rows[0]] : self._starts[rows[0] + 1]] if rows else ()
        )

    def category(self, sense: Sense) -> str:
        """The broad class of a sense: person, food or artifact; contact or motion; and so on."""
        name: str = _CATEGORIES[sense.category - 3]
        return _HEADS.get(self.members(sense.synset)[0].lemma, name) if name == "Tops" else name

    def noun_class(self, noun: str) -> str | None:
        """The category of the noun's first sense."""
        senses = self.senses(noun, "n")
        return self.category(senses[0]) if senses else None

    def is_everyday(self, noun: str) -> bool:
        """Whether the general English that WordNet's editors tagged has the noun at all."""
        return any(sense.tagged for sense in self.senses(noun, "n"))

    def base_noun(self, form: str) -> str | None:
        """The form if it is a noun, or else the noun that it is the regular plural of."""
        stems = (
            form.removesuffix(e) + base for e, base in _PLURAL_ENDINGS.items() if form.endswith(e)
        )
        return next((noun for noun in (form, *stems) if self.senses(noun, "n")), None)


def _rows_by_key(keys: list[Key]) -> dict[Key, tuple[int, ...]]:
    rows: dict[Key, tuple[int, ...]] = {}
    for row, key in enumerate(keys):
        rows[key] = (*rows.get(key, ()), row)
    return rows


@cache
def load_wordnet(folder: str | None = None) -> WordNet:
    """The copy that ships with themafit, or the database in a folder."""
    if folder is None:
        return WordNet(pq.ParquetFile(BUILT_IN).read(), "3.0")
    return WordNet(read_database(Path(folder).expanduser()), folder)
