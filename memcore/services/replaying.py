"""Has a run's memory system make the run's steps, and stores them.

FAISS and the engines are slow to import, and browsing a trace needs neither, so import this only to use it.
"""

import time
from collections.abc import Callable, Iterator
from itertools import islice

from memcore.inference.llm.client import Client
from memcore.memory.choice import system_for
from memcore.model.answers import Answer
from memcore.model.run import Run, Step
from memcore.store import writing
from memcore.store.reading import Trace

SAVE_EVERY_SECONDS = 1.0
Connect = Callable[[], Client]


def finish(trace: Trace, connect: Connect, report: Callable[[Run], object]) -> None:
    run = trace.run
    for batch, seconds in _batches(system_for(trace, connect).steps(trace.conversation(), run.steps)):
        writing.append_steps(trace.database, run.id, batch, seconds)
        report(run.model_copy(update={"steps": batch[-1].number, "audited": False}))


def redo(trace: Trace, first: int, connect: Connect, report: Callable[[Run], object]) -> None:
    """Makes the stored steps from `first` on again. The old ones stay until all the new ones are made.

    Each call is stored as it ends, so an interrupted attempt wastes no paid calls.
    """
    run, steps = trace.run, list[Step]()
    again = system_for(trace, connect).steps(trace.conversation(), first - 1)
    for batch, _ in _batches(islice(again, run.steps - first + 1)):
        steps += batch
        report(run.model_copy(update={"steps": batch[-1].number, "audited": False}))
    writing.replace_steps(trace.database, run.id, steps)


def answer(trace: Trace, connect: Connect, question: str, step: int) -> Answer:
    return system_for(trace, connect).answer(question, step)


def _batches(steps: Iterator[Step]) -> Iterator[tuple[list[Step], float]]:
    """Yields about a second's steps at a time, with their duration. If a step fails, earlier ones are still yielded."""
    batch: list[Step] = []
    since = time.monotonic()
    while True:
        try:
            step = next(steps, None)
        except (Exception, KeyboardInterrupt):
            if batch:
                yield batch, time.monotonic() - since
            raise
        if step is None:
            break
        batch.append(step)
        if (seconds := time.monotonic() - since) > SAVE_EVERY_SECONDS:
            yield batch, seconds
            batch, since = [], time.monotonic()
    if batch:
        yield batch, time.monotonic() - since
