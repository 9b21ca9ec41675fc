"""A table as LaTeX, to `\\input` in a document that loads booktabs."""

import unicodedata
from collections.abc import Iterable, Sequence

from .cells import Column

_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "−": "$-$",  # pdfLaTeX does not know the minus sign
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",  # the default roman font has no straight quote
        # At the start of a row, these would be read as arguments of the `\\` before it.
        "[": "{[}",
        "*": "{*}",
    }
)


def escape_latex(text: str) -> str:
    """Return LaTeX that prints this text as it is."""
    one_line = "".join(" " if unicodedata.category(char) == "Cc" else char for char in text)
    escaped = one_line.translate(_ESCAPES)
    while "--" in escaped:  # TeX would join the hyphens into a dash
        escaped = escaped.replace("--", "-{}-")
    return escaped


def latex_table(name: str, columns: Sequence[Column], caption: str) -> str:
    """Return a LaTeX table with this caption, labelled with `name`."""
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    rows = zip(*(_latex_cells(column) for column in columns), strict=True)
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering",
        *([rf"\caption{{{escape_latex(caption)}}}", rf"\label{{tab:{name}}}"] if caption else []),
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _row(escape_latex(column.name) for column in columns),
        r"\midrule",
        *map(_row, rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cells(column: Column) -> list[str]:
    cells = [escape_latex(cell) for cell in column.cells]
    return [cell.replace("-", "$-$") for cell in cells] if column.numeric else cells


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
