"""The parts of the built-in index's model that ship with it, since they are slow to compute."""

from pathlib import Path

import xxhash

from ...schema import builtin
from .. import cache

FOLDER = builtin.FOLDER / "english" / "model"


def part_folder(model: Path, part: str, key: object) -> Path:
    """Return the folder of one part. `key` holds all that it depends on, the counts included."""
    return model / f"{part}-{xxhash.xxh3_64_hexdigest(ascii(key).encode())}"


def load(part: str, key: object) -> cache.Arrays:
    """Return a part's arrays, or none if it does not ship."""
    files = part_folder(FOLDER, part, key).glob("*")
    return {
        file.stem: cache.read_array(file) for file in files if file.suffix in (".npy", ".arrow")
    }
