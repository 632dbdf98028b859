"""Our pipeline as a memory system. Its memory at any step is rebuilt from the trace."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from memcore.inference.llm import scope
from memcore.inference.llm.client import Client
from memcore.inference.models import Embedder
from memcore.language.words import terms
from memcore.memory.builtin.choice import engine_for
from memcore.memory.builtin.pipeline import protocols, retrieve
from memcore.memory.builtin.pipeline.memory import Memory, pack, unpack
from memcore.memory.builtin.pipeline.protocols import Engine, Vectors
from memcore.memory.builtin.pipeline.runner import Runner
from memcore.memory.builtin.planted import planted_in
from memcore.memory.builtin.start import Start, stored_units
from memcore.model.answers import Answer
from memcore.model.conversation import Conversation
from memcore.model.events import Failed
from memcore.model.importance import Importance
from memcore.model.run import PLANTED, SPACE, Run, Settings, Step
from memcore.model.units import Unit
from memcore.store.reading import Trace


@dataclass(frozen=True)
class Pipeline:
    trace: Trace
    connect: Callable[[], Client]

    def steps(self, conversation: Conversation, done: int) -> Iterator[Step]:
        yield from steps_from(Start.read(self.trace, done), conversation, self.connect)

    def answer(self, question: str, step: int, without: Collection[str] = ()) -> Answer:
        """`without` has the ids of units to leave out."""
        settings = self.trace.run.as_of(step).settings
        kept = [(unit, vector) for unit, vector in with_vectors(self.trace, step) if unit.version.unit not in without]
        engine, memory = _engine(self.trace.run, settings, self.connect), Memory(terms, kept)
        failures: list[Failed] = []
        with scope.at(step):
            [found] = retrieve.answer(
                [question], memory, engine, settings.budget, self.trace.day(step), failures.append
            )
        notes = (
            f"The {f.task} call failed{', so the local engine did that' * bool(f.recovery)}: {f.reason}"
            for f in failures
        )
        return found.model_copy(update={"reason": " ".join([found.reason, *notes])})


def steps_from(start: Start, conversation: Conversation, connect: Callable[[], Client]) -> Iterator[Step]:
    run, done, known = start.run, start.done, start.parents_vectors
    memory = Memory(terms, _filled(start.units, start.texts_without_vectors, run), start.importance)
    engine = _engine(run, run.settings, connect)
    for phase in run.phases:
        if phase.last <= done:
            continue
        own = engine if phase.settings == run.settings else _engine(run, phase.settings, connect)
        own = replace(own, embedder=_CachedEmbedder(own.embedder, known)) if known else own
        # In a space, users decide when to consolidate, and a fork of it has those decisions as overrides.
        settings = phase.settings.model_copy(update={"consolidation": False} if run.format == SPACE else {})
        runner = Runner(conversation, settings, own, memory, run.fork.overrides if run.fork else ())
        yield from islice(runner.steps(done), phase.last - done)
        done = phase.last


def _engine(run: Run, settings: Settings, connect: Callable[[], Client]) -> Engine:
    engine = engine_for(settings, connect)
    return planted_in(engine) if run.format == PLANTED else engine


def memory_at(trace: Trace, step: int) -> Memory:
    return Memory(terms, with_vectors(trace, step), Importance(trace.importance_events(last=step)))


def with_vectors(trace: Trace, step: int) -> list[tuple[Unit, bytes]]:
    return _filled(*stored_units(trace, step), trace.run)


def _filled(stored: Sequence[tuple[Unit, bytes]], lacking: tuple[str, ...], run: Run) -> list[tuple[Unit, bytes]]:
    """Another system's memories come with no vectors of ours, so theirs are made now."""
    made = _embedded(lacking, run.settings.embedder) if lacking else {}
    return [(unit, vector or made[unit.text]) for unit, vector in stored]


@lru_cache(maxsize=4)
def _embedded(texts: tuple[str, ...], embedder: str) -> dict[str, bytes]:
    return dict(zip(texts, map(pack, Embedder(embedder).embed(texts)), strict=True))


@dataclass(frozen=True)
class _CachedEmbedder:
    """Embeds only the texts with no known vector. Most of a fork's later units are the same as its parent's."""

    real: protocols.Embedder
    known: Mapping[str, bytes]

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in self.known]
        made = dict(zip(new, self.real.embed(new) if new else (), strict=True))
        return np.array([made[text] if text in made else unpack(self.known[text]) for text in texts])
