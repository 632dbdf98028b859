"""An item with its labels, and the team's verdict that follows from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memcore.model.kinds import KINDS
from memcore.model.labels import Item, Label, Queue, Verdict
from memcore.model.projects import FLAGGED, Scope
from memcore.store import labels, queues, samples
from memcore.store.database import Database
from memcore.store.reading import Trace

OF_VERSIONS = ("unit", "update")


@dataclass(frozen=True)
class Case:
    item: Item
    labels: Sequence[Label] = ()
    """The current labels, oldest first."""
    hidden: bool = False
    """Whether a blind queue hides other reviewers' verdicts from the viewer."""
    wanted: int = 1
    """How many reviewers its queues ask for."""

    @property
    def decision(self) -> Label | None:
        return next((label for label in reversed(self.labels) if label.decision and label.verdict != "unsure"), None)

    @property
    def is_finished(self) -> bool:
        return bool(self.decision) or sum(not label.decision for label in self.labels) >= self.wanted

    @property
    def votes(self) -> dict[str, Verdict]:
        """Each reviewer's verdict. "Unsure" is not a vote."""
        return {
            label.author: label.verdict for label in self.labels if not label.decision and label.verdict != "unsure"
        }

    @property
    def is_disputed(self) -> bool:
        return len(set(self.votes.values())) > 1

    @property
    def is_open(self) -> bool:
        return self.is_disputed and not self.decision

    @property
    def consensus(self) -> list[Label]:
        """The team's decision or, if all reviewers agree, their labels, newest first."""
        if self.decision:
            return [self.decision]
        agreed = self.is_finished and not self.is_disputed
        return [
            label for label in reversed(self.labels) if agreed and not label.decision and label.author in self.votes
        ]

    @property
    def settled(self) -> Label | None:
        """One label from the consensus, preferring one with a correction."""
        return max(self.consensus, key=lambda label: bool(label.correction), default=None)

    @property
    def is_faulty(self) -> bool:
        """Whether it is settled as unsafe, false or outdated. Junk and duplicates are notes, and do not count."""
        return any(
            KINDS[label.fault].severity in FLAGGED if label.fault else label.verdict in ("hallucination", "partial")
            for label in self.consensus
        )


class UserCase(NamedTuple):
    run: str
    user: str
    case: Case


def of_run(trace: Trace, hidden: Collection[str] = ()) -> list[Case]:
    """The run's cases that have a label."""
    with trace.database.lease():
        found = of_items(trace, labels.labelled_items(trace.database, trace.run.id), hidden)
    return [case for case in found if case.labels]


def seen_by(trace: Trace, reviewer: str | None) -> list[Case]:
    with trace.database.lease():
        return of_run(trace, queues.hidden_from(trace.database, reviewer))


def of_project(database: Database, scope: Scope, hidden: Collection[str] = ()) -> list[UserCase]:
    """The labelled cases of each user's newest run. A filter other than `user` leaves only the live memories in it.

    Users with the same dialogue and the same memory share a key, and so a label. Count by key, not by row.
    """
    with database.lease():
        users = labels.labelled_users(database, scope.project)
        users = {run: user for run, user in users.items() if scope.user in (None, user)}
        items = labels.items_in(database, users)
        if items and scope != Scope(project=scope.project, user=scope.user):
            items = [(run, item) for run, item in items if item.kind in OF_VERSIONS]
            judged = samples.judged(database, scope, {(run, item.ref) for run, item in items})
            items = [(run, item) for run, item in items if judged[run, item.ref].is_in_scope]
        return _of_users(database, items, users, hidden)


def of_queue(database: Database, queue: Queue, hidden: Collection[str] = ()) -> list[UserCase]:
    """The queue's labelled cases, in the runs that they were drawn from."""
    with database.lease():
        owners = queues.owners(database, queue)
        keys = {label.item for label in labels.current(database, owners)}
        users = dict(owners[key] for key in keys)
        items = labels.items_in(database, users, keys)
        return _of_users(database, [(run, item) for run, item in items if owners[item.key].run == run], users, hidden)


def in_newest_runs(database: Database, queue: Queue) -> list[UserCase]:
    """A project queue's labelled cases, in their users' newest runs."""
    assert queue.scope
    with database.lease():
        drawn = {(key, owner.user) for key, owner in queues.owners(database, queue).items()}
        found = of_project(database, Scope(project=queue.scope.project, user=queue.scope.user))
    return [each for each in found if (each.case.item.key, each.user) in drawn]


def _of_users(
    database: Database, items: Sequence[tuple[str, Item]], users: Mapping[str, str], hidden: Collection[str]
) -> list[UserCase]:
    found = with_labels(database, [item for _, item in items], hidden)
    return [UserCase(run, users[run], case) for (run, _), case in zip(items, found, strict=True) if case.labels]


def by_key(found: Iterable[Case]) -> dict[str, Case]:
    """Drops repeats before counting: a run may have the same item twice, such as a repeated search."""
    return {case.item.key: case for case in found}


def of_items(trace: Trace, items: Sequence[Item], hidden: Collection[str] = ()) -> list[Case]:
    return with_labels(trace.database, items, hidden)


def with_labels(database: Database, items: Sequence[Item], hidden: Collection[str]) -> list[Case]:
    keys, by_item = {item.key for item in items}, defaultdict(list)
    with database.lease():
        wanted = queues.reviewers_wanted(database, keys)
        for label in labels.current(database, keys - set(hidden)):
            by_item[label.item].append(label)
    return [Case(item, by_item[item.key], item.key in hidden, wanted.get(item.key, 1)) for item in items]
