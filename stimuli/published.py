"""The published sets. They are not ours to redistribute, so each is downloaded on first use."""

import hashlib
import logging
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..schema.errors import InputError, ThemafitError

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
    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def url(self) -> str:
        base = (os.environ.get("THEMAFIT_DATA_URL") or DEFAULT_URL).rstrip("/")
        return f"{base}/{self.repository}/{self.commit}/{self.path}"


@cache
def manifest() -> dict[str, Origin]:
    lines = Path(__file__).with_name("manifest.tsv").read_text(encoding="utf-8").splitlines()
    return {file: Origin(*origin) for file, *origin in map(str.split, lines[1:])}


def implied_role(data: bytes) -> str | None:
    """The role that a published file without one is about, if this is an exact copy of it."""
    digest = hashlib.sha256(data).hexdigest()
    return next(
        (r for file, r in _IMPLIED_ROLES.items() if manifest()[file].sha256 == digest), None
    )


def data_folder() -> Path:
    if folder := os.environ.get("THEMAFIT_DATA"):
        return Path(folder).expanduser()
    from platformdirs import user_data_path

    return user_data_path("themafit", appauthor=False)


def fetch(file: str) -> Path:
    """The local copy of a file in the manifest, with its hash checked."""
    origin, path = manifest()[file], data_folder() / file
    try:
        if not path.exists():
            _store(_download(origin, path), path)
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


def _download(origin: Origin, path: Path) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    def failure(cause: object) -> DownloadError:
        return DownloadError(
            f"cannot download {origin.url}: {cause}. Try again, or save that file as {path}."
        )

    log.info("Downloading %s", origin.url)
    try:
        with urlopen(origin.url, timeout=TIMEOUT_SECONDS) as response:
            data: bytes = response.read(MAX_DOWNLOAD_BYTES)
            promised = int(response.headers.get("Content-Length", 0))
    except (OSError, HTTPException, ValueError) as error:
        raise failure(error) from error
    if len(data) < promised <= MAX_DOWNLOAD_BYTES:
        raise failure(f"it was cut off after {len(data)} of {promised} bytes")
    if (digest := hashlib.sha256(data).hexdigest()) != origin.sha256:
        raise failure(f"its SHA-256 is {digest}, not {origin.sha256}")
    return data


def _store(data: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(8).hex()}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
