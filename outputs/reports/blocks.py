"""The parts of a report. Each writes its own HTML, escaping all text, and saves its own files."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ..tables import write_table
from .cells import Column, display_columns
from .figures import render_figure
from .latex import latex_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Block:
    """One part of a report."""

    def html(self) -> str:
        """Return the block's part of the page."""
        return ""

    def save(self, folder: Path) -> None:
        """Write the files that go beside the page. Most blocks have none."""


@dataclass(frozen=True)
class Heading(Block):
    """A heading, with the anchor that the table of contents links to."""

    text: str
    level: int
    anchor: str

    def html(self) -> str:
        tag = f"h{self.level + 1}"
        return f'<{tag} id="{self.anchor}">{escape(self.text)}</{tag}>'


@dataclass(frozen=True)
class Paragraph(Block):
    """A paragraph of plain text."""

    text: str
    is_note: bool = False

    def html(self) -> str:
        opening = '<p class="note">' if self.is_note else "<p>"
        return f"{opening}{escape(self.text)}</p>"


@dataclass(frozen=True)
class Code(Block):
    """Text in a fixed-width font."""

    text: str

    def html(self) -> str:
        return f"<pre>{escape(self.text)}</pre>"


@dataclass(frozen=True)
class TableBlock(Block):
    """A table on the page, also saved as CSV and LaTeX."""

    name: str
    table: pa.Table
    caption: str
    digits: int
    compact: bool

    def html(self) -> str:
        columns = display_columns(self.table, self.digits)
        header = _row("th", columns, (column.name for column in columns))
        rows = zip(*(column.cells for column in columns), strict=True)
        body = "\n".join(_row("td", columns, cells) for cells in rows)
        return (
            f'<figure class="table{" compact" if self.compact else ""}" id="table-{self.name}">'
            f'{_caption(self.caption)}<div class="scroll"><table>\n'
            f"<thead>{header}</thead>\n<tbody>\n{body}\n</tbody></table></div></figure>"
        )

    def save(self, folder: Path) -> None:
        write_table(self.table, folder / f"{self.name}.csv")
        latex = latex_table(self.name, display_columns(self.table, self.digits), self.caption)
        (folder / f"{self.name}.tex").write_text(latex, encoding="utf-8")


@dataclass(frozen=True)
class FigureBlock(Block):
    """A figure on the page, also saved as SVG, PNG and PDF."""

    name: str
    figure: "Figure"
    caption: str
    compact: bool

    @cached_property
    def svg(self) -> bytes:
        """The figure as SVG, drawn once for both the page and the file."""
        return render_figure(self.figure, "svg")

    def html(self) -> str:
        image = base64.b64encode(self.svg).decode("ascii")
        return (
            f'<figure class="plot{" compact" if self.compact else ""}" id="figure-{self.name}">'
            f'<img alt="{escape(self.caption or self.name)}" '
            f'src="data:image/svg+xml;base64,{image}">{_caption(self.caption)}</figure>'
        )

    def save(self, folder: Path) -> None:
        (folder / f"{self.name}.svg").write_bytes(self.svg)
        for format in ("png", "pdf"):
            (folder / f"{self.name}.{format}").write_bytes(render_figure(self.figure, format))


@dataclass(frozen=True)
class Attachment(Block):
    """A table that is saved beside the page and not shown on it."""

    filename: str
    table: pa.Table

    def save(self, folder: Path) -> None:
        write_table(self.table, folder / self.filename)


@dataclass(frozen=True)
class TextAttachment(Block):
    """A text file beside the page, such as a script."""

    filename: str
    text: str

    def save(self, folder: Path) -> None:
        (folder / self.filename).write_text(self.text, encoding="utf-8")


def _caption(text: str) -> str:
    return f"<figcaption>{escape(text)}</figcaption>" if text else ""


def _row(tag: str, columns: Iterable[Column], cells: Iterable[str]) -> str:
    parts = []
    for column, cell in zip(columns, cells, strict=True):
        opening = f'<{tag} class="number">' if column.numeric else f"<{tag}>"
        parts.append(f"{opening}{escape(cell)}</{tag}>")
    return f"<tr>{''.join(parts)}</tr>"
