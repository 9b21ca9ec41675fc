"""The parts of a report. templates/report.html shows them, and each saves its own files."""

import base64
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ..tables import write_table
from .cells import display_columns
from .figures import render_figure
from .latex import latex_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Block:
    """One part of a report."""

    @property
    def kind(self) -> str:
        """The name by which the template tells the kinds of block apart."""
        return type(self).__name__

    def save(self, folder: Path) -> None:
        """Write the files that go beside the page. Most blocks have none."""


@dataclass(frozen=True)
class Heading(Block):
    """A heading, with the anchor that the table of contents links to."""

    text: str
    level: int
    anchor: str


@dataclass(frozen=True)
class Paragraph(Block):
    """A paragraph of plain text."""

    text: str
    is_note: bool = False


@dataclass(frozen=True)
class Code(Block):
    """Text in a fixed-width font."""

    text: str


@dataclass(frozen=True)
class TableBlock(Block):
    """A table on the page, also saved as CSV and LaTeX."""

    name: str
    table: pa.Table
    caption: str
    digits: int
    compact: bool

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

    @property
    def address(self) -> str:
        """The figure as a data address, which keeps the page in one file."""
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode("ascii")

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
