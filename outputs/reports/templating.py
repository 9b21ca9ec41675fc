"""The templates and the style that reports and the explorer share."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from .cells import display_columns, display_text

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")
STYLE = Path(__file__).with_name("page.css")


def configure(environment: "Environment") -> "Environment":
    """Give a Jinja environment what the shared templates need. All text in them is escaped."""
    environment.autoescape = environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters.update(display_columns=display_columns, display_text=display_text)
    return environment


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader

    return configure(Environment(loader=FileSystemLoader(TEMPLATES), keep_trailing_newline=True))


def render(template: str, **values: object) -> str:
    """Return a template filled with the values."""
    return _environment().get_template(template).render(values)
