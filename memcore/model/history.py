"""The imported records of another memory system. They are turned into an ordinary run."""

import math
from bisect import bisect_right
from datetime import UTC, date, datetime, time
from itertools import accumulate
from typing import Literal

from pydantic import Field

from memcore.model.conversation import Gold, Message, Transcript
from memcore.model.record import Record
from memcore.model.tags import Tagged, Tags, merged

ERASED = "[erased]"
UNRECORDED = "[text not recorded]"
UPDATE_SEARCH = "update{}"
"""The id of a benchmark's search for the gold memory at a given position. The update is judged by the results."""


class Operation(Tagged):
    action: Literal["add", "update", "correct", "upsert", "delete", "expire", "clear", "fail", "note"]
    """The action "correct" means the old text was never true, and "expire" that it stopped being true. "clear"
    deletes all memories. "fail" is a call that changed nothing. "note" reports a change whose effect is unknown."""
    id: str | None = None
    """The memory's id in the other system."""
    text: str | None = None
    previous: str | None = None
    at: datetime | None = None
    sources: tuple[str, ...] = ()
    """The ids of the messages that the memory came from, if the system reports them."""
    valid_from: date | None = None
    valid_until: date | None = None
    count: int | None = None
    """How many memories a "clear" deleted, if reported. If fewer than the system held, the call is only noted."""


class Result(Record):
    id: str | None = None
    text: str | None = None
    score: float | None = None


class Lookup(Tagged):
    """A search, with the answer that was based on it if that is known."""

    query: str
    id: str | None = None
    at: datetime | None = None
    results: tuple[Result, ...] = ()
    context: str | None = None
    answer: str | None = None


Entry = Message | Operation | Lookup


class History(Record):
    """Everything that one user's memory recorded: messages, operations and searches."""

    name: str
    system: str
    format: str
    entries: tuple[Entry, ...]
    gold: Gold = Gold()
    is_listing: bool = Field(default=False, exclude=True)
    """Whether the operations list what the store holds now, and are no log of its changes."""

    @property
    def messages(self) -> list[Message]:
        return [entry for entry in self.entries if isinstance(entry, Message)]

    def tagged(self, tags: Tags) -> "History":
        """A copy in which every entry also has these tags, unless it has another value for one."""
        if not tags:
            return self
        entries = tuple(entry.model_copy(update={"tags": merged(tags, entry.tags)}) for entry in self.entries)
        return self.model_copy(update={"entries": entries})

    def during(self, transcript: Transcript) -> "History":
        """A copy with the transcript's messages added. Each entry follows the messages up to its time, or goes last."""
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
    """The sort key of the latest time that `moment` may mean. A date with no time may mean the end of that day."""
    return in_order(
        datetime.combine(moment, time.max, moment.tzinfo) if moment and moment.time() == time.min else moment
    )


def in_order(moment: datetime | None) -> float:
    """A sort key that reads a time with no zone as UTC, and puts a missing time last."""
    return math.inf if moment is None else moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
