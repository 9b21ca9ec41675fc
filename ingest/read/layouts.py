"""Column formats. They differ only in which column holds what."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...schema.errors import OptionError


@dataclass(frozen=True)
class Layout:
    """Which column, from 0, holds what. After `predicate` come any number of role columns."""

    name: str
    width: int
    id: int
    form: int
    head: int
    deprel: int
    lemma: int | None = None
    upos: int | None = None
    xpos: int | None = None
    predicate: int | None = None
    feats: int | None = None
    first_id: int = 1  # 0 if ids and heads count from 0
    lempos: bool = False  # lemmas end in their part of speech, as in Sketch Engine's `cut-v`
    escaped: bool = False  # words may hold XML's entities

    @property
    def column_names(self) -> str:
        """The value of `--columns` that gives this layout."""
        names = {getattr(self, field): field for field in _FIELDS}
        return ",".join(names.get(at, "_") for at in range(self.width))


_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "predicate")
_ALIASES = {
    "word": "form",
    "token": "form",
    "index": "id",
    "idx": "id",
    "pos": "xpos",
    "tag": "xpos",
    "postag": "xpos",
    "cpostag": "upos",
    "label": "deprel",
    "rel": "deprel",
    "dep": "deprel",
    "pred": "predicate",
    "morph": "feats",
    "lempos": "lemma",
}


def from_columns(names: Sequence[str] | str, format: str = "custom") -> Layout:
    """Make a layout from the names of all columns, in order. Unknown names are unused columns."""
    names = names.split(",") if isinstance(names, str) else names
    names = [_ALIASES.get(name.strip().lower(), name.strip().lower()) for name in names]
    found: dict[str, Any] = {field: names.index(field) for field in _FIELDS if field in names}
    missing = [field for field in ("id", "form", "head", "deprel") if field not in found]
    if "upos" not in found and "xpos" not in found:
        missing.append("upos or xpos")
    if missing:
        raise OptionError(
            f"the columns lack {', '.join(missing)}. Name every column in order, with _ for "
            "unused ones, such as: form,lemma,xpos,id,head,deprel"
        )
    return Layout(format, len(names), **found)


_COLUMNS = {
    "conllu": "id form lemma upos xpos feats head deprel _ _",
    "conllx": "id form lemma upos xpos feats head deprel _ _",
    "propbank": "id form lemma upos xpos feats head deprel _ _ predicate",
    "conll2008": "id _ _ _ _ form lemma xpos head deprel predicate",
    "conll2009": "id form lemma _ xpos _ _ _ head _ deprel _ _ predicate",
    "corenlp": "id form lemma xpos _ head deprel",
    "vertical": "form lemma xpos id head deprel",
}
LAYOUTS = {name: from_columns(columns.split(), name) for name, columns in _COLUMNS.items()}
# All of Universal PropBank's languages but English: a flag `Y` and the frame follow eight columns.
FLAGGED_PROPBANK = from_columns("id,form,lemma,upos,xpos,feats,head,deprel,_,predicate", "propbank")
NUMBERED_VERTICAL = from_columns("id,form,lemma,upos,xpos,head,deprel", "vertical")
