"""Drawing a queue, and dealing its items out to reviewers."""

import random
import threading
import time
import uuid
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from memcore.analysis.review.checker import Checker
from memcore.model.errors import InputError
from memcore.model.findings import FLAG_AT
from memcore.model.labels import MAX_DRAWN, Item, Queue, Sampling
from memcore.model.projects import Scope
from memcore.store import labels, queues, samples
from memcore.store.database import Database
from memcore.store.reading import Trace

CLAIM_SECONDS = 600
Reviewers = Mapping[str, Sequence[str]]
"""The reviewers who have labelled each item, by the item's key, in the queue's order."""


def create(
    trace: Trace, items: Sequence[Item], sampling: Sampling, *, name: str, author: str, by_findings: bool = False
) -> Queue:
    if not items:
        raise InputError("No item matches the filter.")
    queue = Queue(
        id=uuid.uuid4().hex[:12],
        run=trace.run.id,
        name=name,
        by_findings=by_findings,
        population=len({item.key for item in items}),
        sampling=sampling,
        author=author,
        created_at=datetime.now(UTC),
    )
    queues.add(trace.database, queue, draw_from_run(trace, items, sampling))
    return queue


def draw_from_run(trace: Trace, items: Sequence[Item], sampling: Sampling) -> dict[str, str]:
    """Maps the key of each item that a queue would hold, in its order, to the item's run."""
    distinct = list({item.key: item for item in items}.values())
    return {item.key: trace.run.id for item in draw(distinct, sampling, Checker.of(trace, distinct))}


def draw_from_project(database: Database, scope: Scope, sampling: Sampling) -> dict[str, str]:
    """Draws live memories. Of those that share a key, and so would share a label, only the first is kept."""
    if sampling.size is None or sampling.size > MAX_DRAWN:
        raise InputError(f"A project's queue holds at most {MAX_DRAWN:,} memories.")
    with database.lease():
        drawn = samples.draw(database, scope, sampling)
        items = labels.items_of_versions(database, drawn)
    runs: dict[str, str] = {}
    for run, version in drawn:
        if item := items.get((run, version)):
            runs.setdefault(item.key, run)
    return runs


def create_in_project(database: Database, scope: Scope, sampling: Sampling, *, name: str, author: str) -> Queue:
    with database.lease():
        if not (runs := draw_from_project(database, scope, sampling)):
            raise InputError("No memory matches the filter.")
        queue = Queue(
            id=uuid.uuid4().hex[:12],
            run="",
            scope=scope,
            name=name,
            by_findings=scope.is_by_findings,
            population=samples.count(database, scope),
            sampling=sampling,
            author=author,
            created_at=datetime.now(UTC),
        )
        queues.add(database, queue, runs)
    return queue


def draw(items: Sequence[Item], sampling: Sampling, checker: Checker) -> list[Item]:
    """Orders and samples the items. Those that the checker could not check count as the most uncertain."""

    def doubt(item: Item) -> float:
        return 0 if (risk := checker.risk(item)) is None else abs(risk - FLAG_AT)

    match sampling.order:
        case "random":
            ordered = random.Random(sampling.seed).sample(items, len(items))
        case "uncertainty":
            ordered = sorted(items, key=doubt)
        case "risk":
            ordered = sorted(items, key=lambda item: -(checker.risk(item) or 0))
    return ordered[: sampling.size]


@dataclass(frozen=True)
class Progress:
    items: int
    finished: int
    """How many have all the labels that they need."""
    by_reviewer: Counter[str]

    @classmethod
    def of(cls, queue: Queue, reviewers: Reviewers) -> "Progress":
        finished = sum(len(authors) >= queue.sampling.reviewers for authors in reviewers.values())
        return cls(len(reviewers), finished, Counter(author for authors in reviewers.values() for author in authors))


def waiting_for(reviewer: str, queue: Queue, reviewers: Reviewers) -> list[str]:
    return [key for key, given in reviewers.items() if reviewer not in given and len(given) < queue.sampling.reviewers]


class Dealer:
    """Gives concurrent reviewers different items. Claims are not stored: losing one costs at most an extra label."""

    def __init__(self) -> None:
        self._claims: dict[tuple[str, str], tuple[float, set[str]]] = {}
        self._lock = threading.Lock()

    def deal(
        self,
        reviewer: str,
        queue: Queue,
        reviewers: Reviewers,
        count: int,
        holding: Collection[str],
        passed: Collection[str] = (),
    ) -> list[str]:
        """The reviewer's next items. They already have `holding`, and have skipped or just labelled `passed`."""
        with self._lock:
            now = time.monotonic()
            self._claims = {who: claim for who, claim in self._claims.items() if now - claim[0] < CLAIM_SECONDS}
            claimed = Counter(
                key
                for (id, other), (_, keys) in self._claims.items()
                if id == queue.id and other != reviewer
                for key in keys
                if other not in reviewers.get(key, ())
            )
            waiting = [
                key for key in waiting_for(reviewer, queue, reviewers) if key not in holding and key not in passed
            ]
            free = [key for key in waiting if len(reviewers[key]) + claimed[key] < queue.sampling.reviewers]
            # With nothing else to do, help with others' claims: from the far end, where they will come last.
            dealt = free[:count] if free or holding else waiting[-1:]
            self._claims[queue.id, reviewer] = now, {key for key in (*holding, *dealt) if key in reviewers}
            return dealt
