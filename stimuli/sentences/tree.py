"""A parsed sentence that can be repaired. Tags are Penn's and labels are spaCy's."""

from collections.abc import Iterator
from dataclasses import dataclass, field

NOWHERE = -9  # the start of a token that the text does not have
SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl")
AUXILIARIES = ("aux", "auxpass")


@dataclass(slots=True, eq=False)
class Token:
    """One word or punctuation mark. `place` counts tokens, and `start` characters."""

    place: int
    start: int
    text: str
    lower: str
    lemma: str
    pos: str
    tag: str
    features: str
    head: int  # the root heads itself
    label: str

    @property
    def end(self) -> int:
        """The character after the token."""
        return self.start + len(self.text)

    @property
    def is_noun(self) -> bool:
        """Whether this is a common noun or a name."""
        return self.pos in ("NOUN", "PROPN")

    @property
    def is_nominal(self) -> bool:
        """Whether this can stand as a participant."""
        return self.pos in ("NOUN", "PROPN", "PRON", "NUM") and self.tag != "PRP$"

    @property
    def is_verb(self) -> bool:
        """Whether this is a verb or an auxiliary."""
        return self.pos in ("VERB", "AUX")


@dataclass
class Tree:
    """The tokens of one sentence, and what is doubtful about its parse."""

    tokens: list[Token]
    faults: list[tuple[int, str]] = field(default_factory=list)  # a token's place, and the cause

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __getitem__(self, place: int) -> Token:
        """The token at a place. Beyond either end there is an empty punctuation mark."""
        return self.tokens[place] if 0 <= place < len(self.tokens) else _OUTSIDE

    @property
    def root(self) -> Token:
        """The token that heads the sentence."""
        return next(token for token in self.tokens if token.head == token.place)

    @property
    def is_cut_off(self) -> bool:
        """Whether the sentence breaks off. The full stop that it was parsed with has no place."""
        return self.tokens[-1].start == NOWHERE

    def children(self, head: Token, *labels: str) -> list[Token]:
        """The dependents of a token, in order; with `labels`, only those so labelled."""
        place = head.place
        found = [token for token in self.tokens if token.head == place and token is not head]
        return [token for token in found if token.label in labels] if labels else found

    def child(self, head: Token, *labels: str) -> Token | None:
        """The first dependent with one of these labels."""
        return next(iter(self.children(head, *labels)), None)

    def ancestors(self, token: Token) -> Iterator[Token]:
        """The token's head, that token's head, and so on up to the root."""
        while token.head != token.place:
            token = self.tokens[token.head]
            yield token

    def attach(self, token: Token, head: Token, label: str) -> None:
        """Move a token under a new head. A head that was below it first takes its place."""
        if token is head:
            return
        if token in self.ancestors(head):
            head.head = head.place if token.head == token.place else token.head
            head.label = token.label
        token.head, token.label = head.place, label


_OUTSIDE = Token(-1, 0, "", "", "", "PUNCT", ".", "", -1, "punct")
