"""Plain words for what the index and the scores call by short names, and filters for text."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup, escape

from ...schema.words import INVERSE, printable, split_word

METHODS = {
    "": "Default model",
    "centroid": "Centroid prototype",
    "onebest": "Nearest filler",
    "2clusters": "Two clusters",
    "kclusters": "k clusters",
    "overlap": "Feature overlap",
}
MEASURES = {
    "": "Default (logDice)",
    "plmi": "PLMI",
    "pmi": "PMI",
    "log_likelihood": "Log-likelihood",
    "t_score": "t-score",
    "count": "Count",
}
PARTS_OF_SPEECH = {
    "n": "noun",
    "v": "verb",
    "j": "adjective",
    "r": "adverb",
    "p": "name",
    "pro": "pronoun",
}
# The columns of a score that explain it: a label, and what the number means.
EVIDENCE = {
    "rating_estimate": ("Estimated rating", "What people might give it, from 1 to 7"),
    "score": ("Score", "Higher is a better fit"),
    "participant_scores": ("Participants", "The event's score is the mean of these"),
    "surprisal": ("Surprisal", "In bits, given the other words"),
    "association": ("Association", "0 means that the other words tell nothing about it"),
    "direct_share": ("Direct share", "How much rests on this very pair, and not on like words"),
    "pair_count": ("Pair count", "How often it filled this slot of the verb"),
    "slot_frequency": ("Slot frequency", "How often any word filled the slot"),
    "filler_frequency": ("Word frequency", "How often its lemma is in the corpus"),
    "fillers_used": ("Fillers used", "How many typical fillers it was compared with"),
    "in_prototype": ("Among them", "Whether it is one of those itself"),
}
# A relation as the head sees it, and as the dependent does.
_RELATIONS = {
    "nsubj": ("Subjects", "Subject of"),
    "obj": ("Objects", "Object of"),
    "iobj": ("Indirect objects", "Indirect object of"),
    "verb": ("Acts on", "Acted on by"),
    "amod": ("Adjectives", "Describes"),
    "advmod": ("Adverbs", "Modifies"),
    "compound": ("Nouns before it", "Nouns after it"),
    "conj": ("and …", "… and"),
    "xcomp": ("Open complements", "Open complement of"),
    "ccomp": ("Clauses", "Clause of"),
    "advcl": ("Adverbial clauses", "Adverbial clause of"),
    "acl": ("Clauses that describe it", "In a clause about"),
    "acl:relcl": ("Relative clauses", "In a relative clause of"),
    "appos": ("Appositions", "Apposition to"),
    "nmod:poss": ("Possessors", "Possessor of"),
}


def relation_label(relation: str) -> str:
    """Return a relation in plain words, or as it is if there are none for it."""
    name, is_inverse = relation.removesuffix(INVERSE), relation.endswith(INVERSE)
    kind, _, marker = name.partition(":")
    if name in _RELATIONS:
        return _RELATIONS[name][is_inverse]
    if kind in ("obl", "nmod") and marker:
        marker = marker.replace("_", " ")
        return (
            f"{'Verb' if kind == 'obl' else 'Noun'} + {marker} it" if is_inverse else f"{marker} …"
        )
    return relation


def lemma(word: str) -> str:
    """Return `knife` for `knife-n`."""
    return printable(split_word(word)[0])


def part_of_speech(word: str) -> str:
    """Return `noun` for `knife-n`."""
    return PARTS_OF_SPEECH.get(split_word(word)[1] or "", "")


def number(value: Any, digits: int = 2) -> str:
    """Return a value for a reader: rounded, with commas, and nothing for a missing one."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:z,.{0 if isinstance(value, int) else digits}f}"
    return "" if value is None else str(value)


def prose(message: str) -> Markup:
    """Return one of the library's messages as HTML, with `names` set as code."""
    first_word = message.partition(" ")[0]
    if first_word.isalpha():  # not a file's name or a word of the index
        message = message[0].upper() + message[1:]
    pieces = message.split("`") if message.count("`") % 2 == 0 else [message]
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(p) if n % 2 else escape(p) for n, p in enumerate(pieces))


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (relation_label, lemma, part_of_speech, number, prose)
}
