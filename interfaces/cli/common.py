"""The arguments and options that commands share."""

import functools
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...scoring.prototypes.settings import CHOICES
from ...scoring.registry import METHODS
from .progress import Bars

if TYPE_CHECKING:
    from ..api.index import Index

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def stacked(*decorators: Decorator) -> Decorator:
    """Return one decorator that applies all of these."""
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(decorators), command)


def open_index(path: Path, **options: Any) -> "Index":
    """Return an `Index` that shows its progress as bars in the terminal."""
    from ..api.index import Index

    bars = Bars()
    click.get_current_context().call_on_close(bars.close)
    return Index(path, progress=bars, **options)


def pairs(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """Parse the values of a repeatable NAME=VALUE option."""
    for value in values:
        if "=" not in value:
            raise click.BadParameter(
                f"{value!r} is not of the form {option.metavar or 'NAME=VALUE'}"
            )
    parsed: dict[str, str] = {}
    for name, _, text in (value.partition("=") for value in values):
        if parsed.setdefault(name, text) != text:
            raise click.BadParameter(f"{name} is given two values, {parsed[name]!r} and {text!r}")
    return parsed


def bound(parameters: Mapping[str, str]) -> dict[str, str | Decimal]:
    """Return SQL parameters, with those that have decimals as numbers.

    As text, '2.5' would be rounded to 3 when it is compared with a count.
    """
    fraction = re.compile(r"[-+]?((\d+\.\d*|\.\d+)(e[-+]?\d+)?|\d+e-\d+)", re.IGNORECASE)
    return {name: Decimal(v) if fraction.fullmatch(v) else v for name, v in parameters.items()}


def comma_list(ctx: click.Context, option: click.Parameter, value: str | None) -> list[str] | None:
    """Split an option's value at its commas."""
    return None if value is None else [part.strip() for part in value.split(",")]


index_path = click.argument("index", type=click.Path(path_type=Path))
corpus_option = click.option(
    "--corpus", multiple=True, metavar="NAME", help="Use only this corpus. Repeatable."
)
define_role_option = click.option(
    "--define-role",
    multiple=True,
    metavar="ROLE=RELATIONS",
    callback=pairs,
    help="Define a role for this run, such as source=obl:from,obl:out_of.",
)


def _check_output_files(options: dict[str, Any]) -> None:
    """Refuse an output that is also an input. An option's name means the same in every command."""
    outputs = [options.get(name) for name in ("save_scores", "plot", "html", "output")]
    if any(outputs):
        from ...stimuli.sheets.overwrites import check_outputs

        inputs = [options.get(name) for name in ("items", "file", "vectors")]
        inputs += [*options.get("datasets", ()), *options.get("table", {}).values()]
        check_outputs(outputs, inputs)
    if options.get("output") and options.get("format", "") is None:
        from ...outputs.tables import format_of

        format_of(options["output"])  # a name that it refuses should not wait for the work


def index_argument(command: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate a command that reads an index, which it gets opened as `index`."""

    @index_path
    @corpus_option
    @define_role_option
    @functools.wraps(command)
    def opened(
        index: Path, corpus: tuple[str, ...], define_role: dict[str, str], **rest: Any
    ) -> Any:
        _check_output_files(rest)
        return command(index=open_index(index, corpora=corpus, roles=define_role), **rest)

    return opened


class _Listed(click.ParamType[Any]):
    """Values of another type, with commas between."""

    def __init__(self, inner: click.ParamType[Any]) -> None:
        self.inner, self.name = inner, inner.name

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return (self.inner.get_metavar(param, ctx) or self.name.split()[0].upper()) + ",..."

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return [self.inner.convert(part.strip(), param, ctx) for part in str(value).split(",")]


_COUNT = click.IntRange(min=1)
_SETTINGS: dict[str, tuple[click.ParamType[Any] | None, str]] = {
    "method": (click.STRING, f"One of {', '.join(METHODS)}."),
    "lm": (click.STRING, "A language model to combine with the counts: a hub name or a folder."),
    "model": (None, "How fillers are chosen. Default: deps."),
    "compose": (None, "How several given words combine. Default: sum."),
    "k": (_COUNT, "The number of fillers. Default: 20."),
    "sum": (None, "Sum unit-length vectors (the default) or raw ones."),
    "filler_expected": (None, "The expected count for choosing fillers. Default: three-way."),
    "filler_pos": (click.STRING, "What may fill a role, such as n,p,pro. Default: n."),
    "transitive": (click.BOOL, "Take agents only from verbs that had an object."),
    "leave_one_out": (click.BOOL, "Keep a candidate out of its own prototype."),
    "features": (_COUNT, "How many features the overlap method keeps. Default: 2000."),
    "min_count": (_COUNT, "The least frequency of fillers and contexts. Default: 1 to 5, by size."),
    "space": (None, "Dependency vectors (the default) or window vectors."),
    "expected": (None, "The expected count for vectors. Default: two-way."),
    "weighting": (None, "The weight of a vector's features. Default: plmi."),
    "smoothing": (click.FLOAT, "Raise context counts to this power, such as 0.75."),
    "context_pos": (click.STRING, "The words that are contexts. Default: n,v,j,r."),
    "dimensions": (_COUNT, "Reduce the space to this size by SVD."),
    "vectors": (click.Path(), "Pretrained vectors: word2vec, GloVe, fastText .vec or .npz."),
}
SPACE = tuple(_SETTINGS)[tuple(_SETTINGS).index("min_count") :]


def settings_options(*names: str, lists: tuple[str, ...] = ()) -> Decorator:
    """Add an option for each named setting, or for all. Those in `lists` take several values."""

    def option(name: str) -> Decorator:
        type, help = _SETTINGS[name]
        flag = "-k" if name == "k" else "--" + name.replace("_", "-")
        if type is click.BOOL:
            return click.option(flag, is_flag=True, help=help)
        type = type or click.Choice(CHOICES[name], case_sensitive=False)
        return click.option(flag, type=_Listed(type) if name in lists else type, help=help)

    return stacked(*map(option, names or _SETTINGS))
