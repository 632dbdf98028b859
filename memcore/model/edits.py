"""The change that starts a fork: an `Edit` is what a user asks for, and an `Override` is what the pipeline applies."""

from typing import Annotated, Literal

from pydantic import Field

from memcore.model.record import Record
from memcore.model.units import Fact

Action = Literal[
    "edit_message",
    "remove_message",
    "keep",
    "add_unit",
    "correct_unit",
    "remove_unit",
    "keep_apart",
    "merge",
    "replace",
    "pin",
    "consolidate",
]
ON_A_MESSAGE: tuple[Action, ...] = ("edit_message", "remove_message", "keep", "add_unit", "consolidate")
WITH_TEXT: tuple[Action, ...] = ("edit_message", "keep", "add_unit", "correct_unit")
WITH_OTHER: tuple[Action, ...] = ("merge", "replace")


class Edit(Record):
    action: Action
    target: str
    """The id of a message, or of a unit's version."""
    text: str = ""
    """The new wording or, for "keep", the message's words that were dropped."""
    other: str = ""
    """The stored version that the target is to merge with, or to replace."""


# An edit changes the ids of all later units. So an override identifies a unit by its message and its text, which
# stay valid in a fork of the fork.


class Insert(Record):
    type: Literal["insert"] = "insert"
    message: str
    fact: Fact
    was_dropped: bool


class Reword(Record):
    type: Literal["reword"] = "reword"
    message: str
    text: str
    fact: Fact | None
    """The fact to store instead, or None to store nothing."""
    of_merge: bool = False
    """Whether the merged version is meant. A repeat and its merge have the same text, so text alone is ambiguous."""


class Decide(Record):
    type: Literal["decide"] = "decide"
    message: str
    text: str
    action: Literal["add", "merge", "change"]
    stored: str
    """The text of the live unit to merge with or to replace."""


class Tend(Record):
    type: Literal["tend"] = "tend"
    message: str
    text: str
    action: Literal["pin", "unpin", "forget", "restore"]


class Consolidate(Record):
    type: Literal["consolidate"] = "consolidate"
    message: str


Override = Annotated[Insert | Reword | Decide | Tend | Consolidate, Field(discriminator="type")]
