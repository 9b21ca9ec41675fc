"""The reference corpus in the shapes that are timed. Each is made once, and kept."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from xopen import xopen

SHARED = Path(__file__).parents[2] / "shared"
SMALL_FILES = 10_000
# Each format as CoNLL-U's columns by number, and constant cells.
FORMATS: dict[str, list[int | bytes]] = {
    "CoNLL-U": list(range(10)),
    "CoNLL-U with CRLF": [*range(9), b"_\r"],
    "CoNLL-U Plus": [*range(10), b"*"],
    "CoNLL-X": [0, 1, 2, 4, 4, 5, 6, 7, 8, 9],
    "CoNLL-2009": [0, 1, 2, 2, 4, 4, 5, 5, 6, 6, 7, 7, b"_", b"_"],
    "Universal PropBank": [*range(10), b"_", b"_"],
    "CoreNLP": [0, 1, 2, 4, b"O", 6, 7],
    "vertical": [1, 2, 4, 0, 6, 7],
}
_PLUS = b"# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"


class Inputs:
    def __init__(self, work: Path) -> None:
        self.work = work

    def _once(self, name: str, make: Callable[[Path], object]) -> Path:
        folder = self.work / name
        if not folder.exists():
            shutil.rmtree(partial := self.work / f"{name}.partial", ignore_errors=True)
            partial.mkdir(parents=True)
            make(partial)
            partial.rename(folder)
        return folder

    def _unpacked(self, name: str, *options: str) -> Path:
        command = [sys.executable, str(SHARED / "corpus" / "unpack.py"), *options]
        return self._once(
            name, lambda f: subprocess.run([*command, f], check=True, capture_output=True)
        )

    def reference(self) -> Path:
        return self._unpacked("reference")

    def files(self) -> list[Path]:
        return sorted(self.reference().iterdir())

    def small(self) -> Path:
        return self.reference() / "tatoeba-00.conllu"

    def copies(self, copies: int) -> Path:
        return self._unpacked(f"copies-{copies}", "--copies", str(copies), "--zstd")

    def compressed(self, suffix: str) -> Path:
        def make(folder: Path) -> None:
            for path in self.files():
                with xopen(folder / f"{path.name}.{suffix}", "wb", threads=0) as file:
                    file.write(path.read_bytes())

        return self._once(suffix, make)

    def one_file(self) -> Path:
        def make(folder: Path) -> None:
            with open(folder / "all.conllu", "wb") as file:
                file.writelines(path.read_bytes() for path in self.files())

        return self._once("one-file", make)

    def many_files(self) -> Path:
        def make(folder: Path) -> None:
            size = sum(path.stat().st_size for path in self.files()) // SMALL_FILES
            for path in self.files():
                text, start = path.read_bytes(), 0
                while start < len(text):
                    end = text.find(b"\n\n", start + size - 1000) + 2
                    end = end if end > 1 else len(text)
                    (folder / f"{path.stem}-{start}.conllu").write_bytes(text[start:end])
                    start = end

        return self._once("many-files", make)

    def in_format(self, name: str) -> Path:
        """The same four parts, 8 million tokens, in each format."""
        gap = {"vertical": b"</s>\n<s>\n", "CoNLL-U with CRLF": b"\r\n"}.get(name, b"\n")

        def convert(line: bytes) -> bytes:
            if line.startswith(b"#"):
                return line if name.startswith(("CoNLL-U", "Universal")) else b""
            if len(cells := line[:-1].split(b"\t")) == 1:
                return gap
            return (
                b"\t".join([cells[c] if isinstance(c, int) else c for c in FORMATS[name]]) + b"\n"
            )

        def make(folder: Path) -> None:
            for path in self.files()[3::8]:
                with open(path, "rb") as lines, open(folder / path.stem, "wb") as file:
                    file.write(_PLUS if name == "CoNLL-U Plus" else b"")
                    file.writelines(map(convert, lines))

        return self._once("format-" + name.lower().replace(" ", "-"), make)
