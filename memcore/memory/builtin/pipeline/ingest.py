"""Stages 1 and 2 for one message: gate each draft, then add it, merge it or let it supersede."""

from dataclasses import replace
from datetime import date

from memcore.inference.llm import scope
from memcore.memory.builtin.pipeline import gate
from memcore.memory.builtin.pipeline.making import StepMaker
from memcore.memory.builtin.pipeline.memory import unpack
from memcore.memory.builtin.pipeline.overrides import Overrides
from memcore.memory.builtin.pipeline.protocols import Decision, Draft, Extraction, Scored
from memcore.model.errors import StepError
from memcore.model.events import (
    Added,
    Dropped,
    Extracted,
    Failed,
    GateScore,
    Merged,
    Neighbour,
    NothingToStore,
    Removed,
    Superseded,
)
from memcore.model.history import in_order
from memcore.model.units import Fact, Version

NEIGHBOURS = 5


class Ingestion:
    def __init__(self, step: StepMaker, threshold: float, overrides: Overrides) -> None:
        self._step, self._memory = step, step.memory
        self._threshold = threshold
        self._overrides = overrides

    def run(self, extraction: Extraction) -> None:
        extraction = self._overrides.extended(extraction)
        items: list[Draft | Dropped] = [*extraction.dropped, *extraction.drafts]
        for item in sorted(items, key=_position):
            if isinstance(item, Draft):
                self._consider(item)
            else:
                self._step.record(item)
        self._step.record(*extraction.failures)
        if not self._step.versions and all(failure.recovery for failure in extraction.failures):
            self._step.record(NothingToStore())
        self._overrides.tend(self._step)

    def _consider(self, draft: Draft) -> None:
        as_drafted = self._memory.identities.identify(draft.fact)
        if not (fact := self._overrides.reworded(as_drafted)):
            self._step.record(Dropped(span=as_drafted.sources[-1], reason="by_hand"))
            return
        draft = replace(draft, fact=fact, by_hand=draft.by_hand or fact != as_drafted)
        near = self._memory.neighbours(fact, unpack(self._step.embedding(fact)), NEIGHBOURS)
        score = None if draft.by_hand else gate.score(draft, near, self._memory)
        if score and score.total < self._threshold:
            self._step.record(Dropped(span=fact.sources[-1], reason="below_gate", score=score))
            return
        neighbours = tuple(Neighbour(version=n.unit.id, similarity=round(n.score, 2)) for n in near)
        decision = self._overrides.decision(fact, self._memory) or self._decide(draft, near)
        if decision is None or decision.action == "add":
            reason = "No neighbour repeats, continues or contradicts it." if near else "Memory was empty."
            reason = decision.reason if decision else reason
            self._step.record(Added(version=self._extract(fact, score).id, reason=reason, neighbours=neighbours))
        elif decision.action in ("repeat", "merge"):
            self._merge(fact, score, decision, neighbours)
        else:
            self._supersede(fact, score, decision, neighbours)

    def _decide(self, draft: Draft, near: list[Scored]) -> Decision | None:
        step = self._step
        try:
            with scope.at(step.number):
                return step.engine.attempt(
                    "synthesize", lambda engine: engine.synthesizer.decide(draft, near, step.number), step.record
                )
        except StepError as error:
            step.record(Failed(task="synthesize", reason=str(error)))
            return Decision("add", near[0].unit, "It could not be compared, so it is added as it is.")

    def _merge(
        self, fact: Fact, score: GateScore | None, decision: Decision, neighbours: tuple[Neighbour, ...]
    ) -> None:
        stored, incoming = decision.target.version, self._extract(fact, score)
        joined = stored.fact.joined(fact, decision.text or stored.fact.text)
        reworded = self._overrides.reworded(joined, of_merge=True)
        merged = self._step.store(reworded or joined, stored.unit, (stored.id, incoming.id))
        self._step.record(
            Merged(
                version=merged.id,
                stored=stored.id,
                incoming=incoming.id,
                repeat=decision.action == "repeat",
                reason=decision.reason,
                neighbours=neighbours,
            )
        )
        if not reworded:
            self._step.record(Removed(version=merged.id))

    def _supersede(
        self, fact: Fact, score: GateScore | None, decision: Decision, neighbours: tuple[Neighbour, ...]
    ) -> None:
        stored = decision.target.version
        correction = decision.action == "correction"
        late = not correction and _is_older(fact, stored.fact)
        made = self._extract(fact, score, stored.unit, () if late else (stored.id,))
        old, new = (made, stored) if late else (stored, made)
        known_days = [day for day in (old.fact.valid_from, new.fact.valid_from) if day]
        self._step.record(
            Superseded(
                version=made.id,
                old=old.id,
                new=new.id,
                correction=correction,
                valid_until=None if correction else max(known_days, default=None),
                reason=decision.reason + (" This news is older than what is stored, so it is history." * late),
                neighbours=neighbours,
            )
        )

    def _extract(
        self, fact: Fact, score: GateScore | None, unit: str | None = None, parents: tuple[str, ...] = ()
    ) -> Version:
        version = self._step.store(fact, unit, parents)
        self._step.record(Extracted(version=version.id, score=score))
        return version


def _position(item: Draft | Dropped) -> int:
    return item.span.start if isinstance(item, Dropped) else item.fact.sources[-1].start


def _is_older(fact: Fact, stored: Fact) -> bool:
    """Whether `fact` was certainly true before `stored` was, though it arrives after."""
    if fact.said_at and stored.said_at and not (fact.period or stored.period):
        return in_order(fact.said_at) < in_order(stored.said_at)
    latest = min(fact.said_on or date.max, fact.period.end if fact.period else date.max)
    return stored.valid_from is not None and latest < stored.valid_from
