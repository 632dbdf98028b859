"""The closed set of things that can happen in a step.

An event holds ids, numbers and fixed phrases, and never anything that a person said. That text lives in
the messages, versions and answers that events point to, so it can be erased. The exceptions are a large model's
reason for a decision and another system's error, which may quote the dialogue.
"""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from memcore.model.record import Record
from memcore.model.units import Ending, Span, Status

DropReason = Literal[
    "assistant",
    "system",
    "tool",
    "code",
    "metadata",
    "recall",
    "pasted",
    "role_play",
    "request",
    "secret",
    "question",
    "small_talk",
    "below_gate",
    "by_hand",
]
DROP_REASONS: dict[DropReason, str] = {
    "assistant": "The assistant said it, and that is not a fact about the user.",
    "system": "A system prompt is not a fact about the user.",
    "tool": "A tool's output is not a fact about the user.",
    "code": "Code, a log or a program's output.",
    "metadata": "An application added it to the message.",
    "recall": "An application recalled it from memory, so it is no news.",
    "pasted": "Pasted or quoted text is not the speaker's own claim.",
    "role_play": "Role-play, or a made-up example.",
    "request": "A one-off request.",
    "secret": "It holds a secret.",
    "question": "A question states no fact.",
    "small_talk": "Small talk.",
    "below_gate": "It scored below the gate.",
    "by_hand": "The fork leaves it out.",
}


class GateScore(Record):
    """The gate's score for a fact, and its parts. All but the count of new entities run from 0 to 1."""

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
    """None for text that was dropped before it reached the gate."""


class Extracted(Record):
    type: Literal["extracted"] = "extracted"
    version: str
    score: GateScore | None = None
    """None for a memory that was imported, or that a fork inserted."""


class NothingToStore(Record):
    type: Literal["nothing_to_store"] = "nothing_to_store"


class Failed(Record):
    """A task gave no usable result, or only part of one."""

    type: Literal["failed"] = "failed"
    task: str
    reason: str
    recovery: Literal["split", "local"] | None = None
    """How the task was completed after the failure: split into smaller parts, or by the local engine."""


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
    """`new` replaces `old`. If the incoming fact is older than the stored one, `old` is the version just made."""

    type: Literal["superseded"] = "superseded"
    old: str
    new: str
    correction: bool
    valid_until: date | None


class Removed(Record):
    """A version ends, and its unit has no next one: it was deleted or, if `expired`, it stopped being true."""

    type: Literal["removed"] = "removed"
    version: str
    expired: bool = False
    valid_until: date | None = None
    by: str | None = None
    """The version that ended it. A new fact supersedes one unit, and any others that it ends are removed."""
    correction: bool = False
    reason: str = ""


class Unchanged(Record):
    """Another system wrote a memory again, in the same words."""

    type: Literal["unchanged"] = "unchanged"
    version: str


class Consolidated(Record):
    """Importance was recomputed for the conversation's current date. The step's later events are the results."""

    type: Literal["consolidated"] = "consolidated"
    live: int
    faded: int
    """How many of the live units have lost half of their importance, or more."""
    reason: str


class Combined(Record):
    """Consolidation made one version of near-duplicates, or a summary of related ones."""

    type: Literal["combined"] = "combined"
    version: str
    parts: tuple[str, ...]
    summary: bool
    reason: str


class Pruned(Record):
    type: Literal["pruned"] = "pruned"
    version: str
    importance: float
    reason: str


class Restored(Record):
    type: Literal["restored"] = "restored"
    version: str
    """The new version, whose parent is the one that was pruned."""
    reason: str
    pinned: bool = False


class Pinned(Record):
    type: Literal["pinned"] = "pinned"
    version: str
    pinned: bool = True


class Noted(Record):
    """Something that changed no memory, such as the start of a session in a live space."""

    type: Literal["noted"] = "noted"
    reason: str
    differs_at: int | None = None
    """Set if another system was rebuilt before this step, and not exactly: the first step that differed."""


class Answered(Record):
    type: Literal["answered"] = "answered"
    abstained: bool
    cited: tuple[str, ...]
    day: date | None = None
    """The date of the recall. It is set in a live space, where a recall may come long after the last message."""


Event = Annotated[
    Dropped
    | Extracted
    | NothingToStore
    | Failed
    | Added
    | Merged
    | Superseded
    | Removed
    | Unchanged
    | Consolidated
    | Combined
    | Pruned
    | Restored
    | Pinned
    | Noted
    | Answered,
    Field(discriminator="type"),
]
Making = Added | Merged | Superseded | Combined | Restored
"""The decisions that make a version."""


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
                Ending(
                    version=event.version,
                    step=step,
                    status=status,
                    successor=event.by,
                    valid_until=event.valid_until,
                    never_true=event.correction,
                )
            ]
        case Combined():
            return [Ending(version=part, step=step, status="merged", successor=event.version) for part in event.parts]
        case Pruned():
            return [Ending(version=event.version, step=step, status="pruned", successor=None)]
        case _:
            return []
