"""Read back the role columns of a sheet of sentences that was scored, and perhaps corrected."""

import re

from ...schema.words import EVENT
from ..inflection import english_lemmas
from .marking import Stimulus
from .records import Event

_WORD = re.compile(r"\w+")
_SCORED_SLOT = re.compile(r"([^\s=]+)=[^=]*$")  # the last entry of the column `resolved`


def corrected_event(words: dict[str, str], slot: str, stimulus: Stimulus, resolved: str) -> Event:
    """The event that a row's cells describe. `resolved` is that column of the earlier run.

    Moving the critical word to another column, or changing `role`, is correction enough.
    """
    event = Event(slot, dict(words))
    holders = _holders(words, stimulus.critical_word)
    earlier = match[1] if (match := _SCORED_SLOT.search(resolved)) else None
    if not slot and not stimulus.span:
        event.slot = EVENT
    elif not slot:
        event.slot = holders[0] if len(holders) == 1 else ""
    elif slot != EVENT and len(holders) == 1 and slot not in holders:
        if slot == earlier or (slot not in words and earlier != holders[0]):
            event.slot = holders[0]
        elif slot not in words:
            event.words[slot] = event.words.pop(holders[0])
        else:
            event.checks.append(f"the {slot} is scored, but the critical word is the {holders[0]}")
    if stimulus.span and not holders:
        event.checks.append(f"the critical word {stimulus.critical_word!r} is in no role column")
    elif stale := _stale_word(words, stimulus.text, resolved):
        event.checks.append(
            f"{stale!r} is not in the sentence (if that has changed, empty the row's role columns)"
        )
    if not event.slot:
        event.failure = "`role` is empty; write there which column to score"
    elif event.slot != EVENT and event.slot not in event.words:
        event.failure = f"`role` is {event.slot}, but that column is empty"
    return event


def _holders(words: dict[str, str], critical_word: str) -> list[str]:
    """The slots whose cells have the critical word. Of a phrase, the last word found counts."""
    for word in reversed(_WORD.findall(critical_word.lower())):
        if found := [slot for slot, cell in words.items() if _lemmas_of(word) & _words_of(cell)]:
            return found
    return []


def _stale_word(words: dict[str, str], sentence: str, resolved: str) -> str:
    """A cell that the earlier run scored too, and so is no correction, but the sentence lacks."""
    in_sentence = _words_of(sentence)
    for cell in words.values():
        if sentence and not _words_of(cell) & in_sentence:
            lemmas = _lemmas_of(cell)
            if lemmas & _words_of(resolved) and not lemmas & _lemmas_of(sentence):
                return cell
    return ""


def _lemmas_of(text: str) -> set[str]:
    """The words of a text, with the English nouns and verbs that they are forms of."""
    words = _words_of(text)
    return words.union(*(english_lemmas(word, pos) for word in words for pos in ("v", "n")))


def _words_of(cell: str) -> set[str]:
    return set(_WORD.findall(cell.lower()))
