"""The closed set of things that can happen in a step.

An event holds ids, numbers and fixed phrases, and never anything that a person said. That text lives in
the messages, versions and answers that events point to, so it can be erased. The one exception is a large model's
reason for a decision, which may quote them.
"""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from memcore.model.record import Record
from memcore.model.units import Ending, Span, Status

DropReason = Literal["assistant", "system", "tool", "question", "small_talk", "below_gate", "by_hand"]


class GateScore(Record):
    """What the gate saw in a fact, each figure from 0 to 1."""

    information: float
    novelty: float
    new_entities: int
    total: float


class Neighbour(Record):
    """A stored version that a new fact was compared with."""

    version: str
    similarity: float


class Dropped(Record):
    type: Literal["dropped"] = "dropped"
    span: Span
    reason: DropReason
    score: GateScore | None = None
    """None for words that were set aside before the gate."""


class Extracted(Record):
    type: Literal["extracted"] = "extracted"
    version: str
    score: GateScore | None = None
    """None for another system's memory, and for one that a fork put in."""


class NothingToStore(Record):
    type: Literal["nothing_to_store"] = "nothing_to_store"


class Failed(Record):
    """A task gave no usable result, or only part of one."""

    type: Literal["failed"] = "failed"
    task: str
    reason: str
    recovery: Literal["split", "local"] | None = None
    """How it was done after all: in smaller parts, or by the local engine."""


class _Synthesis(Record):
    version: str
    """The version that the decision made."""
    reason: str
    neighbours: tuple[Neighbour, ...] = ()


class Added(_Synthesis):
    type: Literal["added"] = "added"


class Merged(_Synthesis):
    """A stored version and a new fact became one. A repeat leaves the text as it was."""

    type: Literal["merged"] = "merged"
    stored: str
    incoming: str
    repeat: bool


class Superseded(_Synthesis):
    """`new` holds in place of `old`. For news that arrives late, `old` is the version just made."""

    type: Literal["superseded"] = "superseded"
    old: str
    new: str
    correction: bool
    valid_until: date | None


class Removed(Record):
    """A version ends with nothing in its place: it was deleted or, if `expired`, it stopped being true."""

    type: Literal["removed"] = "removed"
    version: str
    expired: bool = False
    valid_until: date | None = None


class Unchanged(Record):
    """Another system wrote a memory again, in the same words."""

    type: Literal["unchanged"] = "unchanged"
    version: str


class Answered(Record):
    type: Literal["answered"] = "answered"
    abstained: bool
    cited: tuple[str, ...]


Event = Annotated[
    Dropped | Extracted | NothingToStore | Failed | Added | Merged | Superseded | Removed | Unchanged | Answered,
    Field(discriminator="type"),
]


def endings(event: Event, step: int) -> list[Ending]:
    """The versions that an event ends."""
    match event:
        case Merged():
            return [
                Ending(version=parent, step=step, status="merged", successor=event.version)
                for parent in (event.stored, event.incoming)
            ]
        case Superseded():
            return [
                Ending(
                    version=event.old,
                    step=step,
                    status="superseded",
                    successor=event.new,
                    valid_until=event.valid_until,
                    never_true=event.correction,
                )
            ]
        case Removed():
            status: Status = "superseded" if event.expired else "pruned"
            return [
                Ending(version=event.version, step=step, status=status, successor=None, valid_until=event.valid_until)
            ]
        case _:
            return []
