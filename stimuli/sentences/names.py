"""Which words of a sheet's role columns its sentences write as names."""

import re
from collections.abc import Iterable, Sequence

from .records import Row

# English given names that are common nouns too. At the start of a sentence a parser cannot tell
# them from nouns: it takes "Coffee" for a name, and "Grace" for none.
_NAMES_LIKE_NOUNS = """
    Amber Angel April Archer Art Ash Aurora Autumn Barb Basil Bea Belle Ben Benny Beryl Bill Billy
    Bob Bobby Brad Brandy Brook Buck Bud Buddy Candy Carol Carter Charity Charlotte Chase Chip
    Christian Chuck Clay Cliff Colleen Cooper Coral Crystal Daisy Dale Dawn Dean Destiny Dick Dolly
    Don Donna Dot Drake Drew Duke Earl Eve Faith Fanny Fay Fern Flora Ford Frank Gale Gene Ginger
    Glen Grace Graham Grant Guy Hank Harmony Harper Hazel Heath Heather Holly Homer Hope Hunter Iris
    Ivy Jack Jade Jake Jasmine Jasper Jay Jean Jenny Jill Jimmy Joe Joey John Josh Joy June Ken Kit
    Kitty Lance Laurel Lee Lily Marina Mark Martin Mason Matt Max May Melody Mike Miles Molly Myrtle
    Nan Nick Norm Olive Opal Pansy Pat Patience Patty Pearl Peg Penny Peter Pip Piper Polly Poppy
    Prudence Ray Reed Rich Rick Rob Robin Rod Rose Rosemary Rowan Ruby Ruth Sally Sandy Savannah
    Scarlet Sheila Sherry Sierra Sue Tanner Ted Teddy Terry Timothy Toby Tom Tommy Tony Troy Tucker
    Veronica Victor Violet Viola Wade Walker Ward Warren Will Willow Willy
"""
NAMES_LIKE_NOUNS = frozenset(_NAMES_LIKE_NOUNS.split())
# Of those, the ones whose noun needs no determiner, so that either may be meant.
NAMES_LIKE_MASS_NOUNS = NAMES_LIKE_NOUNS & {
    *("Amber", "April", "Art", "Ash", "Autumn", "Basil", "Brandy", "Candy", "Charity", "Clay"),
    *("Coral", "Dawn", "Destiny", "Faith", "Ginger", "Grace", "Harmony", "Hope", "Ivy", "Jasmine"),
    *("Joy", "June", "May", "Patience", "Prudence", "Rosemary", "Sherry"),
}
_TITLE = re.compile(
    r"\b(?:Mrs?|Ms|Miss|Dr|Doctor|Prof|Professor|Aunt|Uncle|Sir|Lady|Lord|Captain|Officer|Judge"
    r"|Senator|President|Coach|Nurse|Detective|Sgt|Capt|Rev)\.? $"
)
_DETERMINER = re.compile(r"\b(?:the|an?|my|your|his|her|its|our|their|some) $", re.IGNORECASE)
_NAME_SHAPE = re.compile(r"(?:[OD]')?([^\W\d_]{2})[\w'-]*")


def written_names(rows: Sequence[Row]) -> dict[str, bool]:
    """The words that have a capital and no determiner, each with whether it is surely a name."""
    names: dict[str, bool] = {}
    for row in rows:
        for word in filter(_has_name_shape, row.event.words.values()):
            for before in _texts_before(word, row.stimulus.text):
                is_sure = word in NAMES_LIKE_NOUNS or bool(_TITLE.search(before))
                names[word] = names.get(word, False) or is_sure
    return names


def _has_name_shape(word: str) -> bool:
    """True of `Ann` and `O'Brien`, and not of `CEO` or `T-shirt`."""
    match = _NAME_SHAPE.fullmatch(word)
    return bool(match and match[1].istitle())


def _texts_before(word: str, text: str) -> Iterable[str]:
    """What precedes each place where the word stands without a determiner."""
    places = re.finditer(rf"(?<!\w){re.escape(word)}(?!\w)", text)
    befores = (text[: place.start()] for place in places)
    return [before for before in befores if not _DETERMINER.search(before)]
