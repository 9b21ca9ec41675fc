"""`Index`: the Python twin of every command. Its methods are in one module for each job."""

from .changing import ChangingMethods
from .examples import ExampleMethods
from .exploring import ExploringMethods
from .making import MakingMethods
from .querying import QueryingMethods
from .serving import ServingMethods
from .thematic_fit import ThematicFitMethods


class Index(
    ChangingMethods,
    QueryingMethods,
    ExploringMethods,
    ExampleMethods,
    ThematicFitMethods,
    MakingMethods,
    ServingMethods,
):
    """An index folder. It need not exist before the first `ingest`.

    Each call sees the latest commit, whole. Results are Arrow tables, or with `pandas=True`
    pandas frames. `corpora` limits every question to those corpora, `roles` defines roles as
    lists of relations, and `progress` is called as long work goes on.

    Where a method takes `**settings`, they are method, model, compose, k, and the rest that
    docs/methods.md lists. `themafit.notes(result)` gives the notes that were logged for a result.
    """
