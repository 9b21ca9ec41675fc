"""Cutting the alphabet into spans, so that a query over a large index reads a part at a time."""

from collections.abc import Iterable

# From this word up to, but without, that one. None leaves the end open.
Span = tuple[str, str | None]


def alphabet_spans(links: Iterable[tuple[str, float]], links_per_span: float) -> list[Span]:
    """Cover the alphabet with spans of about this many links, given each word's own number."""
    starts, so_far, full = [""], 0.0, 0
    for word, count in sorted(links):
        if so_far // links_per_span > full:
            starts.append(word)
            full = int(so_far // links_per_span)
        so_far += count
    return list(zip(starts, [*starts[1:], None], strict=True))
