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
        "this index holds weights, not counts, and they cannot be reweighed. Use a prototype "
        "method with the deps model, the measure plmi, and no weighting options.",
    ),
    "frequencies": (StoreError, "this index holds weights, and matching words needs frequencies."),
}


def check_has_counts(manifest: Manifest, use: str) -> None:
    """Refuse a use that `_NEEDS_COUNTS` lists, if the index holds weights."""
    error, message = _NEEDS_COUNTS[use]
    if manifest.extraction.weights and manifest.segments:
        raise error(message)
