"""Reading a view's address, and answering with a part of a page or with a file."""

import io
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flask import Response, render_template, request, send_file
from markupsafe import Markup

from ...outputs.tables import TableOrStream, write_table
from ...schema.errors import OptionError, check_choice

TABLE_FORMATS = ("xlsx", "csv", "tsv")
ROWS_ON_A_PAGE = 100


def typed(name: str) -> str:
    """Return a parameter of the address, or "" if it is absent."""
    return request.args.get(name, "").replace("\0", "").strip()


def typed_number(name: str, least: int, most: int) -> int | None:
    """Return a parameter that is a whole number, or None if it is absent."""
    if not (text := typed(name)):
        return None
    if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
        raise OptionError(f"`{name}` is a whole number from {least} to {most:,}, not {text!r}.")
    return int(text)


@dataclass(frozen=True)
class Paging:
    """The page of a long table that the address asks for."""

    number: int
    rows: range
    total: int

    @classmethod
    def of(cls, total: int) -> "Paging":
        """Return the page asked for among `total` rows, or the last if there are fewer."""
        number = min(typed_number("page", 1, 10**9) or 1, max(1, -(-total // ROWS_ON_A_PAGE)))
        start = (number - 1) * ROWS_ON_A_PAGE
        return cls(number, range(start, min(start + ROWS_ON_A_PAGE, total)), total)


def render_part(template: str, **values: Any) -> str:
    """Render a part. Opened by its own address, and not by a page's script, it is a whole page."""
    part = render_template(template, **values)
    if "X-Job" in request.headers:
        return part
    return render_template("alone.html", part=Markup(part), anonymous=values.get("anonymous"))


def send_written(name: str, write: Callable[[Path], object]) -> Response:
    """Send the file that `write` makes, to be saved under `name`."""
    with tempfile.TemporaryDirectory(prefix="themafit-") as folder:
        write(path := Path(folder, name))
        return send_file(io.BytesIO(path.read_bytes()), download_name=name, as_attachment=True)


def send_table(rows: TableOrStream, stem: str, format: str) -> Response:
    """Send rows as the command line would write them."""
    check_choice("format", format, TABLE_FORMATS)
    return send_written(f"{stem}.{format}", lambda path: write_table(rows, path))
