"""A message's step while the pipeline makes it. Memory changes as each event is recorded."""

from collections.abc import Mapping

from memcore.inference.llm import scope
from memcore.memory.builtin.pipeline.memory import Memory, pack
from memcore.memory.builtin.pipeline.protocols import Engine
from memcore.memory.steps import StepDraft
from memcore.model.conversation import Message
from memcore.model.events import Event, Restored, endings
from memcore.model.units import Fact, Unit, Version


class StepMaker(StepDraft):
    def __init__(
        self, engine: Engine, memory: Memory, number: int, message: Message, embedded: Mapping[str, bytes] | None = None
    ) -> None:
        super().__init__(number, message)
        self.engine, self.memory, self.day = engine, memory, message.day
        self._embedded = dict(embedded or {})

    def store(self, fact: Fact, unit: str | None = None, parents: tuple[str, ...] = ()) -> Version:
        version = self.memory.draft_version(fact, self.number, unit, parents)
        self.embeddings[version.id] = self.embedding(fact)
        self.memory.add(version, self.embeddings[version.id])
        self.versions.append(version)
        return version

    def restore(self, pruned: Unit) -> None:
        version = self.store(pruned.version.fact, pruned.version.unit, (pruned.id,))
        reason, pinned = (
            "It was brought back, with its importance renewed.",
            self.memory.importance.standing(pruned.id).pinned,
        )
        self.record(Restored(version=version.id, reason=reason, pinned=pinned))

    def record(self, *events: Event) -> None:
        super().record(*events)
        self.memory.importance.observe(self.number, self.day, events)
        for event in events:
            for ending in endings(event, self.number):
                self.memory.end(ending)

    def embedding(self, fact: Fact) -> bytes:
        if fact.text not in self._embedded:
            with scope.at(self.number):
                self._embedded[fact.text] = self.memory.embedding_of(fact.text) or pack(
                    self.engine.embedder.embed([fact.text])[0]
                )
        return self._embedded[fact.text]
