"""What another memory system did, as its own records tell it. It becomes a run like any other."""

import math
from bisect import bisect_right
from datetime import UTC, date, datetime, time
from itertools import accumulate
from typing import Literal

from memcore.model.conversation import Gold, Message, Transcript
from memcore.model.record import Record

ERASED = "[erased]"
UNRECORDED = "[text not recorded]"
UPDATE_SEARCH = "update{}"
"""The id of a benchmark's search for the gold memory at this position, by whose results the update is judged."""


class Operation(Record):
    action: Literal["add", "update", "correct", "upsert", "delete", "expire", "clear", "fail", "note"]
    """What is corrected was never true, and what expires stops being true. To clear is to delete everything. A call
    that failed changed nothing. A note tells of a change that cannot be followed."""
    id: str | None = None
    """The system's own."""
    text: str | None = None
    previous: str | None = None
    at: datetime | None = None
    sources: tuple[str, ...] = ()
    """The ids of the messages that it came from, if the system says."""
    valid_from: date | None = None
    valid_until: date | None = None
    count: int | None = None
    """How many memories a clear deleted, if the system says. If it held more, it was no clear after all."""


class Result(Record):
    id: str | None = None
    text: str | None = None
    score: float | None = None


class Lookup(Record):
    """A search, and the answer that was made of it if that is known."""

    query: str
    id: str | None = None
    at: datetime | None = None
    results: tuple[Result, ...] = ()
    context: str | None = None
    answer: str | None = None


Entry = Message | Operation | Lookup


class History(Record):
    """Of one user's memory."""

    name: str
    system: str
    format: str
    entries: tuple[Entry, ...]
    gold: Gold = Gold()

    @property
    def messages(self) -> list[Message]:
        return [entry for entry in self.entries if isinstance(entry, Message)]

    def during(self, transcript: Transcript) -> "History":
        """With the dialogue that it lacked. An entry goes after what had been said by its time, or else at the end."""
        messages = transcript.conversation.messages
        times = list(accumulate((in_order(message.at) if message.at else -math.inf for message in messages), max))
        entries: list[Entry] = []
        said = 0
        for entry in self.entries:
            until = max(said, bisect_right(times, _latest(entry.at)) or len(messages))
            entries += [*messages[said:until], entry]
            said = until
        gold = Gold(answers=self.gold.answers, memories=transcript.gold.memories)
        return self.model_copy(update={"entries": (*entries, *messages[said:]), "gold": gold})


def _latest(moment: datetime | None) -> float:
    """A day that is given with no time may mean its end."""
    return in_order(
        datetime.combine(moment, time.max, moment.tzinfo) if moment and moment.time() == time.min else moment
    )


def in_order(moment: datetime | None) -> float:
    """A key to sort by, which takes a time with no zone for UTC, and puts none at all last."""
    return math.inf if moment is None else moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
