"""Notes: what the user should know about a result. They are logged, and kept on the result."""

import functools
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_KEY = "themafit.notes"
_collectors: ContextVar[tuple[list[str], ...]] = ContextVar("notes", default=())


def note(message: str, *values: object, level: int = logging.WARNING) -> None:
    """Log a message, formatted as `logging` does, and add it to the result that is being made."""
    logging.getLogger("themafit").log(level, message, *values)
    for collected in _collectors.get():
        collected.append(message % values if values else message)


@contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """Yield a list that receives this thread's notes until the block ends."""
    collected: list[str] = []
    token = _collectors.set((*_collectors.get(), collected))
    try:
        yield collected
    finally:
        _collectors.reset(token)


def with_notes(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a function that returns a table or a frame, so that `notes` can read its notes."""

    @functools.wraps(function)
    def noting(*arguments: Arguments.args, **options: Arguments.kwargs) -> Any:
        with collecting_notes() as collected:
            result: Any = function(*arguments, **options)
        if not collected:
            return result
        distinct = list(dict.fromkeys(collected))
        if hasattr(result, "attrs"):
            result.attrs[_KEY] = distinct
            return result
        metadata = {**(result.schema.metadata or {}), _KEY.encode(): json.dumps(distinct)}
        return result.replace_schema_metadata(metadata)

    return noting


def notes(result: Any) -> list[str]:
    """The notes on a result of `score`, `expect`, `eval` and the like, in the order they arose."""
    if hasattr(result, "attrs"):
        return list(result.attrs.get(_KEY, ()))
    return list(json.loads((result.schema.metadata or {}).get(_KEY.encode(), "[]")))
