"""A judge that was tuned on a team's labels, and how it did."""

from datetime import datetime

from memcore.model.record import Record


class Rates(Record):
    """A judge on labelled memories."""

    memories: int
    faulty: int
    auroc: float
    caught: float
    false_alarms: float
    stale_named: float | None
    """The share of the stale ones that it flagged as stale. None if there are none."""
    unchecked: float


class Trial(Record):
    """Old against new, on conversations that the new one never saw."""

    trained_on: int
    """How many labelled memories."""
    conversations_trained_on: int
    conversations_kept_aside: int
    old_judge: str
    old: Rates
    new: Rates


class TunedJudge(Record):
    name: str
    version: str
    adopted: bool
    """Until it is, nothing can be audited with it."""
    created_at: datetime
    trial: Trial
