"""A scored sheet, and the user's corrections to its roles."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from ...schema.errors import OptionError
from ...schema.notes import notes
from ...stimuli.headings import Vocabulary
from ...stimuli.sentences.files import critical_column, sentence_column
from ...stimuli.sentences.marking import read_stimulus
from ...stimuli.sheets.frames import sheet_from_memory

Corrections = Mapping[int, Mapping[str, str]]  # by row, from 0, and then by column
CORRECTED = "corrected"
_WORD_MEANINGS = ("filler", "head")
_RESOLVED = re.compile(r"([^\s=]+)=(.+?)(?: \([^()]*\))?(?:, (?=[^\s=]+=)|$)", re.DOTALL)


def resolved_words(resolved: str | None) -> list[tuple[str, str]]:
    """Return the roles and words of a cell of the column `resolved`. The candidate is the last."""
    return _RESOLVED.findall(resolved or "")


@dataclass(frozen=True)
class ScoredSheet:
    """The result of `Index.score`, with what each of its first columns is for."""

    table: pa.Table
    original: pa.Table  # before any correction
    notes: list[str]
    sentence: str | None
    critical: str | None
    words: dict[str, str]  # the columns of words, and their meanings
    role: str | None  # the column that names the slot
    others: list[str]  # the user's other columns
    corrections: Corrections = field(default_factory=dict)

    @classmethod
    def of(cls, scored: pa.Table, roles: Sequence[str]) -> "ScoredSheet":
        """Sort the columns of a result, as the reader of sheets does."""
        inputs = scored.select(range(scored.column_names.index("score")))
        sheet, vocabulary = sheet_from_memory(inputs, None), Vocabulary(roles)
        meanings = vocabulary.columns(sheet)
        words = {c: m for m, c in meanings.items() if vocabulary.is_slot(m) or m in _WORD_MEANINGS}
        sentence, role = sentence_column(sheet), meanings.get("role")
        critical = critical_column(sheet) if sentence else None
        others = [
            name
            for name in inputs.column_names
            if name not in (*words, sentence, critical, role, CORRECTED)
            and not name.endswith("_input")
        ]
        return cls(scored, scored, notes(scored), sentence, critical, words, role, others)

    @property
    def editable(self) -> list[str]:
        """The columns whose cells can be corrected."""
        return [*self.words, *filter(None, [self.role])]

    def sentence_pieces(self, row: int) -> tuple[str, str, str]:
        """Return a row's sentence: the text before the critical word, that word, and the rest."""
        text, word = (
            self.table[name][row].as_py() or "" if name else ""
            for name in (self.sentence, self.critical)
        )
        stimulus = read_stimulus(text, word)
        if not stimulus.span:
            return stimulus.text or text, "", ""
        start, end = stimulus.span
        return stimulus.text[:start], stimulus.text[start:end], stimulus.text[end:]

    def corrected(
        self, corrections: Corrections, score: Callable[[pa.Table], pa.Table]
    ) -> "ScoredSheet":
        """Return the sheet with the corrected rows scored again, and a column that lists them.

        The whole sheet is scored, since how a word is read can depend on the other rows. Those
        rows keep their first results, which have the parser's flags.
        """
        rows = self.table.to_pylist()
        for row, cells in corrections.items():
            if row >= len(rows) or not cells.keys() <= set(self.editable):
                raise OptionError("a correction names a cell that this sheet does not have.")
            changes = (f"{name}: {rows[row][name]!r} -> {cell!r}" for name, cell in cells.items())
            flags = rows[row]["check"] and f"flagged before: {rows[row]['check']}"
            listed = "; ".join(filter(None, [rows[row].get(CORRECTED), *changes, flags]))
            rows[row] |= {**cells, CORRECTED: listed}
        inputs = self.table.column_names[: self.table.column_names.index("score")]
        # `score` and `resolved` tell the reader that this is a scored sheet, and of which slots.
        earlier = [self.table.schema.field(name) for name in (*inputs, "score", "resolved")]
        again = score(pa.Table.from_pylist(rows, pa.schema(earlier)))
        results = again.column_names[again.column_names.index("score") :]
        for row in corrections:
            (fresh,) = again.select([*self.editable, *results]).slice(row, 1).to_pylist()
            rows[row] = {name: rows[row].get(name) for name in (*inputs, CORRECTED)} | fresh
        schemas = [self.table.select(inputs).schema, pa.schema({CORRECTED: pa.string()})]
        schemas += [self.table.schema, again.select(results).schema]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        return replace(self, table=pa.Table.from_pylist(rows, schema), corrections=corrections)
