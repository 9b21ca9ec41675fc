"""Making and saving matplotlib figures. Importing this module does not import matplotlib."""

import io
import logging
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...schema.errors import OptionError, needs_extra
from ...schema.result_files import writing_results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger("themafit")

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

# Without dates and random ids, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}
_SAVE_SETTINGS: dict[Any, Any] = {
    "svg.hashsalt": "themafit",
    "svg.fonttype": "none",  # the browser has fonts for scripts that matplotlib lacks
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}


def new_figure(width: float = 6.4, height: float = 3.6) -> "Figure":
    """Return an empty figure, sized in inches, that needs no display and no pyplot."""
    with needs_extra("plots", "Drawing figures"):
        from matplotlib.figure import Figure
    return Figure(figsize=(width, height), layout="constrained")


def render_figure(figure: "Figure", format: str) -> bytes:
    """Return the figure as png, pdf or svg. Labels are plain text: `$x$` is not mathematics."""
    import matplotlib

    _keep_labels_literal(figure)
    content = io.BytesIO()
    with matplotlib.rc_context(_SAVE_SETTINGS), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(content, format=format, dpi=200, metadata=_METADATA[format])
    if format == "png" and any("missing from font" in str(each.message) for each in caught):
        log.warning("A label has characters that the PNG and PDF cannot show. Use the SVG.")
    return content.getvalue()


def save_figure(figure: "Figure", path: Path) -> None:
    """Write the figure in the format that the file's suffix names."""
    format = path.suffix.lower().lstrip(".")
    if format not in _METADATA:
        raise OptionError(f"cannot draw {path}. End its name in .png, .pdf or .svg.")
    image = render_figure(figure, format)
    try:
        with writing_results(path) as (temporary,):
            temporary.write_bytes(image)
    except OSError as error:
        raise OptionError(f"cannot write {path}: {error.strerror or error}.") from error


def _keep_labels_literal(figure: "Figure") -> None:
    from matplotlib.text import Text

    for axes in figure.axes:
        # Tick labels exist only once they have been asked for.
        axes.get_xticklabels(which="both")
        axes.get_yticklabels(which="both")
    for text in figure.findobj(Text):
        # matplotlib writes the powers on a log axis as mathematics of its own.
        text.set_parse_math(text.get_text().startswith(r"$\mathdefault{"))
        text.set_usetex(False)
