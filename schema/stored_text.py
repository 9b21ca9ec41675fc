"""How the sentences of the stored text are numbered, and which corpora have no text."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from .manifest import Manifest, Segment

TEXT_VIEWS = ("documents", "sentences", "events", "arguments")


def numbered_texts(
    manifest: Manifest, corpora: Sequence[str] | None
) -> Iterator[tuple[Segment, int]]:
    """Yield the chosen segments of text, each with the `sentence_id` of its first sentence."""
    firsts = accumulate((segment.sentences for segment in manifest.texts), initial=1)
    for segment, first in zip(manifest.texts, firsts, strict=False):
        if corpora is None or segment.corpus in corpora:
            yield segment, first


def first_ids(segment: Segment, first: int) -> list[int]:
    """Return the `sentence_id` at which each part of a segment starts."""
    return list(accumulate(segment.part_sentences[:-1], initial=first))


def text_status(manifest: Manifest, corpus: str) -> str:
    """Return for how much of a corpus's counts the text is stored: `all`, `some` or `none`."""
    stored = sum(segment.sentences for segment in manifest.texts_of([corpus]))
    counts = manifest.of([corpus])
    imports = any("imported" in segment.schemes for segment in counts)
    whole = stored == sum(segment.sentences for segment in counts) and not imports
    return "none" if not stored else "all" if whole else "some"


def missing_text(manifest: Manifest, corpora: Sequence[str] | None) -> str:
    """Return a message on the chosen corpora that lack text, and how to get it; or nothing."""
    lacking = [c for c in corpora or manifest.corpora if text_status(manifest, c) != "all"]
    if not lacking:
        return ""
    segments = manifest.of(lacking)
    names = f"corpus {lacking[0]!r}" if len(lacking) == 1 else f"the corpora {', '.join(lacking)}"
    extent = "only some of the" if manifest.texts_of(lacking) else "no"
    if all(segment.pruned for segment in segments):
        return (
            f"{names} has no sentences: the built-in index holds only counts. To see sentences, "
            "`themafit ingest` a corpus of your own."
        )
    if all(s.pruned or set(s.schemes) <= {"imported"} for s in segments if s.files):
        remedy = "Those counts were made elsewhere: `themafit ingest` a parsed corpus to have text."
    else:
        remedy = "`themafit rebuild INDEX --text` reads the source files again and stores it."
    return f"the index has {extent} text of {names}. {remedy}"
