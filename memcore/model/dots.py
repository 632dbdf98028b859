"""A unit's version as a dot on the map."""

from datetime import date
from typing import NamedTuple

from memcore.model.units import Status


class Dot(NamedTuple):
    """The fields of a version that the map shows. Parsing whole versions would take seconds on a long run."""

    id: str
    text: str
    step: int
    said_on: date | None
    person: str
    """The last person that the version names, or empty."""
    status: Status
    successor: str | None
