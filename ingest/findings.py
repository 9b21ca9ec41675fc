"""Judging what was found in the files: what stops an ingest, and what is only reported."""

import logging
from collections import Counter

from ..schema.errors import InputError
from .execute.batches import EXAMPLES_KEPT, Findings
from .read.sources import Source

log = logging.getLogger("themafit")

# Released corpora have about 0.05% of malformed sentences. Far more mean that a file is misread.
LARGEST_LOST_SHARE = 0.05
FEWEST_LOST = 5  # fewer are only listed, however short the file


def _commonest(labels: dict[str, int]) -> str:
    return ", ".join(f"{label} ({count:,})" for label, count in Counter(labels).most_common(10))


def _too_many(lost: int, kept: int) -> bool:
    return lost >= FEWEST_LOST and lost > LARGEST_LOST_SHARE * (lost + kept)


def _lost_sentences(source: Source, fault: tuple[int, str], found: Findings) -> InputError:
    remedy = "Repair them, or check --columns."
    if found.left_out <= found.sentences:
        remedy += " To count the rest without them, add --skip-malformed."
    return InputError(
        source.file.name,
        fault[0],
        f"{fault[1]}. {found.left_out:,} of {found.left_out + found.sentences:,} sentences are "
        f"malformed when read as {source.layout.name}. {remedy}",
    )


def _check_file(source: Source, found: Findings, skip_malformed: bool) -> None:
    name = source.file.name
    many = _too_many(found.left_out, found.sentences) and not skip_malformed
    if many or found.left_out > found.sentences:
        raise _lost_sentences(source, found.faults[0], found)
    unknown_roles = sum(found.unknown_roles.values())
    if unknown_roles > found.known_roles or _too_many(unknown_roles, found.known_roles):
        raise InputError(
            name,
            None,
            f"{unknown_roles:,} of {unknown_roles + found.known_roles:,} role labels are not "
            f"PropBank's: {_commonest(found.unknown_roles)}. Rename them to A0, A1, AM-LOC and "
            "so on, or check --columns.",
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


def review(
    sources: list[Source], findings: list[Findings], *, links: str, skip_malformed: bool
) -> None:
    """Raise an error if much was lost in one file or in all together. Else log what was lost."""
    total = Findings()
    for source, found in zip(sources, findings, strict=True):
        _check_file(source, found, skip_malformed)
        total.add(found)
    if _too_many(total.left_out, total.sentences) and not skip_malformed:
        first = next(number for number, found in enumerate(findings) if found.faults)
        raise _lost_sentences(sources[first], findings[first].faults[0], total)
    if links != "syntax" and not total.known_roles:
        problem = "there are no role labels, and the index takes its links from semantic roles."
        raise InputError(sources[0].file.name, None, f"{problem} Check --links and --columns.")
    _report(sources, findings, total)


def _report(sources: list[Source], findings: list[Findings], total: Findings) -> None:
    if total.unknown_roles:
        log.warning("Role labels left out as not PropBank's: %s", _commonest(total.unknown_roles))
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
