"""What reviewing a run and reviewing a project have in common: queues, dealing, agreement and exports."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from memcore.analysis.review import agreement, cases, gaps, gold, queueing
from memcore.analysis.review.agreement import Estimate
from memcore.analysis.review.cases import Case, UserCase
from memcore.analysis.review.checker import PooledChecker
from memcore.analysis.review.gaps import Bounds
from memcore.analysis.review.queueing import Progress, Reviewers
from memcore.formats.chats import native
from memcore.model.errors import InputError
from memcore.model.labels import Item, Label, Queue, Sampling
from memcore.store import catalogue, labels, queues
from memcore.store.database import Database
from memcore.store.reading import Trace
from memcore.store.reviewers import usual_name

GAPS_SHOWN = 3
_dealer = queueing.Dealer()


@dataclass(frozen=True)
class Batch:
    """The next items for a reviewer, and the queue's progress."""

    items: list[tuple[str, Item]]
    """Each item, after the id of its run."""
    waiting: int
    given: int
    """How many of the queue's items the reviewer has labelled."""
    gone: list[str]
    """The keys of items that the reviewer holds or has skipped, but that need no more labels."""


@dataclass(frozen=True)
class Gap:
    """An unfinished item of a random queue, with finished ones after it."""

    position: int
    run: str
    item: Item
    is_yours: bool
    """Whether the viewer has yet to label it. If not, it waits for someone else."""


@dataclass(frozen=True)
class Sample:
    """The fair start of a random queue, and what follows from it."""

    queue: Queue
    queued: int
    cases: list[Case]
    estimates: list[Estimate]
    reached: int
    """The position of the last finished item."""
    gap_count: int
    first_gaps: list[Gap]
    bounds: list[Bounds]
    """The hallucination rate up to `reached`, whatever the gaps hold. It is empty if there are none."""


class Pool(ABC):
    """The labels of a run or a project, as one reviewer may see them. With no queue, a method covers them all."""

    def __init__(self, database: Database, reviewer: str | None) -> None:
        self._database, self._reviewer = database, reviewer

    @abstractmethod
    def queues(self) -> dict[str, Queue]:
        """The queues by id, the newest first."""

    @abstractmethod
    def _all_cases(self, hidden: set[str]) -> list[UserCase]: ...

    @abstractmethod
    def _all_history(self) -> list[Label]: ...

    def labelled(self, queue: Queue | None) -> dict[str, UserCase]:
        """The labelled cases by key, so that each counts once. Blind queues hide others' verdicts."""
        with self._database.lease():
            found = self._cases(queue, queues.hidden_from(self._database, self._reviewer))
        return {each.case.item.key: each for each in found}

    def history(self, queue: Queue | None = None) -> list[Label]:
        if not queue:
            return self._all_history()
        with self._database.lease():
            return labels.history_of(self._database, queues.owners(self._database, queue))

    def gold_files(self, queue: Queue | None) -> Iterator[dict[str, object]]:
        """Each labelled run's conversation in the native format, with the settled labels as gold."""
        for run, found in groupby(sorted(self._cases(queue, set()), key=lambda each: each.run), lambda each: each.run):
            with self._database.lease():
                trace = Trace(self._database, catalogue.find_run(self._database, run))
                settled = gold.from_labels(trace.snapshot(), [each.case for each in found])
                conversation = trace.conversation()
            yield native.write(conversation, settled)

    def _cases(self, queue: Queue | None, hidden: set[str]) -> list[UserCase]:
        return cases.of_queue(self._database, queue, hidden) if queue else self._all_cases(hidden)

    def sample(self, queue: Queue) -> Sample:
        with self._database.lease():
            keys, found = self.reviewers(queue), self.labelled(queue)
            by_key = {key: each.case for key, each in found.items()}
            fair = agreement.sample(queue, keys, by_key)
            checker = PooledChecker(self._database, [(found[case.item.key].run, case.item) for case in fair])
            reached = gaps.reached(queue, list(keys), by_key)
            missing = gaps.unfinished(reached, by_key)
            items = self._items(queue, missing[:GAPS_SHOWN])
            viewer = usual_name(self._database, self._reviewer or "")
        users = {key: each.user for key, each in found.items()}
        return Sample(
            queue,
            len(keys),
            fair,
            agreement.estimates(queue, fair, checker, users),
            reached=len(reached),
            gap_count=len(missing),
            first_gaps=[
                Gap(reached.index(key) + 1, *items[key], viewer not in keys[key]) for key in missing if key in items
            ],
            bounds=gaps.bounds(reached, by_key) if missing else [],
        )

    def own_labels(self, queue: Queue | None) -> list[tuple[UserCase, Label]]:
        """The reviewer's current labels and decisions, the newest first."""
        found: dict[str, tuple[UserCase, Label]] = {}
        for each in self._cases(queue, set()):
            for label in each.case.labels:
                # Of the items that share a label, the one that it was given for is the one to change.
                is_original = (label.run, label.ref) == (each.run, each.case.item.ref)
                if label.is_by(self._reviewer) and (is_original or label.id not in found):
                    found[label.id] = each, label
        return sorted(found.values(), key=lambda pair: pair[1].created_at, reverse=True)

    def count_unsettled_by(self, drawn: Mapping[str, str], sampling: Sampling) -> int:
        """How many settled items a new queue would open again. `drawn` maps each of its keys to a run."""
        with self._database.lease():
            keys = {label.item for label in labels.current(self._database, drawn)}
            items = {item.key: item for _, item in labels.items_in(self._database, {drawn[key] for key in keys}, keys)}
            found = cases.with_labels(self._database, list(items.values()), ())
        return sum(not replace(case, wanted=sampling.reviewers).settled for case in found if case.settled)

    def tags(self) -> list[str]:
        return labels.tags(self._database)

    def remove_queue(self, queue: Queue) -> None:
        queues.remove(self._database, queue.id)

    def reviewers(self, queue: Queue) -> Reviewers:
        return queues.reviewers(self._database, queue)

    def progress(self, of: Iterable[Queue]) -> list[tuple[Queue, Progress]]:
        with self._database.lease():
            return [(queue, Progress.of(queue, self.reviewers(queue))) for queue in of]

    def deal(
        self, queue_id: str | None, count: int, holding: frozenset[str], passed: frozenset[str], *, settling: bool
    ) -> Batch:
        """The queue's next items. With `settling`, the disagreements."""
        reviewer, queue = self._reviewer, self.queues().get(queue_id or "")
        if settling:
            disputed = {key: (run, case.item) for key, (run, _, case) in self.labelled(queue).items() if case.is_open}
            items = [each for key, each in disputed.items() if key not in holding and key not in passed][:count]
            return Batch(items, len(disputed.keys() - passed), 0, sorted((holding | passed) - disputed.keys()))
        if not (queue and reviewer):
            raise InputError("The queue was deleted." if reviewer else "Give your name first.")
        reviewer = usual_name(self._database, reviewer)
        while True:
            reviewers = self.reviewers(queue)
            keys = _dealer.deal(reviewer, queue, reviewers, count, holding, passed)
            found = self._items(queue, keys)
            if not (changed := set(keys) - found.keys()):
                break
            queues.drop_items(self._database, queue.id, changed)  # a retry has replaced them
        waiting = set(queueing.waiting_for(reviewer, queue, reviewers))
        return Batch(
            items=[found[key] for key in keys],
            waiting=len(waiting - passed),
            given=sum(reviewer in given for given in reviewers.values()),
            gone=sorted((holding | passed) - waiting),
        )

    def _items(self, queue: Queue, keys: Sequence[str]) -> dict[str, tuple[str, Item]]:
        owners = queues.owners(self._database, queue)
        found = labels.items_in(self._database, {owners[key].run for key in keys}, keys)
        return {item.key: (run, item) for run, item in found if owners[item.key].run == run}
