"""Translating imported rows into the index's words, relations and numbers."""

import logging
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schema.errors import InputError
from ...schema.words import CONTEXT_SEPARATOR, INVERSE, PARTS_OF_SPEECH, VERB_LINK
from ..arrays import encode, normalised, truth
from ..read.spelling import without_invisibles
from .count_files import CountFile, read_counts

log = logging.getLogger("themafit")

_USUAL_NAMES = {"subj": "nsubj", "sbj": "nsubj", "subject": "nsubj", "dobj": "obj", "object": "obj"}
_TYPEDM_NAMES = {"sbj_tr": "nsubj:tr", "sbj_intr": "nsubj:intr", "coord": "conj", "prd": "xcomp"}
TYPEDM_ROLES = {"agent": ["nsubj:tr", "nsubj:intr"]}
_PREPOSITIONS = (
    "about above across after against along among around as at before behind below beside between "
    "beyond by during for from in inside into like near of off on onto outside over since through "
    "throughout to toward towards under until upon via with within without"
)
_POS_OF_COLUMN = {"verb": "v", "noun": "n"}
_HAS_SUFFIX = rf"(?s).-({'|'.join(PARTS_OF_SPEECH)})$"
MAX_COUNT = 2**53


@dataclass(frozen=True)
class Translation:
    """The user's options for reading imported rows."""

    relations: Mapping[str, str] = field(default_factory=dict)
    relation: str | None = None
    target_pos: str | None = None
    filler_pos: str | None = None
    separator: str = CONTEXT_SEPARATOR
    weights: bool = False


def _each_distinct(values: pa.Array, change: Callable[[str], str]) -> pa.Array:
    codes, distinct = encode(values)
    return pa.array(map(change, distinct.to_pylist()), pa.string()).take(codes)


def _spelled(typed: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(normalised(without_invisibles(typed)), r"[\t\r\n]+", " ")


def _pos_of_header(source: CountFile, column: str) -> str | None:
    return _POS_OF_COLUMN.get(source.names[source.columns[column]]) if source.names else None


class _CountRows:
    """A block of imported rows, whose methods check and translate one column each."""

    def __init__(self, source: CountFile, table: pa.Table, how: Translation) -> None:
        self.source, self.how = source, how
        self.columns = {name: table[name].chunk(0) for name in table.column_names}
        if source.layout == "dissect":
            self.split_contexts()

    def require(self, good: pa.Array, values: pa.Array, problem: str) -> None:
        """Raise an error with the line of the first row that is not `good`."""
        if not (mask := truth(good)).all():
            row = int(mask.argmin())
            line = self.columns["line"][row].as_py()
            raise InputError(self.source.file.name, line, f"{values[row].as_py()!r} {problem}")

    def split_contexts(self) -> None:
        """Split DISSECT's `relation|word` into two columns."""
        context, separator = self.columns["filler"], self.how.separator
        if self.how.relation is None:
            self.require(
                pc.match_substring(context, separator),
                context,
                f"has no {separator!r} between relation and word. Name the --separator, or give "
                "all rows one --relation.",
            )
            # A word may hold our separator, and a relation may hold any other (`:` or `_`).
            last = separator != CONTEXT_SEPARATOR
            parts = pc.split_pattern(context, separator, max_splits=1, reverse=last)
            self.columns["relation"], self.columns["filler"] = (
                pc.list_element(parts, n) for n in (0, 1)
            )
        for name in self.columns.keys() & {"target", "relation", "filler"}:
            self.columns[name] = _each_distinct(self.columns[name], unquote)

    def words(self, column: str, swap: pa.Array, bare: bool) -> pa.Array:
        """Return a column as `lemma-pos`. `swap` marks the rows that are inverse links."""
        typed = self.columns[column]
        self.require(pc.not_equal(typed, ""), typed, f"is no {column}. Fill in or delete the row.")
        codes, distinct = encode(typed)
        words = _spelled(distinct)
        if not bare:
            self.require(
                pc.match_substring_regex(words, _HAS_SUFFIX).take(codes),
                typed,
                "has no suffix such as -n or -v. Give every word of its column one, or give none "
                f"and use --{column}-pos.",
            )
            return words.take(codes)
        other = "filler" if column == "target" else "target"
        given = {"target": self.how.target_pos, "filler": self.how.filler_pos}
        # Whether a header such as `verb` also holds for inverse rows cannot be told.
        usual = given[column] or _pos_of_header(self.source, column)
        for end, pos, rows in ((column, usual, pc.invert(swap)), (other, given[other], swap)):
            if not pos:
                remedy = f"has no suffix such as -n or -v. Give one with --{end}-pos."
                self.require(pc.invert(rows), typed, remedy)
        suffixes = pc.if_else(swap, given[other] or "", usual or "")
        return pc.binary_join_element_wise(words.take(codes), suffixes, "-")

    def numbers(self, column: str, weights: bool) -> pa.Array:
        text = self.columns[column]
        if self.source.dialect and self.source.dialect.separator == ";":
            text = pc.replace_substring(text, ",", ".")
        number = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"
        self.require(
            pc.match_substring_regex(text, number), text, "is not a number. Repair the row."
        )
        values = text.cast(pa.float64())
        if weights:
            return values
        # 1.000 is a thousand to many; 1.0 is what floats make of one.
        plain = pc.invert(pc.match_substring_regex(text, r"^\d{1,3}\.\d{3}$"))
        self.require(plain, text, "may have a thousands mark. Write counts as plain digits.")
        numbers = values.to_numpy()
        whole = (numbers >= 0) & (numbers < MAX_COUNT) & (numbers == np.floor(numbers))
        self.require(pa.array(whole), text, "is not a count. If these are weights, add --weights.")
        return values.cast(pa.int64())

    def _relation(self, typed: str) -> str:
        if typed in self.how.relations:
            return self.how.relations[typed]
        name = typed.removesuffix(INVERSE)
        usual = _TYPEDM_NAMES if self.source.layout == "typedm" else _USUAL_NAMES
        plain = name if re.match("ARG", name) else name.lower()
        return self.how.relations.get(name, usual.get(plain, plain)) + typed[len(name) :]

    def relations(self) -> pa.Array:
        if "relation" in self.columns and self.how.relation is not None:
            problem = "it has a relation column, so --relation does not apply. Use --relations."
            raise InputError(self.source.file.name, None, problem)
        if "relation" not in self.columns and self.how.relation is None:
            raise InputError(
                self.source.file.name, None, "there is no relation column. Give --relation."
            )
        typed = self.columns.get(
            "relation", pa.repeat(self.how.relation or "", len(self.columns["line"]))
        )
        self.require(pc.not_equal(typed, ""), typed, "is no relation. Fill in or delete the row.")
        return _each_distinct(typed, self._relation)


def _is_bare(
    name: str, column: str, words: pa.Array, given: Collection[str], option: str | None
) -> bool:
    """Tell whether a column's words lack suffixes. A few, like `semi-pro`, seem to have one."""
    suffixed = words.filter(pc.match_substring_regex(words, _HAS_SUFFIX))
    as_given = sum(pc.sum(pc.ends_with(suffixed, f"-{pos}"), min_count=0).as_py() for pos in given)
    if option and not as_given and len(suffixed) == len(words) > 0:
        log.warning("%s: every %s has a suffix, so none was given -%s", name, column, option)
    if 2 * len(suffixed) > len(words) or 10 * as_given >= len(words):
        return False
    if len(suffixed):
        log.warning(
            "%s: the %s column has no suffixes, so these were taken as whole lemmas: %s%s",
            *(name, column, ", ".join(suffixed[:5].to_pylist()), ", ..." * (len(suffixed) > 5)),
        )
    return True


def bare_columns(source: CountFile, how: Translation) -> set[str]:
    """Return the columns whose words have no suffixes. This reads the whole file."""
    columns = {"target": how.target_pos, "filler": how.filler_pos}
    headers = (_pos_of_header(source, column) for column in columns)
    if not (given := set(filter(None, (*columns.values(), *headers)))):
        return set()
    seen = dict.fromkeys(columns, pa.array([], pa.string()))
    for table in filter(len, read_counts(source)):
        rows = _CountRows(source, table, how)
        seen = {c: pc.unique(pa.chunked_array([seen[c], rows.columns[c]])) for c in columns}
    return {
        c for c in columns if _is_bare(source.file.name, c, _spelled(seen[c]), given, columns[c])
    }


def translate(
    source: CountFile, table: pa.Table, how: Translation, bare: Collection[str]
) -> pa.Table:
    """Return the rows as links from head to dependent. `inverted` marks the inverse ones."""
    rows = _CountRows(source, table, how)
    relation = rows.relations()
    inverted = swap = pc.ends_with(relation, INVERSE)
    relation = pc.if_else(inverted, pc.utf8_slice_codeunits(relation, 0, -len(INVERSE)), relation)
    if source.layout == "typedm":  # its links start at the dependent, but `verb` at the subject
        swap = pc.xor(inverted, pc.equal(relation, VERB_LINK))
    target, filler = (rows.words(column, swap, column in bare) for column in ("target", "filler"))
    target, filler = pc.if_else(swap, filler, target), pc.if_else(swap, target, filler)
    if source.layout == "typedm":
        kind = pc.if_else(pc.ends_with(target, "-n"), "nmod", "obl")
        is_preposition = pc.is_in(relation, pa.array(_PREPOSITIONS.split()))
        relation = pc.if_else(
            is_preposition, pc.binary_join_element_wise(kind, relation, ":"), relation
        )
        is_adjective = pc.and_(pc.equal(relation, "nmod"), pc.ends_with(filler, "-j"))
        relation = pc.if_else(is_adjective, "amod", relation)
    columns = {"target": target, "relation": relation, "filler": filler, "inverted": inverted}
    columns["count"] = rows.numbers("count", how.weights)
    for name in ("passive", "intransitive"):
        columns[name] = (
            rows.numbers(name, False) if name in rows.columns else pa.repeat(0, len(target))
        )
    return pa.table(columns)
