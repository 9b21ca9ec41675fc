"""Which words make decent stimuli, and which indexes can supply them. `match` shares these."""

import re

from ...schema.database import Database
from ...schema.errors import StoreError
from ...schema.imported_weights import check_has_counts
from ..wordnet.senses import WordNet

_SHORTEST_WORD = 3
_TOO_VAGUE = {"Tops", "quantity", "relation", "time"}
_EMPTY_NOUNS = {"thing", "part", "kind", "sort", "type", "way", "lot", "rest", "form", "piece"}
# Words that could upset a rater, and that WordNet does not mark in their first sense.
OFFENSIVE = frozenset(
    re.findall(
        r"\w+",
        """abort anus ass bastard behead bitch breast cock condom corpse cripple dick fetus fuck
        gypsy idiot lynch massacre molest murder negro nigger nipple penis prostitute pussy rape
        rectum savage semen sex shit slaughter slave sperm squaw strangle suicide torture vagina
        whore amputate kidnap kill slay stab""",
    )
)


def check_index(db: Database) -> None:
    """Raise StoreError unless the index has the frequencies that matching needs."""
    if not db.segments:
        raise StoreError(f"{db.snapshot.path} is empty. Add a corpus with `themafit ingest`.")
    check_has_counts(db.manifest, "frequencies")


def is_plain(lemma: str) -> bool:
    """Whether it is one word of three or more ASCII letters."""
    return lemma.isascii() and lemma.isalpha() and len(lemma) >= _SHORTEST_WORD


def is_suitable_noun(wordnet: WordNet, noun: str, *, allow_times: bool = False) -> bool:
    """Whether a noun of WordNet is not vague, offensive, slang or a trade name."""
    vague = _TOO_VAGUE - {"time"} if allow_times else _TOO_VAGUE
    if noun in _EMPTY_NOUNS or noun in OFFENSIVE or wordnet.noun_class(noun) in vague:
        return False
    return not wordnet.senses(noun, "n")[0].is_marked


def is_compound(wordnet: WordNet, verb: str, noun: str) -> bool:
    """Parsers take `baking powder` and `clouded leopard` for a verb and its object."""
    stems = {verb.removesuffix("e"), verb + verb[-1]}
    phrases = (f"{stem}{ending} {noun}" for stem in stems for ending in ("ing", "ed"))
    return any(wordnet.senses(phrase, "n") for phrase in phrases)
