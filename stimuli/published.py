"""The published sets. They are not ours to redistribute, so each is downloaded on first use."""

import hashlib
import io
import logging
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..schema.errors import InputError, ThemafitError
from ..schema.files import replacing

log = logging.getLogger(__name__)

DEFAULT_URL = "https://raw.githubusercontent.com"
MAX_DOWNLOAD_BYTES = 5_000_000
TIMEOUT_SECONDS = 30

FILES = {
    "pado": ["pado/Pado-AsadFixes.txt"],
    "mcrae": ["mcrae/McRaeNN-fixed.txt"],
    "greenberg": ["greenberg/GreenbergEtAl2015.txt"],
    "greenberg-all": ["greenberg/GreenbergEtAl2015.txt", "greenberg/GreenbergEtAl2015-fillers.txt"],
    "ferretti-instruments": ["ferretti_instruments/McRaeInstr-fixed.txt"],
    "ferretti-locations": ["ferretti_locations/McRaeLoc-fixed.txt"],
    "bicknell": ["bicknell/bicknell.txt"],
    "chow": ["chow/WY_rev_sub_clean.csv"],
    "dtfit": ["dtfit/TypicalityRatings_Triples.sentences"],
    "dtfit-instruments": ["dtfit/TypicalityRatings_Instr.sentences"],
    "dtfit-locations": ["dtfit/TypicalityRatings_Loc.sentences"],
    "dtfit-times": ["dtfit/TypicalityRatings_Time.sentences"],
    "dtfit-agents": ["dtfit/TypicalityRatings_Triples_SBJ.sentences"],
    "dtfit-pairs": ["dtfit/TypicalityRatings_Pairs.sentences"],
    "pep3k": ["pep3k/WangDurrettErk_obj.sentences", "pep3k/WangDurrettErk_sbj.sentences"],
    "sp10k-obj": ["sp10k/dobj_annotation.txt"],
    "sp10k-nsubj": ["sp10k/nsubj_annotation.txt"],
    "sp10k-amod": ["sp10k/amod_annotation.txt"],
    "simlex": ["simlex/SimLex-999.txt"],
}
NAMES = tuple(FILES)

# The content of these files does not show which role was rated.
_IMPLIED_ROLES = {
    "dtfit/TypicalityRatings_Triples_SBJ.sentences": "agent",
    "sp10k/dobj_annotation.txt": "patient",
    "sp10k/nsubj_annotation.txt": "agent",
    "sp10k/amod_annotation.txt": "modifier",
    "other-layouts/jayzern-ferretti_instrument.csv": "instrument",
    "other-layouts/jayzern-ferretti_location.csv": "location",
}


class DownloadError(ThemafitError):
    """A published set could not be fetched or stored."""


@dataclass(frozen=True)
class Origin:
    """Where a published file is kept, and its hash."""

    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def url(self) -> str:
        """The file's address, on the mirror that THEMAFIT_DATA_URL names if it is set."""
        base = (os.environ.get("THEMAFIT_DATA_URL") or DEFAULT_URL).rstrip("/")
        return f"{base}/{self.repository}/{self.commit}/{self.path}"


@cache
def manifest() -> dict[str, Origin]:
    """Return the origin of each published file, by its path in the data folder."""
    lines = Path(__file__).with_name("manifest.tsv").read_text(encoding="utf-8").splitlines()
    return {file: Origin(*origin) for file, *origin in map(str.split, lines[1:])}


def implied_role(data: bytes) -> str | None:
    """Return the rated role, if `data` is a published file that does not name it."""
    digest = hashlib.sha256(data).hexdigest()
    return next(
        (r for file, r in _IMPLIED_ROLES.items() if manifest()[file].sha256 == digest), None
    )


def data_folder() -> Path:
    """Return the folder where published sets are kept."""
    if folder := os.environ.get("THEMAFIT_DATA"):
        return Path(folder).expanduser()
    from platformdirs import user_data_path

    return user_data_path("themafit", appauthor=False)


def fetch(file: str) -> Path:
    """Return the local copy of a published file, downloading it if needed. Checks its hash."""
    origin, path = manifest()[file], data_folder() / file
    try:
        if not path.exists():
            content = _download(origin, path)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as temporary:
                temporary.write_bytes(content)
        elif hashlib.sha256(path.read_bytes()).hexdigest() != origin.sha256:
            raise InputError(
                path,
                None,
                "differs from the published file. Delete it to download it again, "
                "or give its path in place of the set's name to use it as it is.",
            )
    except OSError as error:
        raise DownloadError(
            f"cannot use {path}: {error.strerror}. Set THEMAFIT_DATA to a folder you can write to."
        ) from error
    return path


class _LimitedBuffer(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() > MAX_DOWNLOAD_BYTES:
            raise ValueError(f"it is over {MAX_DOWNLOAD_BYTES:,} bytes long")
        return super().write(data)


def _download(origin: Origin, path: Path) -> bytes:
    """Return the file's content. pooch brings its own certificates, which macOS's Python lacks."""
    import pooch

    log.info("Downloading %s", origin.url)
    content = _LimitedBuffer()
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(origin.url, content, None)
        if (digest := hashlib.sha256(content.getvalue()).hexdigest()) != origin.sha256:
            raise ValueError(f"its SHA-256 is {digest}, not {origin.sha256}")
    except (OSError, ValueError) as error:
        raise DownloadError(
            f"cannot download {origin.url}: {error}. Try again, or save that file as {path}."
        ) from error
    return content.getvalue()
