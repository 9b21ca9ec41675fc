"""Princeton WordNet through NLTK, from NLTK's own data or from a plain WordNet folder."""

import io
import os
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from ...schema.errors import ThemafitError, needs_extra

SYSTEM_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0/dict",
    "/usr/local/WordNet-3.0/dict",
)
_HOW_TO_GET = (
    "Run `python -m nltk.downloader wordnet`, or on Debian and Ubuntu `sudo apt-get install "
    "wordnet-base`, or give --wordnet the folder that holds WordNet's data.noun."
)
# The lexicographer files of lexnames(5WN), in order. Debian's package leaves that list out.
_LEXICAL_FILES = (
    ("adj", "all pert"),
    ("adv", "all"),
    (
        "noun",
        "Tops act animal artifact attribute body cognition communication event feeling food group "
        "location motive object person phenomenon plant possession process quantity relation "
        "shape state substance time",
    ),
    (
        "verb",
        "body change cognition communication competition consumption contact creation emotion "
        "motion perception possession social stative weather",
    ),
    ("adj", "ppl"),
)
# "Somebody ----s something" and the three like it.
_TRANSITIVE_FRAMES = {8, 9, 10, 11}

Synset = Any


class WordNet:
    """Look-ups are by exact lemma: `saw` is not also `see`, nor `bush` also `Bush`."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self._senses: dict[tuple[str, str], list[Synset]] = {}
        self._everyday: dict[str, bool] = {}
        self.version = str(reader.get_version())

    def senses(self, lemma: str, pos: str) -> list[Synset]:
        """In WordNet's order, which puts the commonest first."""
        if (lemma, pos) not in self._senses:
            name = lemma.replace(" ", "_")
            found = (one.synset() for one in self._reader.lemmas(name, pos) if one.name() == name)
            self._senses[lemma, pos] = list(dict.fromkeys(found))
        return self._senses[lemma, pos]

    def noun_class(self, noun: str) -> str | None:
        """The broad class of the first sense: person, food, artifact and so on."""
        senses = self.senses(noun, "n")
        if not senses:
            return None
        name: str = senses[0].lexname().removeprefix("noun.")
        if name == "Tops" and senses[0].name().startswith(("person.", "animal.", "food.")):
            return str(senses[0].name().partition(".")[0])
        return name

    def is_everyday(self, noun: str) -> bool:
        """Whether the general English that WordNet's editors tagged has the noun at all."""
        if noun not in self._everyday:
            self._everyday[noun] = any(one.count() for one in self._reader.lemmas(noun, "n"))
        return self._everyday[noun]

    def base_noun(self, form: str) -> str | None:
        lemma: str | None = self._reader.morphy(form, "n")
        return lemma


def is_transitive(sense: Synset) -> bool:
    return bool(_TRANSITIVE_FRAMES.intersection(sense.frame_ids()))


def load_wordnet(folder: str | os.PathLike[str] | None = None) -> WordNet:
    with needs_extra("study", "Designing a study"):
        import nltk.data

    if folder is not None:
        given = Path(folder).expanduser().resolve()
        for place in (given, given / "dict"):
            if (place / "data.noun").is_file():
                return _read(str(place))
        raise ThemafitError(f"{folder} holds no WordNet. {_HOW_TO_GET}")
    for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            return _read(nltk.data.find(name))
        except LookupError:
            continue
    for known in filter(None, (os.environ.get("WNSEARCHDIR"), *SYSTEM_FOLDERS)):
        if Path(known, "data.noun").is_file():
            return _read(str(Path(known).resolve()))
    raise ThemafitError(f"designing a study needs WordNet, and none was found. {_HOW_TO_GET}")


@cache
def _read(root: Any) -> WordNet:
    import nltk.data
    from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def open(self, file: str) -> Any:
            return io.StringIO(_lexnames()) if file == "lexnames" else super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            """Only other languages need this map, and it would need NLTK's own copy."""

    if type(root) is str and root not in nltk.data.path:
        nltk.data.path.append(root)  # NLTK reads only the folders that are listed there
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            return WordNet(Reader(root, None))
    except (OSError, ValueError, IndexError, WordNetError) as error:
        raise ThemafitError(f"cannot read the WordNet in {root}: {error}. {_HOW_TO_GET}") from error


def _lexnames() -> str:
    names = (f"{pos}.{name}" for pos, some in _LEXICAL_FILES for name in some.split())
    return "".join(f"{number:02}\t{name}\t0\n" for number, name in enumerate(names))
