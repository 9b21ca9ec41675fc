"""The methods of `Index` that make reports, exports and study materials."""

import os
from pathlib import Path
from typing import Any

import pyarrow as pa

from .base import IndexBase, PathLike


class MakingMethods(IndexBase):
    def reproduce(self, paper: str, output: PathLike) -> Path:
        """Run a paper's experiments with its own settings. Returns the report's page."""
        from ...studies.papers.reproduce import reproduce

        return reproduce(self._engine, paper, Path(output))

    def export(self, destination: PathLike, **options: Any) -> None:
        """Write the counts or the vectors for other tools.

        Options: format, overwrite, tables, and for vectors the settings of the space.
        See docs/import-export.md.
        """
        from ...outputs.exports.exporting import export

        export(self._engine, os.fspath(destination), **options)

    def design(self, output: PathLike | None = None, **options: Any) -> pa.Table:
        """Propose the items of a rating study. See docs/study.md for the options."""
        from ...studies.design.proposal import design

        return self._out(design(self._engine, None if output is None else Path(output), **options))
