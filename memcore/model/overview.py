"""The rows of the lists about a project: its users, findings, patterns and search hits."""

from dataclasses import dataclass
from datetime import date
from typing import Generic, Literal, NamedTuple, TypeVar

from memcore.model.kinds import Kind

ROWS_PER_PAGE = 25
UserOrder = Literal["worst", "name", "memories", "flagged", "unsafe", "false", "outdated", "unchecked", "latest"]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    rows: list[Item]
    total: int
    """How many rows all the pages have."""


class UserHealth(NamedTuple):
    name: str
    run: str
    memories: int
    flagged: int
    unsafe: int
    false: int
    outdated: int
    unchecked: int
    latest: date | None
    """The day of the newest live memory."""


class Fault(NamedTuple):
    id: str
    kind: Kind
    step: int
    reason: str


class Faulty(NamedTuple):
    """A live memory or a search, with its findings."""

    user: str
    run: str
    version: str | None
    """None for a search."""
    text: str
    foreign_id: str | None
    said_on: date | None
    faults: list[Fault]
    """The most severe comes first."""


class Pattern(NamedTuple):
    """Findings of one kind on memories that mean the same, for several users."""

    key: str
    kind: Kind
    users: int
    memories: int
    wordings: int
    examples: list[str]
    """A memory in each of the commonest wordings."""


class Hit(NamedTuple):
    user: str
    run: str
    step: int
    text: str
    said_on: date | None
    speaker: str | None
    """Set for a message."""
    status: str | None
    """Set for a memory."""
    foreign_id: str | None
