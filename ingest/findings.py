"""Judging what was found in the files: what stops an ingest, and what is only reported."""

import logging
from collections import Counter

from ..schema.errors import InputError
from .execute.batches import EXAMPLES_KEPT, Findings
from .read.sources import Source

log = logging.getLogger("themafit")


def _commonest(labels: dict[str, int]) -> str:
    return ", ".join(f"{label} ({count:,})" for label, count in Counter(labels).most_common(10))


def check(source: Source, found: Findings) -> None:
    """A file that is mostly unreadable was misread, or is not what the user thinks."""
    name = source.file.name
    if found.left_out > found.sentences:
        line, cause = found.faults[0]
        raise InputError(
            name,
            line,
            f"{cause}. {found.left_out:,} of {found.left_out + found.sentences:,} sentences are "
            f"malformed when read as {source.layout.name}. Repair the file, or check --columns.",
        )
    if 2 * found.unknown_tags > found.tokens:
        raise InputError(
            name,
            None,
            "most part-of-speech tags are not universal, Penn or TreeTagger tags. "
            "Add universal tags, or check --columns.",
        )
    if 2 * sum(found.unknown_labels.values()) > found.tokens:
        raise InputError(
            name,
            None,
            f"most labels are not of the scheme {source.scheme}: "
            f"{_commonest(found.unknown_labels)}. Check --scheme and --columns.",
        )


def report(sources: list[Source], findings: list[Findings]) -> None:
    total = Findings()
    for found in findings:
        total.add(found)
    if total.left_out:
        places = [
            f"\n  {source.file.name}:{line}: {cause}"
            for source, found in zip(sources, findings, strict=True)
            for line, cause in found.faults
        ][:EXAMPLES_KEPT]
        which = "" if len(places) == total.left_out else f". The first {len(places)}"
        log.warning("Malformed sentences left out: %d%s:%s", total.left_out, which, "".join(places))
    if total.without_lemma:
        rate = 100 * total.without_lemma / total.tokens
        log.warning("%.3g%% of the tokens have no lemma; their forms were used", rate)
    if total.unknown_tags:
        rate = 100 * total.unknown_tags / total.tokens
        log.warning("%.3g%% of the tokens have unknown tags, and are not counted as words", rate)
    if total.unknown_labels:
        log.warning("Unmapped labels, counted as `dep`: %s", _commonest(total.unknown_labels))
