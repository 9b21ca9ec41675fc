"""Time the stored text against its targets, and print a Markdown table.

    python bench/text.py WORK_FOLDER CORPUS [LARGE_INDEX]

Without LARGE_INDEX, the large index is simulated: its manifest lists the corpus's text 16 times
and its counts 4 times, which gives as many files and rows as a billion tokens have.
"""

import os
import shutil
import statistics
import sys
from dataclasses import replace
from pathlib import Path

from measure import START_UP, THEMAFIT, against, cost, heading, quick, row

from themafit.schema.manifest import MANIFEST, SEGMENTS, Segment, read_manifest

PAIRS = {"rare": ("eat", "walnut"), "frequent": ("take", "place")}


def ingest(index: Path, corpus: Path, *options: str) -> float:
    shutil.rmtree(index, ignore_errors=True)
    return cost(THEMAFIT, "ingest", index, corpus, *options).seconds


def simulate_large(index: Path, large: Path) -> Path:
    def linked(segment: Segment, copy: int) -> Segment:
        name = f"{segment.name}-{copy}"
        shutil.copytree(
            index / SEGMENTS / segment.name, large / SEGMENTS / name, copy_function=os.link
        )
        return replace(segment, name=name)

    shutil.rmtree(large, ignore_errors=True)
    manifest = read_manifest(index)
    counts = (
        replace(linked(s, n), sentences=4 * s.sentences)
        for s in manifest.segments
        for n in range(4)
    )
    texts = (linked(segment, n) for segment in manifest.texts for n in range(16))
    manifest = replace(manifest, segments=tuple(counts), texts=tuple(texts))
    (large / MANIFEST).write_text(manifest.to_json())
    return large


def median_seconds(*command: object) -> float:
    return statistics.median(quick(*command) for _ in range(5))


def main(work: Path, corpus: Path, large: Path | None = None) -> None:
    heading("The stored text", "what", "measured", "target")
    without = ingest(work / "counts-only", corpus, "--no-text")
    ratio = ingest(index := work / "with-text", corpus) / without
    row("Ingest with text, to ingest without", ratio, against(ratio, 1.5))
    texts = read_manifest(index).texts
    size = sum(size for text in texts for size, _ in text.parts.values()) / sum(
        t.tokens for t in texts
    )
    row("Bytes of text for each token", size, against(size, 8))
    start_up = median_seconds(*START_UP)
    large = large or simulate_large(index, work / "simulated-large")
    for name, place, target in (("corpus", index, 3), ("large index", large, 6)):
        for kind, (verb, noun) in PAIRS.items():
            options = (verb, "--role", "patient", "--filler", noun)
            ratio = median_seconds(THEMAFIT, "examples", place, *options) / start_up
            row(f"`examples`, {kind} pair, {name}, to start-up", ratio, against(ratio, target))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
