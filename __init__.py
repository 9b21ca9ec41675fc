"""Thematic fit from parsed corpora.

index = themafit.Index("my-index")
index.ingest("corpus/")
index.score([{"agent": "butcher", "verb": "cut", "role": "patient", "filler": "meat"}])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .interfaces.api.index import Index
    from .schema.errors import (
        InputError,
        OptionError,
        QueryError,
        StoreError,
        ThemafitError,
        UnknownWordError,
    )
    from .schema.notes import notes
    from .studies.analysis.analysis import analyse

__all__ = [
    "Index",
    "InputError",
    "OptionError",
    "QueryError",
    "StoreError",
    "ThemafitError",
    "UnknownWordError",
    "analyse",
    "notes",
]
_HOMES = {
    "Index": "interfaces.api.index",
    "analyse": "studies.analysis.analysis",
    "notes": "schema.notes",
}


def __getattr__(name: str) -> Any:
    """This module runs before any other of the package, so it imports only what is asked for."""
    if name == "__version__":
        return import_module("themafit.schema.manifest").VERSION
    if name not in __all__:
        raise AttributeError(f"module 'themafit' has no attribute {name!r}")
    return getattr(import_module("themafit." + _HOMES.get(name, "schema.errors")), name)


def __dir__() -> list[str]:
    return __all__
