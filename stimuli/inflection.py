"""The lemmas of English word forms, from LemmInflect's table of the SPECIALIST Lexicon.

The table is read as a file because importing LemmInflect imports spaCy, if that is installed,
which takes longer than a whole answer.
"""

import gzip
from bisect import bisect_left
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_CATEGORIES = {"n": "noun", "v": "verb", "j": "adj", "r": "adv"}
_OMITTED = [b"ox,noun,ox", b"oxen,noun,ox"]


@cache
def _entries() -> list[bytes]:
    """Sorted lines of `form,category,lemma/lemma`."""
    package = find_spec("lemminflect")
    if not (package and package.origin):
        raise ModuleNotFoundError("themafit needs the package lemminflect", name="lemminflect")
    table = Path(package.origin).with_name("resources") / "lemma_lu.csv.gz"
    return sorted(gzip.decompress(table.read_bytes()).splitlines() + _OMITTED)


def english_lemmas(form: str, pos: str) -> list[str]:
    """Every lemma that has this form in this part of speech; none if the form is not listed."""
    start = f"{form},{_CATEGORIES.get(pos)},".encode(errors="replace")
    entries = _entries()
    place = bisect_left(entries, start)
    if place == len(entries) or not entries[place].startswith(start):
        return []
    lemmas = entries[place].removeprefix(start).decode().split("/")
    # The table allows `leaves` as the plural of `leave`, but no reader takes it so.
    in_f = [lemma for lemma in lemmas if lemma.endswith(("f", "fe"))]
    return in_f if in_f and pos == "n" and form.endswith("ves") else lemmas
