"""PCIbex's results file: a row for each logged event, with the columns' names in comments."""

import re
from collections import Counter
from urllib.parse import unquote

from ...schema.errors import InputError
from ...stimuli.sheets.grids import Grid, Row
from ...stimuli.sheets.sheet import Sheet, text_table
from .columns import USUAL_NAMES, find_column, listed, squashed, take_rows, with_cells

_NAME = re.compile(r"#\s*(?:Col\. )?([0-9]+)[.:]\s+(.*?)\.?")
_TIME = re.compile("1[0-9]{9}")  # seconds since 1970, with which every row of data starts
_RECORDED = {"controllername", "innerelementnumber", "latinsquaregroup", "pennelementtype"}
_RECORDED |= {"pennelementname", "parameter", "value", "eventtime", "comments"}
_TRIAL = "Order number of item"


def is_data_row(row: Row) -> bool:
    """Whether this is a row of results. It shows the separator, which the comments do not."""
    return len(row) > 3 and bool(_TIME.fullmatch(row[0]))


def is_pcibex(grid: Grid) -> bool:
    """Whether the comments at the top name the first two columns."""
    numbers = set()
    for row in grid.rows:
        if not row[0].startswith("#"):
            break
        if found := _NAME.fullmatch(_comment(row)):
            numbers.add(found[1])
    return {"1", "2"} <= numbers


def _comment(row: Row) -> str:
    return " ".join(filter(None, row))


def from_pcibex(grid: Grid, notes: list[str]) -> Sheet:
    """The last choice that each participant made on the rating scale of each trial."""
    sheet = _events(grid)
    time, address = list(sheet.cells)[:2]
    # Participants can share an address, but not also the second at which their results came.
    visits = [" ".join(pair) for pair in zip(sheet.cells[time], sheet.cells[address], strict=True)]
    rows = _choices(sheet, visits, notes)
    sheet, visits = take_rows(sheet, rows), [visits[row] for row in rows]
    cells = {
        name: column
        for name, column in list(sheet.cells.items())[2:]
        if squashed(name) not in _RECORDED and name != _TRIAL and any(column)
    }
    logged = with_cells(sheet, cells)
    if not find_column(logged, *USUAL_NAMES["rater"]):
        cells["participant"] = visits
    if not find_column(logged, *USUAL_NAMES["item"]) and _TRIAL in sheet.cells:
        cells["item"] = sheet.cells[_TRIAL]
    return with_cells(sheet, cells | {"rating": sheet.cells[find_column(sheet, "value") or ""]})


def _events(grid: Grid) -> Sheet:
    """The comments name the columns again wherever they change."""
    names: list[str] = []
    events, lines = [], []
    for row, line in zip(grid.rows, grid.lines, strict=True):
        if not row[0].startswith("#"):
            events.append(dict(zip(names, row, strict=False)))
            lines.append(line)
        elif found := _NAME.fullmatch(_comment(row)):
            names = [*names[: int(found[1]) - 1], found[2]]
    cells = {
        name: ["" if (cell := event.get(name, "")) == "NULL" else unquote(cell) for event in events]
        for name in dict.fromkeys(name for event in events for name in event)
    }
    sheet = Sheet(grid.source, text_table(cells), lines, cells)
    if not find_column(sheet, "value") or not find_column(sheet, "parameter"):
        message = "no results with the columns Parameter and Value. Log the scale with .log()."
        raise InputError(grid.source, None, message)
    return sheet


def _choices(sheet: Sheet, visits: list[str], notes: list[str]) -> list[int]:
    """The rows of the scale that was used most. Others ask for consent or comprehension."""

    def column(name: str) -> list[str] | None:
        return sheet.cells.get(find_column(sheet, name) or "")

    rows = [row for row, cell in enumerate(column("parameter") or ()) if squashed(cell) == "choice"]
    if not rows:
        message = "no row has the parameter Choice. Collect ratings with newScale(...).log()."
        raise InputError(sheet.source, None, message)
    if (elements := column("pennelementname")) and len(
        used := Counter(elements[r] for r in rows)
    ) > 1:
        (scale, most), (rival, next_most) = used.most_common(2)
        if most == next_most:
            message = f"the scales {scale!r} and {rival!r} are used alike. Keep the rows of one."
            raise InputError(sheet.source, None, message)
        others = listed(name for name in used if name != scale)
        notes.append(f"The ratings are those of the scale {scale!r}, and not of: {others}.")
        rows = [row for row in rows if elements[row] == scale]
    if trials := column(_TRIAL):
        return sorted({(visits[row], trials[row]): row for row in rows}.values())
    return rows
