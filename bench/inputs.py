"""The reference corpus in the shapes that are timed. Each is made once, and kept."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from xopen import xopen

SHARED = Path(__file__).parents[2] / "shared"
SMALL_FILES = 10_000
DISTINCT_WORDS = 10_000_000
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

    def large_vocabulary(self) -> Path:
        """Real text, and generated sentences with ten million distinct words, as web text has."""
        letters = str.maketrans("0123456789", "ghijklmnop")
        verbs = ("cut", "eat", "see", "make", "take", "buy", "open", "read")

        def sentence(number: int) -> str:
            stem = f"{number * 2654435761 % 2**40:x}".translate(letters)
            rows = (
                (f"{stem}er", "NOUN", 2, "nsubj"),
                (verbs[number % 8] if number % 50 == 0 else f"v{stem[-3:]}", "VERB", 0, "ROOT"),
                (f"{stem}y", "ADJ", 4, "amod"),
                (f"{stem}ing", "NOUN", 2, "dobj"),
            )
            return "".join(
                f"{at}\t{word}\t{word}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
                for at, (word, tag, head, label) in enumerate(rows, 1)
            )

        def make(folder: Path) -> None:
            with open(folder / "generated.conllu", "w") as file:
                file.write(self.small().read_text())
                file.writelines(sentence(n) + "\n" for n in range(DISTINCT_WORDS // 3 + 1))

        return self._once("large-vocabulary", make)

    def raw_text(self, sentences: int) -> Path:
        """Sentences of the reference corpus as text again, four to a paragraph."""

        def make(folder: Path) -> None:
            with open(self.reference() / "enwiki-07.conllu") as lines:
                texts = (line[9:-1] for line in lines if line.startswith("# text = "))
                spaced = list(islice(texts, sentences))
            plain = [re.sub(r" ([,.;:!?)]|'s|n't)", r"\1", text) for text in spaced]
            paragraphs = (" ".join(plain[at : at + 4]) for at in range(0, len(plain), 4))
            (folder / "text.txt").write_text("\n\n".join(paragraphs))

        return self._once(f"raw-{sentences}", make) / "text.txt"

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
