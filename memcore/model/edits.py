"""The change that a fork begins with: as a user asks for it, and as the pipeline applies it."""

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


# A change moves the ids of all later units. So an override names them by their message and their words, and still
# holds in a fork of the fork.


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
    """None to leave it out."""
    of_merge: bool = False
    """A repeat has the words of the merge that it leads to, so the words alone do not say which is meant."""


class Decide(Record):
    type: Literal["decide"] = "decide"
    message: str
    text: str
    action: Literal["add", "merge", "change"]
    stored: str
    """The text of the live unit that the action is on."""


class Tend(Record):
    type: Literal["tend"] = "tend"
    message: str
    text: str
    action: Literal["pin", "unpin", "forget", "restore"]


class Consolidate(Record):
    type: Literal["consolidate"] = "consolidate"
    message: str


Override = Annotated[Insert | Reword | Decide | Tend | Consolidate, Field(discriminator="type")]
