"""Joins the pipeline to the store: memory as it stood at a step, and the steps that a run has yet to make.

FAISS and the engines are slow to import, and browsing a trace needs neither, so import this only to use it.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from memcore.inference.llm import scope
from memcore.inference.llm.client import Client
from memcore.inference.models import Embedder
from memcore.memory.builtin.choice import engine_for
from memcore.memory.builtin.pipeline import protocols, retrieve
from memcore.memory.builtin.pipeline.memory import Memory, pack, unpack
from memcore.memory.builtin.pipeline.protocols import Engine, Vectors
from memcore.memory.builtin.pipeline.runner import Runner
from memcore.memory.builtin.planted import planted_in
from memcore.model.answers import Answer
from memcore.model.importance import Importance
from memcore.model.run import PLANTED, SPACE, Run, Settings, Step
from memcore.model.units import Unit
from memcore.store import catalogue, writing
from memcore.store.reading import Trace

SAVE_EVERY_SECONDS = 1.0
Connect = Callable[[], Client]


def finish(trace: Trace, connect: Connect, report: Callable[[Run], object]) -> None:
    run = trace.run
    for batch, seconds in _batches(_remaining_steps(trace, connect)):
        writing.append_steps(trace.database, run.id, batch, seconds)
        report(run.model_copy(update={"steps": batch[-1].number, "audited": False}))


def redo(trace: Trace, first: int, connect: Connect, report: Callable[[Run], object]) -> None:
    """Makes the stored steps from `first` on again. The old ones stay until all the new ones are made.

    Each call is stored as it ends, so an attempt that is cut off has paid for nothing in vain.
    """
    run, steps = trace.run, list[Step]()
    earlier = Trace(trace.database, run.model_copy(update={"steps": first - 1}))
    for batch, _ in _batches(islice(_remaining_steps(earlier, connect), run.steps - first + 1)):
        steps += batch
        report(run.model_copy(update={"steps": batch[-1].number, "audited": False}))
    writing.replace_steps(trace.database, run.id, steps)


def answer(trace: Trace, connect: Connect, question: str, step: int) -> Answer:
    settings = trace.run.as_of(step).settings
    engine = _engine(trace.run, settings, connect)
    memory = Memory(engine.terms, with_vectors(trace, step))
    with scope.at(step) as here:
        [found] = retrieve.answer([question], memory, engine, settings.budget, trace.day(step))
    notes = (
        f"The {f.task} call failed{', so the local engine did that' * bool(f.recovery)}: {f.reason}"
        for f in here.failures
    )
    return found.model_copy(update={"reason": " ".join([found.reason, *notes])})


def with_vectors(trace: Trace, step: int) -> list[tuple[Unit, bytes]]:
    """Another system's memories come with no vectors of ours, so theirs are made now."""
    stored = trace.embedded_units(step)
    lacking = () if all(vector for _, vector in stored) else tuple(trace.texts_without_vectors())
    made = _embedded(lacking, trace.run.settings.embedder) if lacking else {}
    return [(unit, vector or made[unit.text]) for unit, vector in stored]


@lru_cache(maxsize=4)
def _embedded(texts: tuple[str, ...], embedder: str) -> dict[str, bytes]:
    return dict(zip(texts, map(pack, Embedder(embedder).embed(texts)), strict=True))


def _engine(run: Run, settings: Settings, connect: Connect) -> Engine:
    engine = engine_for(settings, connect)
    return planted_in(engine) if run.format == PLANTED else engine


def _remaining_steps(trace: Trace, connect: Connect) -> Iterator[Step]:
    run, done, conversation = trace.run, trace.run.steps, trace.conversation()
    engine = _engine(run, run.settings, connect)
    memory = Memory(engine.terms, with_vectors(trace, done), Importance(trace.weighty_events(last=done)))
    known = _parents_vectors(trace)
    for phase in (phase for phase in run.phases if phase.last > run.steps):
        own = engine if phase.settings == run.settings else _engine(run, phase.settings, connect)
        own = replace(own, embedder=_CachedEmbedder(own.embedder, known)) if known else own
        # A space's sessions end when its users say, which its fork has among its overrides.
        settings = phase.settings.model_copy(update={"consolidation": False} if run.format == SPACE else {})
        runner = Runner(conversation, settings, own, memory, run.fork.overrides if run.fork else ())
        yield from islice(runner.steps(done), phase.last - done)
        done = phase.last


def _parents_vectors(trace: Trace) -> dict[str, bytes]:
    run = trace.run
    with trace.database.lease():
        for parent in catalogue.list_runs(trace.database, only=run.parent) if run.parent else ():
            if parent.settings.embedder == run.settings.embedder:
                return Trace(trace.database, parent).vectors_by_text(since=run.steps)
    return {}


@dataclass(frozen=True)
class _CachedEmbedder:
    """Embeds only what is not known. Most of a fork's later units are its parent's."""

    real: protocols.Embedder
    known: Mapping[str, bytes]

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in self.known]
        made = dict(zip(new, self.real.embed(new) if new else (), strict=True))
        return np.array([made[text] if text in made else unpack(self.known[text]) for text in texts])


def _batches(steps: Iterator[Step]) -> Iterator[tuple[list[Step], float]]:
    """About a second's work at a time, and its time. If making a step fails, those before it are still handed over."""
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
