"""Checking plain lists of memories on workers. Nothing is stored, so the results only need to come back in order."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from itertools import groupby

from memcore.analysis.audit.plain import Checker
from memcore.analysis.audit.support import Support
from memcore.inference.weights import Weights, shipped
from memcore.model.conversation import Conversation
from memcore.model.errors import WorkerError
from memcore.services.spreading.workers import InProcess, Processes, WorkerDied, Workers, most_processes

Listing = tuple[Conversation, list[str]]
"""A dialogue, and the memories to check against it."""
MEMORIES_PER_TASK = 16
LEAST_MEMORIES = 100
"""Fewer are not worth loading the models again."""
TASKS_PER_SLOT = 4
"""So that the other workers go on while the earliest task is slow."""


def local_workers(listings: Sequence[Listing], jobs: int | None) -> Workers:
    is_large = sum(len(memories) for _, memories in listings) >= LEAST_MEMORIES
    count = min(jobs or (most_processes() if is_large else 1), len(_batches(listings)))
    return Processes(count) if count > 1 else InProcess()


def check(listings: Sequence[Listing], weights: Weights, workers: Workers) -> Iterator[list[Support]]:
    """Yields the results for each listing in turn."""
    if isinstance(workers, InProcess):
        yield from _in_turn(listings, weights)
        return
    waiting, sent = deque(_batches(listings)), deque[Future[list[list[Support]]]]()
    while waiting or sent:
        room = TASKS_PER_SLOT * workers.slots(len(waiting) + len(sent))
        while waiting and len(sent) < room:
            sent.append(workers.submit(_on_worker, waiting.popleft(), weights if weights.is_tuned else None))
        try:
            yield from sent.popleft().result()
        except WorkerDied:
            raise WorkerError("A worker died, perhaps for lack of memory. Try again with fewer workers.") from None


def _batches(listings: Sequence[Listing]) -> list[list[Listing]]:
    """Neighbours with one dialogue stay together, so that it is read once."""
    batches: list[list[Listing]] = []
    for _, neighbours in groupby(listings, lambda listing: listing[0].messages):
        if not batches or sum(len(memories) for _, memories in batches[-1]) >= MEMORIES_PER_TASK:
            batches.append([])
        batches[-1] += neighbours
    return batches


def _on_worker(batch: list[Listing], tuned_judge: Weights | None) -> list[list[Support]]:
    return list(_in_turn(batch, tuned_judge or shipped()))


def _in_turn(listings: Sequence[Listing], weights: Weights) -> Iterator[list[Support]]:
    checker = Checker(weights)
    return (checker.check(conversation.messages, memories) for conversation, memories in listings)
