"""The sheets that were pasted or uploaded. They are kept, so that a bookmark can find them."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from ...schema.errors import OptionError, StoreError
from ...schema.result_files import writing_results
from ...scoring.cache import cache_folder

MAX_UPLOAD_BYTES = 20_000_000
TOO_LARGE = (
    f"The explorer takes at most {MAX_UPLOAD_BYTES // 10**6} MB. "
    "Split the sheet, or give it to `themafit score`."
)
UPLOADS_KEPT = 100
_DIGEST = re.compile(r"[0-9a-f]{24}")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _private_folder() -> Path:
    """Return a folder that only this user can read, even in a cache that others share."""
    user = os.getuid() if hasattr(os, "getuid") else None
    folder = cache_folder() / f"explorer-sheets-{user or 0}"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"cannot make {folder}: {error.strerror}. Set THEMAFIT_CACHE to another folder."
        raise StoreError(message) from error
    if user is not None and folder.lstat().st_uid != user:
        raise StoreError(f"{folder} is another user's. Set THEMAFIT_CACHE to a folder of your own.")
    return folder


def _delete_oldest(folder: Path) -> None:
    with suppress(FileNotFoundError):  # another request is doing the same
        files = sorted(folder.glob("*.sheet"), key=lambda file: -file.stat().st_mtime)
        for file in files[UPLOADS_KEPT:]:
            if file.stem == _digest(file.read_bytes()):
                file.unlink()


def save_upload(content: bytes) -> str:
    """Keep a sheet, and return the hash that finds it again."""
    folder, digest = _private_folder(), _digest(content)
    with writing_results(folder / f"{digest}.sheet") as (temporary,):
        temporary.write_bytes(content)
    _delete_oldest(folder)
    return digest


def upload_path(digest: str) -> Path:
    """Return the file that `save_upload` kept."""
    path = _private_folder() / f"{digest}.sheet"
    if not (_DIGEST.fullmatch(digest) and path.is_file()):
        raise OptionError(
            "this sheet is no longer kept. Paste or upload it again. "
            "If it has not changed, this address then works again, with your corrections."
        )
    path.touch()  # the sheets used longest ago are deleted first
    return path
