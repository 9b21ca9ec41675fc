"""Read back the role columns of a sheet of sentences that was scored, and perhaps corrected."""

import re

from ...schema.words import EVENT
from .marking import Stimulus
from .records import Event

_SCORED_SLOT = re.compile(r"([^\s=]+)=[^=]*$")  # the last entry of the column `resolved`


def corrected_event(words: dict[str, str], slot: str, stimulus: Stimulus, resolved: str) -> Event:
    """The event that a row's cells describe. `resolved` is that column of the earlier run.

    Moving the critical word to another column, or changing `role`, is correction enough.
    """
    event = Event(slot, dict(words))
    holders = [name for name, cell in words.items() if _holds(cell, stimulus.critical_word)]
    earlier = match[1] if (match := _SCORED_SLOT.search(resolved)) else None
    if not slot:
        event.slot = holders[0] if len(holders) == 1 else "" if stimulus.span else EVENT
    elif slot != EVENT and len(holders) == 1 and slot not in holders:
        if slot == earlier or (slot not in words and earlier != holders[0]):
            event.slot = holders[0]
        elif slot not in words:
            event.words[slot] = event.words.pop(holders[0])
        else:
            event.checks.append(f"the {slot} is scored, but the critical word is the {holders[0]}")
    if not event.slot:
        event.failure = "`role` is empty; write there which column to score"
    elif event.slot != EVENT and event.slot not in event.words:
        event.failure = f"`role` is {event.slot}, but that column is empty"
    return event


def _holds(cell: str, critical_word: str) -> bool:
    """Whether a cell has the critical word, or the last word of a critical phrase."""
    return bool(set(critical_word.lower().split()[-1:]) & set(cell.lower().split()))
