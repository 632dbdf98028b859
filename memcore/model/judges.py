"""A judge that was tuned on a team's labels, and how it did."""

from datetime import datetime

from memcore.model.record import Record


class Rates(Record):
    """How well a judge did on labelled memories."""

    memories: int
    faulty: int
    auroc: float
    caught: float
    false_alarms: float
    stale_named: float | None
    """The share of stale memories that the judge flagged as stale. None if no memory was stale."""
    unchecked: float


class Trial(Record):
    """The old judge compared with the new one, on conversations that the new one was not trained on."""

    trained_on: int
    """The number of labelled memories used in training."""
    conversations_trained_on: int
    conversations_kept_aside: int
    old_judge: str
    old: Rates
    new: Rates


class TunedJudge(Record):
    name: str
    version: str
    adopted: bool
    """A tuned judge cannot run an audit until it has been adopted."""
    created_at: datetime
    trial: Trial
