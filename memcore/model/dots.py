"""A version on the map."""

from datetime import date
from typing import NamedTuple

from memcore.model.units import Status


class Dot(NamedTuple):
    """All that a map shows of a version. To parse whole ones would take seconds on a long run."""

    id: str
    text: str
    step: int
    said_on: date | None
    person: str
    """The last that it names, or empty."""
    status: Status
    successor: str | None
