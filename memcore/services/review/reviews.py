"""A run's items, labels and queues, as one reviewer may see them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from memcore.analysis.review import cases, labelling, queueing
from memcore.analysis.review.cases import Case
from memcore.analysis.review.labelling import Submission
from memcore.analysis.review.queueing import Progress, Reviewers
from memcore.model.errors import InputError
from memcore.model.labels import Item, ItemKind, Label, Queue
from memcore.store import labels, queues
from memcore.store.reading import Trace

OF_VERSIONS = ("unit", "update")
_dealer = queueing.Dealer()


@dataclass(frozen=True)
class Batch:
    """The next items for a reviewer, and the queue's progress."""

    items: list[Item]
    waiting: int
    given: int
    """How many of the queue's items the reviewer has labelled."""
    gone: list[str]
    """The keys of items that the reviewer holds, but that need no more labels."""


class Review:
    def __init__(self, trace: Trace, reviewer: str | None = None) -> None:
        self._trace, self._reviewer = trace, reviewer
        self._database, self._run = trace.database, trace.run.id

    def items(self, kinds: Collection[ItemKind]) -> list[Item]:
        return labels.items(self._database, self._run, kinds)

    def count_items(self, kinds: Collection[ItemKind]) -> int:
        return labels.count_items(self._database, self._run, kinds)

    def item_at(self, address: str) -> Item:
        # A link knows a version, but not whether it was extracted or made by an update.
        kind, _, ref = address.partition(":")
        wanted = [address, *(f"{other}:{ref}" for other in OF_VERSIONS if kind in OF_VERSIONS)]
        found = labels.items_at(self._database, self._run, wanted)
        if not (item := next(filter(None, map(found.get, wanted)), None)):
            raise InputError("The run has no such item.")
        return item

    def cases(self, items: Sequence[Item] | None = None) -> list[Case]:
        """The cases for `items` or, by default, for every labelled item. Blind queues hide others' verdicts."""
        if items is None:
            return cases.seen_by(self._trace, self._reviewer)
        return cases.of_items(self._trace, items, queues.hidden_from(self._database, self._reviewer))

    def save(self, author: str, submissions: Sequence[Submission]) -> tuple[dict[str, str], list[Case]]:
        """Returns the reason for each refused submission, by id, and the updated cases."""
        refused = labelling.record(self._trace, author, submissions)
        items = labels.items_at(self._database, self._run, {each.address for each in submissions})
        return refused, self.cases(list(items.values()))

    def history(self) -> list[Label]:
        return labels.history(self._database, self._run)

    def tags(self) -> list[str]:
        return labels.tags(self._database)

    def count_left_behind(self) -> int:
        return labels.count_left_behind(self._database, self._run, self._trace.run.conversation)

    def queues(self) -> dict[str, Queue]:
        return queues.of_run(self._database, self._run)

    def remove_queue(self, queue: Queue) -> None:
        queues.remove(self._database, queue.id)

    def reviewers(self, queue: Queue | None) -> Reviewers:
        return queues.reviewers(self._database, queue) if queue else {}

    def progress(self, of: Iterable[Queue]) -> list[tuple[Queue, Progress]]:
        with self._database.lease():
            return [(queue, Progress.of(queue, self.reviewers(queue))) for queue in of]

    def deal(
        self, queue_id: str | None, count: int, holding: frozenset[str], passed: frozenset[str], *, settling: bool
    ) -> Batch:
        """The queue's next items. With `settling`, the disagreements of the queue, or else of the run."""
        reviewer, queue = self._reviewer, self.queues().get(queue_id or "")
        reviewers = self.reviewers(queue)
        if settling:
            open_cases = (case for case in cases.by_key(self.cases()).values() if case.is_open)
            waiting = [case.item.key for case in open_cases if not queue or case.item.key in reviewers]
            keys = [key for key in waiting if key not in holding and key not in passed][:count]
        elif queue and reviewer:
            waiting = queueing.waiting_for(reviewer, queue, reviewers)
            keys = _dealer.deal(reviewer, queue, reviewers, count, holding, passed)
        else:
            raise InputError("The queue was deleted." if reviewer else "Give your name first.")
        items = labels.items_with(self._database, self._run, keys)
        return Batch(
            items=[items[key] for key in keys],
            waiting=len(set(waiting) - passed),
            given=0 if settling else sum(reviewer in given for given in reviewers.values()),
            gone=sorted(holding - set(waiting)),
        )
