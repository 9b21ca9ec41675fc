"""Dividing a file into documents, by its `# newdoc` and `# meta::` lines and its tags."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple
from xml.sax.saxutils import unescape

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[ _]id)?\b\s*[=:]?\s*(.*)")
_FIELD = re.compile(r"#\s*meta::\s*([^=]*?)\s*=\s*(.*)")
_TAG = re.compile(r"<(/?)(text|doc)\b(.*?)/?>$", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([^\s="']+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_QUOTES = {"&quot;": '"', "&apos;": "'"}


class Mark(NamedTuple):
    """A line that may be about documents, and how much of its file comes before it."""

    sentences: int
    tokens: int
    line: str


@dataclass
class Document:
    """Consecutive sentences of one file."""

    name: str
    metadata: dict[str, str]
    sentences: int
    tokens: int


class _OpenDocument:
    """What the marks so far say about the sentences that follow them."""

    def __init__(self) -> None:
        self.tags: dict[str, dict[str, str]] = {}  # the open tags, outermost first
        self.name = ""
        self.fields: dict[str, str] = {}

    def describe(self) -> tuple[str, dict[str, str]]:
        attributes = {key: value for tag in self.tags.values() for key, value in tag.items()}
        return self.name or attributes.get("id", ""), attributes | self.fields

    def _read_tag(self, closes: str, tag: str, rest: str) -> None:
        while tag in self.tags:  # closing or reopening a tag closes those inside it
            self.tags.popitem()
        if not closes:
            found = _ATTRIBUTE.findall(rest)
            self.tags[tag] = {key: unescape("".join(value), _QUOTES) for key, *value in found}
        self.name, self.fields = "", {}

    def read(self, lines: Iterable[str]) -> bool:
        """Take in the marks between two sentences. Returns whether they begin a document."""
        begins, fields = False, {}
        for line in lines:
            if field := _FIELD.match(line):
                fields[field[1]] = field[2]
            elif new := _NEW_DOCUMENT.match(line):
                fields = {} if begins else fields  # the document before had no sentences
                begins, self.name, self.fields = True, new[1], {}
            elif tag := _TAG.match(line):
                begins = True
                self._read_tag(tag[1], tag[2].lower(), tag[3])
        changed = not fields.items() <= self.fields.items()
        self.fields = self.fields | fields
        return begins or changed


def find_documents(
    path: str, marks: Iterable[Mark], sentences: int, tokens: int
) -> Iterator[Document]:
    """Yield the documents of a file of this size. One without an id is named after the file."""
    file_name = os.path.basename(path) or "standard input"
    state, start = _OpenDocument(), (0, 0)
    name, metadata = state.describe()
    for place, group in groupby(marks, lambda mark: mark[:2]):
        if state.read(mark.line.strip() for mark in group):
            if place != start:
                yield Document(
                    name or file_name, metadata, place[0] - start[0], place[1] - start[1]
                )
            start, (name, metadata) = place, state.describe()
    if sentences > start[0]:
        yield Document(name or file_name, metadata, sentences - start[0], tokens - start[1])
