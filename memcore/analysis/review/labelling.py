"""Validates and stores the labels that a reviewer submits."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from pydantic import ValidationError

from memcore.model.conversation import Message
from memcore.model.labels import Item, Label, Name, Opinion
from memcore.model.run import Run
from memcore.store import labels
from memcore.store.reading import Trace


class Submission(Opinion):
    id: Name
    """Chosen by the sender, so that sending it again is harmless."""
    address: str
    key: str | None = None
    """The key of the item that the reviewer saw. A live run may have been deleted and refilled since."""


def record(trace: Trace, author: str, submissions: Sequence[Submission]) -> dict[str, str]:
    """Stores the valid submissions in order. Returns the reason for each refused one, by id."""
    accepted, refused = [], {}
    with trace.database.lease():
        items = labels.items_at(trace.database, trace.run.id, {each.address for each in submissions})
        said = trace.messages({span.message for each in submissions for span in each.evidence})
        messages = {id: message for id, (_, message) in said.items()}
        now = datetime.now(UTC)
        for position, each in enumerate(submissions):
            try:
                _check_evidence(each, messages)
                moment = now + timedelta(microseconds=position)
                accepted.append(_label(each, items.get(each.address), trace.run, author, moment))
            except ValidationError as error:
                refused[each.id] = error.errors()[0]["msg"].removeprefix("Value error, ")
            except ValueError as error:
                refused[each.id] = str(error)
        labels.add(trace.database, accepted)
    return refused


def _check_evidence(opinion: Opinion, messages: Mapping[str, Message]) -> None:
    for span in opinion.evidence:
        if span.message not in messages or not 0 <= span.start < span.end <= len(messages[span.message].text):
            raise ValueError("the evidence lies outside the conversation")


def _label(submission: Submission, item: Item | None, run: Run, author: str, moment: datetime) -> Label:
    if item is None or submission.key not in (None, item.key):
        raise ValueError("the run has no such item")
    where = {"conversation": run.conversation, "run": run.id, "item": item.key}
    when = {"id": submission.id, "author": author, "created_at": moment}
    return Label.model_validate(submission.opinion() | item.model_dump(include={"kind", "ref", "text"}) | where | when)
