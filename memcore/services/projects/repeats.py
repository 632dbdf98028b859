"""Tells the new part of a later log from what a run already has.

A later log may repeat all of the earlier one, overlap its end, or hold only what is new.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from memcore.formats.traces.dialogue import RECALLED
from memcore.model.conversation import Message

FEWEST_TO_REWRITE, SHARE_TO_REWRITE = 4, 2 / 3
"""A log that has this many of the stored entries, and this share of them, but not in their order, is a rewrite."""


@dataclass(frozen=True)
class Repeats:
    places: dict[int, int]
    """For the position of each repeated entry in the log, its position among the stored ones."""
    is_rewrite: bool = False
    """Whether the log is another version of the stored entries, with some changed, inserted or taken out."""


def find(stored: Sequence[Hashable], log: Sequence[Hashable], dated: Sequence[bool]) -> Repeats:
    """An entry with a time is the same wherever it stands. One without is a repeat only in the log's opening."""
    places = _opening(stored, log)
    if not places and len(set(stored) & set(log)) >= max(FEWEST_TO_REWRITE, SHARE_TO_REWRITE * len(set(stored))):
        return Repeats({}, is_rewrite=True)
    left = Counter(stored) - Counter(log[position] for position in places)
    first = {entry: position for position, entry in reversed(list(enumerate(stored)))}
    for position in range(len(places), len(log)):
        if dated[position] and left[log[position]]:
            left[log[position]] -= 1
            places[position] = first[log[position]]
    return Repeats(places)


def _opening(stored: Sequence[Hashable], log: Sequence[Hashable]) -> dict[int, int]:
    """The longest opening of the log that repeats the stored entries up to their end, or up to its own."""
    for start, entry in enumerate(stored if log else ()):
        length = min(len(stored) - start, len(log))
        if entry == log[0] and all(stored[start + offset] == log[offset] for offset in range(length)):
            return {offset: start + offset for offset in range(length)}
    return {}


def of_messages(stored: Sequence[Message], log: Sequence[Message]) -> Repeats:
    """Ids and sessions are not compared, since a file that lacks them numbers its messages from 1."""

    def contents(messages: Sequence[Message]) -> list[Hashable]:
        return [(message.role, message.speaker, message.text, message.at) for message in messages]

    # What a chat span only recalled has that span's time, so its words alone show whether it is stored.
    words = {(message.role, message.text): position for position, message in enumerate(stored)}
    recalled = {
        position: words[message.role, message.text]
        for position, message in enumerate(log)
        if message.id.startswith(RECALLED) and (message.role, message.text) in words
    }
    rest = [position for position in range(len(log)) if position not in recalled]
    found = find(contents(stored), contents([log[each] for each in rest]), [bool(log[each].at) for each in rest])
    return Repeats(recalled | {rest[new]: old for new, old in found.places.items()}, found.is_rewrite)
