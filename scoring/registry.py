"""The methods of scoring, and choosing one from the user's options."""

import os
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..schema.errors import check_choice
from .prototypes.settings import PROTOTYPE_METHODS, PrototypeSettings
from .settings import Settings, check_text

if TYPE_CHECKING:
    from ..schema.database import Database

# Each method's subclass of Settings, as "module:class" below this folder. When the user names no
# method, the first one that takes all the given options is chosen.
METHODS = {
    "backoff": "backoff.settings:BackoffSettings",
    **dict.fromkeys(("combined", "lm"), "lm.settings:LmSettings"),
    **dict.fromkeys(PROTOTYPE_METHODS, "prototypes.settings:PrototypeSettings"),
}


def settings_class(method: str) -> type[Settings]:
    """Import and return the class that holds a method's settings."""
    check_text("method", method)
    check_choice("method", method, METHODS)
    module, _, name = METHODS[method].partition(":")
    found: type[Settings] = getattr(import_module(f".{module}", __package__), name)
    return found


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that have a value, with paths as strings. An unknown name is an error."""
    given = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in options.items()
        if value is not None and value is not False
    }
    if not set(given) <= set(PrototypeSettings.option_names()):
        known = dict.fromkeys(name for m in METHODS for name in settings_class(m).option_names())
        for name in given:
            check_choice("option", name, known)
    return given


def _default_method(db: "Database", given: Mapping[str, Any]) -> str:
    """The first method that takes all the options. Failing that, the one that lacks the fewest."""
    lacking = {}
    for method in METHODS:
        if (candidate := settings_class(method)).suits(db):
            lacking[method] = len(set(given) - set(candidate.option_names()))
            if not lacking[method]:
                break
    return min(lacking, key=lacking.__getitem__)


def resolve_settings(db: "Database", **options: Any) -> Settings:
    """Choose the method, check its options and fill in their defaults."""
    given = given_options(options)
    if "method" not in given:
        given["method"] = _default_method(db, given)
    return settings_class(given["method"]).from_options(db, given)


def prototype_settings(db: "Database", **options: Any) -> PrototypeSettings:
    """As `resolve_settings`, where only fillers and vectors make sense. The default is centroid."""
    return PrototypeSettings.from_options(db, {"method": "centroid"} | given_options(options))
