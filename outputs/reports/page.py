"""A report: one self-contained HTML page, with its tables and figures also as files.

    report = Report("Patients of cut", provenance={"fingerprint": "9f2c", "settings": {"k": 20}})
    report.heading("Fillers")
    report.table("fillers", fillers, caption="The top 20, by PLMI.")
    report.write("cut-report")

Every string is plain text. None is read as HTML, LaTeX or mathematics.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ...schema.manifest import VERSION
from . import blocks
from .folder import staged_report
from .templating import STYLE, render

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "report.html"
_HEADINGS_FOR_CONTENTS = 3


class Report:
    """A page that is built up part by part. It ends with the provenance and themafit's version."""

    def __init__(self, title: str, *, provenance: Mapping[str, object] | None = None) -> None:
        self.title = title
        self.provenance = {"version": VERSION, **(provenance or {})}
        self._blocks: list[blocks.Block] = []
        self._names: set[str] = set()

    def heading(self, text: str, *, level: int = 1) -> None:
        """Add a heading."""
        self._blocks.append(blocks.Heading(text, level, f"section-{len(self._blocks)}"))

    def paragraph(self, text: str) -> None:
        """Add a paragraph."""
        self._blocks.append(blocks.Paragraph(text))

    def note(self, text: str) -> None:
        """Add a paragraph that stands out, for a caveat."""
        self._blocks.append(blocks.Paragraph(text, is_note=True))

    def code(self, text: str) -> None:
        """Add a command or a formula."""
        self._blocks.append(blocks.Code(text))

    def table(
        self,
        name: str,
        table: pa.Table,
        *,
        caption: str = "",
        digits: int = 3,
        compact: bool = False,
    ) -> None:
        """Add a table, which is also saved as NAME.csv and NAME.tex.

        Compact tables stand side by side. Columns named `p` or `p_...` are shown as p-values.
        """
        self._blocks.append(blocks.TableBlock(self._stem(name), table, caption, digits, compact))

    def figure(
        self, name: str, figure: "Figure", *, caption: str = "", compact: bool = False
    ) -> None:
        """Add a figure, also saved as NAME.png, .pdf and .svg. Compact ones stand in pairs."""
        self._blocks.append(blocks.FigureBlock(self._stem(name), figure, caption, compact))

    def attach(self, filename: str, table: pa.Table) -> None:
        """Save a long table beside the page, in the format that the file's suffix names."""
        name, suffix = os.path.splitext(filename)
        self._blocks.append(blocks.Attachment(self._stem(name) + suffix, table))

    def attach_text(self, filename: str, text: str) -> None:
        """A text file, such as a script, saved beside the page."""
        name, suffix = os.path.splitext(filename)
        self._blocks.append(blocks.TextAttachment(self._stem(name) + suffix, text))

    def html(self) -> str:
        """Return the page, with its style and figures inside it."""
        headings = [b for b in self._blocks if isinstance(b, blocks.Heading) and b.level == 1]
        return render(
            "report.html",
            title=self.title,
            style=STYLE.read_text("utf-8"),
            contents=headings if len(headings) >= _HEADINGS_FOR_CONTENTS else [],
            blocks=self._blocks,
            provenance=self.provenance,
        )

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Save the page, its files and provenance.json, and return the page's path.

        An earlier report in the folder is replaced. Any other file in the way is an error.
        """
        with staged_report(Path(folder), self.provenance) as staging:
            (staging / PAGE).write_text(self.html(), encoding="utf-8")
            for block in self._blocks:
                block.save(staging)
        return Path(folder) / PAGE

    def _stem(self, name: str) -> str:
        """Return a new file name that is safe on every system. Names may hold users' words."""
        base = re.sub(r"[^a-z0-9]+", "-", name.lower())[:80].strip("-") or "untitled"
        stem, copies = base, 1
        while stem in self._names:
            copies += 1
            stem = f"{base}-{copies}"
        self._names.add(stem)
        return stem
