"""The manifest: the one file that says what an index holds."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .errors import OptionError, StoreError

FORMAT_VERSION = 1
# Raise this when a change to the extraction rules changes counts: the two must not be mixed.
RULES_VERSION = 1
VERSION = "0.2.0"

MANIFEST, WRITER_LOCK = "manifest.json", "themafit.lock"
SEGMENTS, GENERATIONS, STAGING = "segments", "generations", "staging"
EXPORT_NOTES = "themafit-export.json"  # in a folder of exported Parquet files
EXPORT_SOURCES = "themafit-sources"  # in the footer of an exported Parquet file
LINK_KINDS = ("syntax", "sddm", "sddmx")


@dataclass(frozen=True)
class Extraction:
    """How counts were made. All the counts of an index are made alike."""

    links: str = "syntax"
    window: int = 2
    weights: bool = False  # the numbers are weights from elsewhere, not counts
    rules: int = RULES_VERSION


@dataclass(frozen=True)
class Segment:
    """An immutable folder of Parquet files with some of one corpus's counts."""

    name: str
    corpus: str
    rows: int
    parts: dict[str, tuple[int, str]]  # file name -> size and checksum
    files: int = 0
    sentences: int = 0
    tokens: int = 0
    schemes: tuple[str, ...] = ()
    content: int = 0  # the sum of its sources' hashes, which no regrouping changes

    def paths(self, index: Path, table: str) -> list[Path]:
        folder = index / SEGMENTS / self.name
        return [folder / part for part in self.parts if part.partition(".")[0] == table]


@dataclass(frozen=True)
class Manifest:
    generation: int = 0
    extraction: Extraction = Extraction()
    segments: tuple[Segment, ...] = ()
    roles: dict[str, list[str]] = field(default_factory=dict)  # the user's own
    written_by: str = VERSION

    @property
    def corpora(self) -> list[str]:
        return sorted({segment.corpus for segment in self.segments})

    def of(self, corpora: Iterable[str] | None) -> list[Segment]:
        return [s for s in self.segments if corpora is None or s.corpus in corpora]

    def fingerprint(self, corpora: Iterable[str] | None = None) -> str:
        """Names the counts: the same for the same content, however and wherever it was added."""
        import xxhash

        names = sorted(self.corpora if corpora is None else corpora)
        contents = [(name, sum(s.content for s in self.of([name]))) for name in names]
        return xxhash.xxh3_64_hexdigest(json.dumps([asdict(self.extraction), contents]).encode())

    def to_json(self) -> str:
        return json.dumps({"themafit_format": FORMAT_VERSION, **asdict(self)}, indent=1)


def segment_from_json(entry: dict[str, object]) -> Segment:
    segment = Segment(**entry)  # type: ignore[arg-type]
    for name in (segment.name, *segment.parts):
        if name != Path(name).name or name.startswith("."):
            raise ValueError(f"{name!r} is no file name")
    return segment


def check_outside_index(path: Path) -> None:
    """Results go anywhere but among an index's own files."""
    path = path.resolve()
    for folder in (path, *path.parents):
        if (folder / MANIFEST).exists() and (folder / WRITER_LOCK).exists():
            own = (MANIFEST, WRITER_LOCK, SEGMENTS, GENERATIONS, STAGING)
            if path == folder or path.relative_to(folder).parts[0] in own:
                raise OptionError(f"{path} belongs to an index. Write somewhere else.")


def check_result_file(path: Path) -> None:
    check_outside_index(path)
    if not path.parent.is_dir():
        raise OptionError(f"cannot write {path}: there is no folder {path.parent}.")


def check_index_path(index: Path) -> None:
    """Arrow and DuckDB open only paths that are text."""
    path = str(index.absolute())
    if path != (shown := path.encode(errors="replace").decode()):
        raise StoreError(f"the path {shown} is not UTF-8. Keep the index under another name.")


def read_manifest(index: Path) -> Manifest:
    check_index_path(index)
    path = index / MANIFEST
    if not path.is_file():
        state = "is not a themafit index" if index.exists() else "does not exist"
        raise StoreError(f"{index} {state}. `themafit ingest` makes one in a new or empty folder.")
    try:
        entries = json.loads(path.read_bytes())
        version = entries.pop("themafit_format")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{index} has format version {version}, and this themafit ({VERSION}) reads up "
                f"to version {FORMAT_VERSION}. Upgrade themafit."
            )
        entries["extraction"] = Extraction(**entries["extraction"])
        entries["segments"] = tuple(map(segment_from_json, entries["segments"]))
        return Manifest(**entries)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise StoreError(
            f"{path} is damaged, or {index} is not a themafit index. If it is one, copy the "
            f"newest file in {index / GENERATIONS} over it."
        ) from error
