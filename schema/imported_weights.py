"""What an index of imported weights can and cannot do.

Its numbers are association weights from another tool, such as TypeDM's. They stand where PLMI
would, as they are. Whatever needs counts is listed here. In SQL, `holds_weights()` is the test.
"""

from .errors import OptionError, StoreError, ThemafitError
from .manifest import Manifest

# Each use of counts, with the error that an index of weights gives for it.
_NEEDS_COUNTS: dict[str, tuple[type[ThemafitError], str]] = {
    "adding": (StoreError, "weights cannot be added up, or mixed with counts. Use a new index."),
    "reweighing": (
        OptionError,
        "this index holds weights, which cannot be reweighed or pooled. Only their own fillers "
        "and vectors can be used: leave out the other models, measures and weighting options.",
    ),
    "backoff": (
        OptionError,
        "this index holds weights, and the back-off model needs counts. Use --method centroid.",
    ),
    "design": (OptionError, "this index holds weights, and a design needs frequencies."),
}


def check_has_counts(manifest: Manifest, use: str) -> None:
    """Refuse a use that `_NEEDS_COUNTS` lists, if the index holds weights."""
    error, message = _NEEDS_COUNTS[use]
    if manifest.extraction.weights and manifest.segments:
        raise error(message)
