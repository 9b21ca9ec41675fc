"""The indexes that the scripts work on. Each is made once, in a working folder, and kept."""

import itertools
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from themafit import Index

from .lemma_slips import find_slips, write_mended

SHARED = Path(__file__).parents[2] / "shared"
EVERYDAY = SHARED / "corpus" / "everyday"
# Everyday sentences and encyclopedia text, as in a corpus that a user might gather.
_SAMPLED = ("tatoeba-00", "simplewiki-00")


class Corpora:
    """The reference corpus, samples of it, and text that it does not hold."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def reference_files(self) -> list[Path]:
        """Return the reference corpus as CoNLL-U files."""
        folder = self.folder / "reference"
        if not folder.exists():
            subprocess.run([sys.executable, SHARED / "corpus" / "unpack.py", folder], check=True)
        return sorted(folder.glob("*.conllu"))

    def index(self, name: str, files: Sequence[Path]) -> Index:
        """Return the index of some files."""
        index = Index(self.folder / f"{name}-index")
        if not index.path.exists():
            index.ingest(files, text=False)
        return index

    def sample(self, sentences: int) -> Index:
        """Return an index of the first sentences of two of the reference corpus's files."""
        sample = self.folder / f"sample-{sentences}.conllu"
        if not sample.exists():
            texts = (p.read_text("utf-8") for p in self.reference_files() if p.stem in _SAMPLED)
            some = (text.split("\n\n")[: sentences // len(_SAMPLED)] for text in texts)
            sample.write_text("\n\n".join(itertools.chain(*some)) + "\n\n", "utf-8")
        return self.index(sample.stem, [sample])

    def of_size(self, size: str) -> list[Index]:
        """Return the indexes on which the weights for one size of index are fitted."""
        if size == "large":
            return [self.index("reference", self.reference_files())]
        return [self.sample(n) for n in {"small": (2_000, 24_000), "medium": (190_000,)}[size]]

    def held_out(self) -> Index:
        """Return an index of text that is no part of the reference corpus."""
        return self.index("everyday", [EVERYDAY])

    def by_source(self) -> Index:
        """Return an index of all the text with its lemmas mended, and a corpus for each source."""
        index = Index(self.folder / "by-source-index")
        if index.path.exists():
            return index
        slips = find_slips(self.of_size("large")[0])
        groups = itertools.groupby(self.reference_files(), lambda path: path.stem.split("-")[0])
        sources = {name: list(files) for name, files in groups}
        for name, files in (sources | {"everyday": sorted(EVERYDAY.iterdir())}).items():
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                for file in files:
                    write_mended(file, Path(scratch, file.name.removesuffix(".xz")), slips)
                index.ingest(scratch, corpus=name, text=False)
        return index
