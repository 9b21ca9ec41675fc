"""The indexes that ship with the package. `builtin:english` names one wherever an index is read."""

from pathlib import Path

from .errors import StoreError

PREFIX = "builtin:"
FOLDER = Path(__file__).absolute().parents[1] / "builtin"
ENGLISH = f"{PREFIX}english"


def locate(index: Path) -> Path:
    """Return the folder that a built-in index's name stands for, or else the path as it is."""
    name = str(index).lower()
    if not name.startswith(PREFIX):
        return index
    if name != ENGLISH:
        raise StoreError(f"there is no index {index}. The built-in index is {ENGLISH}.")
    return FOLDER / "english" / "index"


def name_of(index: Path) -> str:
    """Return what users call the index in a folder."""
    return ENGLISH if index.resolve().is_relative_to(FOLDER.resolve()) else str(index)


def check_writable(index: Path) -> None:
    """Refuse to change a built-in index."""
    if name_of(locate(index)) == ENGLISH:
        raise StoreError(
            f"{ENGLISH} is read-only. To add to it, first copy it into an index of your own: "
            f"themafit merge MY-INDEX {ENGLISH}"
        )
