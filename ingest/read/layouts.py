"""Column formats. They differ only in which column holds what."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from ...schema.errors import OptionError, check_choice


@dataclass(frozen=True)
class Layout:
    """Column numbers, from 0. Columns from `predicate` on hold semantic roles and vary."""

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


class UnrecognisedError(Exception):
    """The text is in no known format. `columnar` if it does look like a corpus."""

    def __init__(self, cause: str, *, line: int | None = None, columnar: bool = True) -> None:
        super().__init__(cause)
        self.line, self.columnar = line, columnar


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
}


def from_columns(names: Sequence[str] | str, format: str = "custom") -> Layout:
    """A layout from the names of all columns, in order. Other names mark unused columns."""
    names = names.split(",") if isinstance(names, str) else names
    names = [_ALIASES.get(name.strip().lower(), name.strip().lower()) for name in names]
    found = {field: names.index(field) for field in _FIELDS if field in names}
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
    "conll2009": "id form lemma _ xpos _ _ _ head _ deprel _ _ predicate",
    "corenlp": "id form lemma xpos _ head deprel",
    "vertical": "form lemma xpos id head deprel",
}
LAYOUTS = {name: from_columns(columns.split(), name) for name, columns in _COLUMNS.items()}

_DECLARED = re.compile(r"^\ufeff?# *global\.columns *= *(.*)$", re.MULTILINE)
_SPACED_ROW = re.compile(r"^ *\d+ +(\S+ +){4,}?\d+ +\S+", re.MULTILINE)
_CONTENT_LINE = re.compile(r"^ *[^#<\s]", re.MULTILINE)
_TAGGED_ROW = re.compile(r"^[^\t\n]+\t[^\t\n]+\t\S+\r?$", re.MULTILINE)
_UNIVERSAL_TAGS = frozenset(("NOUN", "VERB", "PRON", "PUNCT", "ADJ", "PROPN", "DET", "ADP"))


def token_rows(sample: str) -> list[list[str]]:
    lines = sample.split("\n")
    return [line.split("\t") for line in lines if "\t" in line and line.strip() and line[0] != "#"]


def column(rows: list[list[str]], at: int | None) -> list[str]:
    return [] if at is None else [row[at].strip() for row in rows if len(row) > at]


def _mostly_numbers(rows: list[list[str]], at: int) -> bool:
    return 2 * sum(map(str.isdigit, column(rows, at))) > len(rows)


@cache
def _named(format: str, width: int) -> Layout:
    layout = LAYOUTS[format]
    if format in ("conllu", "conllx") and width == 8:  # parsers often leave off the last two
        return replace(layout, width=width)
    return layout


def _with_predicted_columns(layout: Layout, rows: list[list[str]]) -> Layout:
    """CoNLL-2009 follows each gold column with a parser's, and a parser fills only its own."""
    for field in ("lemma", "xpos", "head", "deprel"):
        at = getattr(layout, field)
        if set(column(rows, at)) <= {"_", "-1"}:
            layout = replace(layout, **{field: at + 1})
    return layout


def _guess(rows: list[list[str]], width: int) -> str | None:
    if width == 6 and _mostly_numbers(rows, 3):
        return "vertical"
    if width < 7 or not _mostly_numbers(rows, 0):
        return None
    if width == 7:
        return "corenlp"
    if width >= 14 and (_mostly_numbers(rows, 8) or _mostly_numbers(rows, 9)):
        return "conll2009"
    if width > 10:
        return "propbank"
    return "conllu" if _UNIVERSAL_TAGS.intersection(column(rows, 3)) else "conllx"


def _explain(sample: str, rows: list[list[str]], width: int) -> UnrecognisedError:
    spaced = _SPACED_ROW.search(sample)
    if spaced and 2 * len(_SPACED_ROW.findall(sample)) > len(_CONTENT_LINE.findall(sample)):
        return UnrecognisedError(
            "the columns are separated by spaces. Separate them with tabs, since words may "
            "hold spaces.",
            line=sample.count("\n", 0, spaced.start()) + 1,
        )
    if len(rows) * 3 < sample.count("\n") or not rows:
        return UnrecognisedError(
            "no tab-separated token rows were found. For raw text, use --parse MODEL.",
            columnar=False,
        )
    if _TAGGED_ROW.search(sample):
        return UnrecognisedError("the text is tagged but not parsed: it has no heads. Parse it.")
    return UnrecognisedError(
        f"the rows have {width} columns, in no known format. Name them with --columns, such as "
        "form,lemma,xpos,id,head,deprel. For a table of counts, use `themafit import`."
    )


def recognise(sample: str, rows: list[list[str]], chosen: Layout | str | None) -> Layout:
    """The layout of a file, from its first lines and what the user said of it."""
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    if isinstance(chosen, Layout):
        layout = chosen
    elif chosen is None and (declared := _DECLARED.search(sample)):
        try:
            layout = from_columns(declared[1].split(), "conllu-plus")
        except OptionError as error:
            raise UnrecognisedError(f"in `global.columns`, {error}") from error
    elif format := chosen or _guess(rows, width):
        check_choice("format", format, LAYOUTS)
        layout = _named(format, width)
        if format == "conll2009":
            layout = _with_predicted_columns(layout, rows)
    else:
        raise _explain(sample, rows, width)
    if not rows:
        raise _explain(sample, rows, width)
    if width < layout.width or (width > layout.width and layout.predicate is None):
        raise UnrecognisedError(
            f"expected {layout.width} columns, found {width} in most rows. "
            "Name the columns with --columns."
        )
    if not any(map(str.isdigit, column(rows, layout.head))):
        raise UnrecognisedError(
            f"column {layout.head + 1} holds no heads, so the text is not parsed. "
            "Parse it, or name the columns with --columns."
        )
    return layout
