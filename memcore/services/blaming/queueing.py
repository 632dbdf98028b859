"""Queues a memory's repair, and takes that back. Either is a label, as on the Repairs page."""

import uuid
from collections.abc import Sequence

from memcore.analysis.review.labelling import Submission
from memcore.model.errors import InputError
from memcore.model.labels import Label, Opinion
from memcore.model.projects import Scope
from memcore.model.repairs import Repair
from memcore.services.blaming.suspects import Suspect
from memcore.services.projects import reviewed
from memcore.services.projects.reviewed import Reviewed
from memcore.services.review.reviews import Review
from memcore.store import labels, queues, repairs
from memcore.store.repairs import Place

ANONYMOUS = "Anonymous"
"""The author for someone who has given no name, so that one click is enough. Anyone may undo what it queued."""
REASON = "It lay behind a bad reply."


def why_not(suspect: Suspect) -> str | None:
    """Why the memory cannot be repaired, if it cannot."""
    if suspect.run.fork:
        return "Repairs are for the original run, and this is a fork."
    return "It is no longer in memory, so there is nothing to repair." if suspect.unit.ending else None


def queued(suspects: Sequence[Suspect], reviewer: str | None) -> dict[Place, Reviewed]:
    """The confirmed repairs of the suspects' users, by run and version. The suspects are of one project."""
    if not suspects:
        return {}
    database, users = suspects[0].trace.database, {each.run.conversation for each in suspects}
    scope = Scope(project=suspects[0].run.project, user=users.pop() if len(users) == 1 else None)
    with database.lease():
        every = reviewed.of_project(database, scope, queues.hidden_from(database, reviewer))
    return {each.place: each for each in every if each.repair.state == "confirmed"}


def can_undo(repair: Reviewed, reviewer: str | None) -> bool:
    label = repair.deciding
    return label is not None and label.note == REASON and label.author in (reviewer, ANONYMOUS)


def queue(suspect: Suspect, reviewer: str | None) -> None:
    """Confirms that the memory is to be deleted. Nobody has said what is wrong with it, so the label names no fault."""
    if reason := why_not(suspect):
        raise InputError(reason)
    found = repairs.versions_at(suspect.trace.database, [(suspect.run.id, suspect.unit.id)])
    if not found:
        raise InputError("That memory has been erased.")
    opinion = Repair(suspect.run.project, found[0], "review", None, None, REASON).acceptance()
    _save(suspect, reviewer or ANONYMOUS, opinion.model_copy(update={"note": REASON}))


def undo(suspect: Suspect, label: Label) -> None:
    """Puts back the decision that its author had made before, if any."""
    history = labels.history_of(suspect.trace.database, {label.item})
    earlier = [each for each in history if each.decision and each.author == label.author and each.note != REASON]
    _save(suspect, label.author, earlier[-1] if earlier else Opinion(verdict="withdrawn", decision=True))


def _save(suspect: Suspect, author: str, opinion: Opinion) -> None:
    review = Review(suspect.trace, author)
    item = review.item_at(f"{'update' if len(suspect.unit.version.parents) > 1 else 'unit'}:{suspect.unit.id}")
    where = {"id": uuid.uuid4().hex, "address": item.address, "key": item.key}
    refused, _ = review.save(author, [Submission.model_validate(opinion.opinion() | where)])
    for reason in refused.values():
        raise InputError(f"The label was not saved: {reason}.")
