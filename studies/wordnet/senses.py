"""Looking up the senses of nouns and verbs."""

import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from .database import read_database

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
        self._senses: dict[tuple[str, str], list[Sense]] = defaultdict(list)
        self._members: dict[int, list[Sense]] = defaultdict(list)
        for sense in map(Sense, *(table[name].to_pylist() for name in Sense._fields)):
            self._senses[sense.lemma, sense.pos].append(sense)
            self._members[sense.synset].append(sense)

    def senses(self, lemma: str, pos: str) -> list[Sense]:
        """In WordNet's order, which puts the commonest first."""
        found = self._senses.get((lemma, pos), ()) if lemma else ()
        return sorted(found, key=lambda sense: sense.rank)

    def members(self, synset: int) -> list[Sense]:
        """The words that share a meaning."""
        return self._members.get(synset, [])

    def hyponyms(self, synset: int) -> list[int]:
        """The synsets directly below this one."""
        return self._hyponyms.get(synset, [])

    @cached_property
    def _hyponyms(self) -> dict[int, list[int]]:
        below = defaultdict(list)
        for synset, members in self._members.items():
            for above in members[0].hypernyms:
                below[above].append(synset)
        return below

    def ancestors(self, sense: Sense) -> set[int]:
        """The sense's own synset, and all that it is a kind of."""
        above = (member for synset in sense.hypernyms for member in self.members(synset)[:1])
        return {sense.synset}.union(*map(self.ancestors, above))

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


@cache
def load_wordnet(folder: str | None = None) -> WordNet:
    """The copy that ships with themafit, or the database in a folder."""
    if folder is None:
        return WordNet(pq.ParquetFile(BUILT_IN).read(), "3.0")
    return WordNet(read_database(Path(folder).expanduser()), folder)
