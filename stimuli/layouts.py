"""The layouts of the field's published files, recognised by content and put into ours."""

from dataclasses import dataclass, field, replace

from .headings import TRUTH, Vocabulary, spelling
from .sheets.grids import TOP_ROWS, Grid
from .sheets.sheet import Sheet, first_full_row, is_number, text_array

_SIMLEX_SUFFIXES = {"n": "-n", "v": "-v", "a": "-j", "j": "-j"}
_CHOW_CONDITIONS = {"canonical": "1", "reversed": "0"}


@dataclass(frozen=True)
class Reading:
    """A sheet, and its cells by meaning: a slot, head, role, filler, rating, pair or plausible."""

    sheet: Sheet
    fields: dict[str, list[str]]
    rating_column: str | None
    default_role: str | None = None
    headings: dict[str, str] = field(default_factory=dict)  # the sheet's own name for a meaning


def columns_without_header(grid: Grid, vocabulary: Vocabulary) -> list[str] | None:
    """Names for `verb noun role rating` and for Bicknell's `agent verb patient yes|no`."""
    start = first_full_row(grid)
    rows = [[cell for cell in row if cell] for row in grid.rows[start : start + TOP_ROWS]]

    def holds(position: int, kind: str) -> bool:
        # Most rows must agree; the others get errors of their own. A first row that does not
        # is a header, unless only its rating is amiss.
        agree = [len(row) > position and _kind(row[position], vocabulary) == kind for row in rows]
        return (agree[0] or kind == "number") and 2 * sum(agree) > len(agree)

    words = ["filler", "verb"] if holds(1, "verb") else ["verb", "filler"]
    if holds(1, "verb") and holds(3, "truth") and not holds(2, "role"):
        return ["agent", "verb", "patient", "plausible"]
    if holds(2, "role") and holds(3, "number"):
        return [*words, "role", "rating"]
    if holds(2, "number") and holds(3, "role"):
        return [*words, "rating", "role"]
    return None


def _kind(cell: str, vocabulary: Vocabulary) -> str:
    if is_number(cell):
        return "number"
    if cell.lower() in TRUTH:
        return "truth"
    if cell.lower().endswith("-v"):
        return "verb"
    return "role" if vocabulary.is_role_label(cell) else "word"


def read_layout(sheet: Sheet, vocabulary: Vocabulary) -> Reading:
    """Find what each column means, allowing for the layouts of the published sets."""
    columns = vocabulary.columns(sheet)
    fields = {meaning: sheet.cells[column] for meaning, column in columns.items()}
    reading = Reading(sheet, fields, columns.get("rating"), headings=columns)
    spelled = {spelling(column): column for column in sheet.cells}
    if "filler" in fields:
        return reading
    if {"word1", "word2", "pos"} <= spelled.keys():
        return _simlex(reading, spelled)
    if {"cong_patient", "incong_patient"} <= spelled.keys():
        return _bicknell_pair_per_row(reading, spelled)
    if {"item", "type", "condition", "target", "context_had"} <= spelled.keys():
        return _chow(reading, spelled)
    if {"typicality", "mean_rat"} <= spelled.keys():  # DTFit rates an event's last participant
        slots = [meaning for meaning in fields if vocabulary.is_slot(meaning)]
        return replace(reading, default_role=slots[-1] if slots else None)
    if {"subject", "verb", "object", "typicality"} <= spelled.keys() and "pair" not in fields:
        return _pep3k(reading, sheet.cells[spelled["typicality"]])
    if {"agent", "verb", "patient", "plausible"} <= fields.keys() and "pair" not in fields:
        return replace(reading, default_role="patient")  # Bicknell
    return reading


def _simlex(reading: Reading, spelled: dict[str, str]) -> Reading:
    sheet = reading.sheet
    tags = sheet.cells[spelled["pos"]]
    for row, tag in enumerate(tags):
        if tag.lower() not in _SIMLEX_SUFFIXES:
            raise sheet.error(row, f"unknown part of speech {tag!r}. Write N, V or A.")

    def tagged(column: str) -> list[str]:
        pairs = zip(sheet.cells[spelled[column]], tags, strict=True)
        return [word and word + _SIMLEX_SUFFIXES[tag.lower()] for word, tag in pairs]

    fields = {"head": tagged("word1"), "filler": tagged("word2")}
    return Reading(sheet, fields, spelled.get("simlex999", reading.rating_column), "similar")


def _bicknell_pair_per_row(reading: Reading, spelled: dict[str, str]) -> Reading:
    """Each row holds two candidates, and becomes two rows."""
    sheet = reading.sheet
    twice = [row for row in range(len(sheet.lines)) for _ in range(2)]
    good, bad = sheet.cells[spelled["cong_patient"]], sheet.cells[spelled["incong_patient"]]
    added = {
        "filler": [word for pair in zip(good, bad, strict=True) for word in pair],
        "plausible": ["1", "0"] * len(good),
    }
    table = sheet.table.take(twice)
    for name, column in added.items():
        if name not in sheet.cells:
            table = table.append_column(name, text_array(column))
    doubled = replace(
        sheet,
        table=table,
        lines=[sheet.lines[row] for row in twice],
        cells={name: [column[row] for row in twice] for name, column in sheet.cells.items()},
    )
    fields = {name: [column[row] for row in twice] for name, column in reading.fields.items()}
    return Reading(doubled, fields | added, reading.rating_column, "patient")


def _pep3k(reading: Reading, labels: list[str]) -> Reading:
    """Rows come in pairs, plausible (P) then not (N), that differ in the agent or the patient."""
    fields = reading.fields
    if labels != ["P", "N"] * (len(labels) // 2) or "agent" not in fields:
        return reading
    added = {
        "pair": [str(row // 2 + 1) for row in range(len(labels))],
        "plausible": ["1", "0"] * (len(labels) // 2),
    }
    role = "patient" if fields["agent"][::2] == fields["agent"][1::2] else "agent"
    return replace(reading, fields=fields | added, default_role=role)


def _chow(reading: Reading, spelled: dict[str, str]) -> Reading:
    """Only the role reversals are pairs. The substitution items can still be scored."""
    cells = {key: reading.sheet.cells[column] for key, column in spelled.items()}
    plausible = [_CHOW_CONDITIONS.get(condition.lower(), "") for condition in cells["condition"]]
    pair = [item if known else "" for item, known in zip(cells["item"], plausible, strict=True)]
    fields = reading.fields | {"verb": cells["target"], "pair": pair, "plausible": plausible}
    return replace(reading, fields=fields, default_role="verb")
