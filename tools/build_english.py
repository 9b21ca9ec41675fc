"""Build builtin:english: a pruned index, and the parts of its model that are slow to compute.

    python -m tools.build_english WORK_FOLDER [--compare]

It needs ../shared. With --compare it builds nothing, and prints how each way of weighing the
corpora does on the tuning sets.
"""

import logging
import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from scipy import sparse

from themafit import Index
from themafit.schema import builtin
from themafit.schema.database import Database
from themafit.schema.snapshot import Snapshot
from themafit.scoring import cache
from themafit.scoring.backoff import shipped
from themafit.scoring.backoff.arrays import Array, CountMatrix
from themafit.scoring.backoff.lexicon import Lexicon
from themafit.scoring.backoff.model import Model
from themafit.scoring.roles import HEAD, MODIFIER, VERB, Roles

from .corpora import Corpora
from .pruned_index import write_pruned
from .tuning_sets import agreement, load_judgements, scores_of

# How many times each corpus is counted.
WEIGHINGS = {
    "even": {"books": 1, "enwiki": 1, "simplewiki": 1, "tatoeba": 1, "everyday": 1},
    "present-day twice": {"books": 1, "enwiki": 1, "simplewiki": 1, "tatoeba": 2, "everyday": 2},
    "present-day 4 times": {"books": 1, "enwiki": 1, "simplewiki": 2, "tatoeba": 4, "everyday": 4},
    "no books": {"enwiki": 1, "simplewiki": 1, "tatoeba": 2, "everyday": 2},
}
CHOSEN = "present-day 4 times"
MOST_WORDS = {"n": 33_000, "p": 3_000, "pro": 100, "v": 7_000, "j": 6_000, "r": 500}
# Rarer words' vectors are less exact anyway, and with fewer distinct values they compress better.
FINE_STEP, COARSE_STEP, FINE_LINKS = 4, 6, 500
LEAST_COOCCURRENCES = 4
DESCRIPTION = {
    "sources": (
        "Project Gutenberg books (public domain in the US), English and Simple English Wikipedia "
        "(CC BY-SA 3.0), Tatoeba (CC BY 2.0 FR), the Open American National Corpus (unrestricted), "
        "Cooking and Travel Stack Exchange (CC BY-SA 3.0), MS COCO captions (CC BY 4.0), African "
        "Storybook and Pratham Books (CC BY), OneStopEnglish (CC BY-SA 4.0) and PIQA (AFL 3.0), "
        "parsed by spaCy's en_core_web_md, with its regular slips in lemmas mended"
    ),
    "licence": "CC BY-SA 4.0",
    "weighing": (
        "the counts are those of the text; only the model's vectors lean to present-day life"
    ),
}


class WeighedModel(Model):
    """The model of several corpora, of which some are counted more than once."""

    most_words = MOST_WORDS

    def __init__(self, index: Index, times: Mapping[str, int]) -> None:
        snapshot = Snapshot(index.path)
        segments = [s for s in snapshot.manifest.segments for _ in range(times.get(s.corpus, 0))]
        snapshot.manifest = replace(snapshot.manifest, segments=tuple(segments))
        db = Database(snapshot)
        super().__init__(db, Roles(db), None, None)


def _with_few_digits(values: Array, bits: int) -> Array:
    """Round to so many significant binary digits, which makes a file compress far better."""
    fractions, exponents = np.frexp(values.astype(float))
    rounded: Array = np.ldexp(np.rint(fractions * 2**bits), exponents - bits)
    return rounded


def _commoner_cooccurrences(lexicon: Lexicon) -> cache.Arrays:
    """Return the counts of common nouns with other words, without the lowest. Nouns come first."""
    whole, size = CountMatrix.read(lexicon.arrays), len(lexicon.words)
    counts = _with_few_digits(whole.counts, 2) * (whole.counts >= LEAST_COOCCURRENCES)
    counts[whole.starts[lexicon.span("pro").stop] :] = 0
    matrix = sparse.csr_array((counts.clip(max=2**15), whole.columns, whole.starts), (size, size))
    matrix.eliminate_zeros()
    return CountMatrix.stored(matrix)


def _compressible(name: str, array: Array) -> Array:
    """Round a map to 1/16 of its typical entry, and an affinity to 1/16."""
    if array.dtype != np.float16:
        return array
    typical = 1 if "affinity" in name else 2 ** np.ceil(np.log2(np.median(abs(array)) + 1e-4))
    rounded: Array = (np.rint(array.astype(float) / typical * 16) * typical / 16).astype(np.float16)
    return rounded


def _coarser(vectors: Array, links: Array) -> Array:
    steps = np.where(links >= FINE_LINKS, FINE_STEP, COARSE_STEP)[:, None]
    dither = 0.01 * (np.arange(vectors.shape[1]) % 2 - 0.5)  # halves go up and down in turn
    rounded: Array = (np.rint(vectors / steps + dither) * steps).clip(-126, 126).astype(np.int8)
    return rounded


class ShippedModel(Model):
    """The model of the pruned index. It saves the parts that it is asked for into the package."""

    def __init__(self, index: Index, whole: Model) -> None:
        self.whole = whole
        super().__init__(index._engine.db, index._engine.roles, None, None)

    def stored(
        self, part: str, relations: tuple[str, ...], build: Callable[[], cache.Arrays]
    ) -> cache.Arrays:
        """Return a part. Vectors come from all the counts, before any were pruned."""
        if part == "lexicon":
            arrays = dict(self.whole.lexicon.arrays)
            totals = dict(self.db.rows("SELECT word, links FROM pooled_words()"))
            arrays["links"] = np.array(
                [totals[word] for word in arrays["words"].to_pylist()], float
            )
            arrays |= _commoner_cooccurrences(self.whole.lexicon)
            arrays["classes"] = (
                _with_few_digits(arrays["classes"], 3).clip(max=255).astype(np.uint8)
            )
            arrays["vectors"] = _coarser(arrays["vectors"], arrays["links"])
        else:
            arrays = {name: _compressible(name, array) for name, array in build().items()}
        if not part.endswith("counts"):  # the index has those, and gives them quickly
            folder = shipped.part_folder(shipped.FOLDER, part, self.key(relations))
            folder.mkdir(parents=True, exist_ok=True)
            for name, array in arrays.items():
                suffix = ".npy" if isinstance(array, np.ndarray) else ".arrow"
                cache.write_array(folder / f"{name}{suffix}", array)
        return arrays


def build(source: Index, whole: Model) -> None:
    """Write the index and its model into the package, in place of those that are there."""
    target = builtin.locate(Path(builtin.ENGLISH))
    shutil.rmtree(target.parent, ignore_errors=True)
    target.parent.mkdir(parents=True)
    draft = builtin.FOLDER.with_name("builtin-draft")  # the package's own folder is read-only
    write_pruned(source._engine.db, whole.lexicon.words, draft, "english", DESCRIPTION)
    draft.rename(target)
    model = ShippedModel(Index(target), whole)
    for role in ("agent", "patient", "instrument", "location"):
        model.table(VERB, role)
        model.table("another participant", role)
    for given, slot in ((VERB, "recipient"), ("agent", VERB), ("patient", VERB), (HEAD, MODIFIER)):
        model.table(given, slot)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--compare", is_flag=True)
def main(folder: Path, compare: bool) -> None:
    logging.getLogger("themafit").setLevel(logging.ERROR)
    index = Corpora(folder).by_source()
    if not compare:
        build(index, WeighedModel(index, WEIGHINGS[CHOSEN]))
        return
    sets = None
    for name, times in WEIGHINGS.items():
        model = WeighedModel(index, times)
        sets = sets or load_judgements(index, model, None)
        results = {key: agreement(one, scores_of(model, one.events)) for key, one in sets.items()}
        click.echo(f"{name}: mean {np.mean(list(results.values())):.4f} {results}")


if __name__ == "__main__":
    main()
