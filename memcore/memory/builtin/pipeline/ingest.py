"""Stages 1 and 2 for one message: gate each draft, then add it, merge it or let it supersede."""

from dataclasses import replace
from datetime import date, timedelta

from memcore.language import secrets
from memcore.memory.builtin.pipeline import gate
from memcore.memory.builtin.pipeline.making import StepMaker
from memcore.memory.builtin.pipeline.memory import unpack
from memcore.memory.builtin.pipeline.overrides import Overrides
from memcore.memory.builtin.pipeline.protocols import NEIGHBOURS, Decision, Draft, Extraction, Scored
from memcore.model.events import (
    Added,
    Dropped,
    Extracted,
    GateScore,
    Merged,
    Neighbour,
    NothingToStore,
    Removed,
    Superseded,
)
from memcore.model.units import Fact, Version

NEIGHBOURS_SHOWN = 5
RECENT = timedelta(days=90)
"""People give an old home out of habit, so a dated fact up to this much older still replaces an undated one."""


class Ingestion:
    def __init__(self, step: StepMaker, threshold: float, overrides: Overrides) -> None:
        self._step, self._memory = step, step.memory
        self._threshold = threshold
        self._overrides = overrides
        self._is_overruled = False
        """Whether a fork has changed what became of an earlier fact of this message."""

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
        if self._is_overruled and draft.passage:  # the passage still has the words that the fork overruled
            draft = replace(draft, passage=Draft.written(as_drafted).passage)
        self._is_overruled |= self._overrides.overrules(as_drafted)
        if not (fact := self._overrides.reworded(as_drafted)):
            self._step.record(Dropped(span=as_drafted.sources[-1], reason="by_hand"))
            return
        draft = replace(draft, fact=fact) if fact == as_drafted else Draft.written(fact)
        near = self._memory.neighbours(fact, unpack(self._step.embedding(fact)), NEIGHBOURS)
        score = None if draft.by_hand else gate.score(draft, near, self._memory)
        if score and score.total < self._threshold:
            self._step.record(Dropped(span=fact.sources[-1], reason="below_gate", score=score))
            return
        forced = self._overrides.decision(fact, self._memory)
        decisions = [forced] if forced else self._decide(draft, near)
        targets = {decision.target.id for decision in decisions}
        neighbours = tuple(
            Neighbour(version=each.unit.id, similarity=round(each.score, 2))
            for rank, each in enumerate(near)
            if rank < NEIGHBOURS_SHOWN or each.unit.id in targets
        )
        if not decisions or decisions[0].action == "add":
            reason = "No neighbour seemed to repeat, continue or contradict it." if near else "Memory was empty."
            reason = decisions[0].reason if decisions else draft.if_added or reason
            self._step.record(Added(version=self._extract(fact, score).id, reason=reason, neighbours=neighbours))
        elif decisions[0].action in ("repeat", "merge"):
            self._merge(fact, score, decisions[0], neighbours)
        else:
            self._supersede(fact, score, decisions, neighbours)

    def _decide(self, draft: Draft, near: list[Scored]) -> list[Decision]:
        if draft.proposals is None:
            return self._step.engine.synthesizer.decide(draft, near, self._step.number)
        decisions = {}
        for each in draft.proposals:  # an earlier fact of the window may have ended or merged a target since
            texts = (each.target.text, self._memory.identities.identify(each.target).text)
            if target := next(filter(None, map(self._memory.live_with, texts)), None):
                text = each.text and secrets.mask(each.text)
                wording, remainder = (text, ()) if each.action == "merge" else (None, (text,) if text else ())
                decisions[target.id] = Decision(each.action, target, each.reason, wording, remainder)
        endings = [decision for decision in decisions.values() if decision.action in ("change", "correction")]
        return endings or sorted(decisions.values(), key=lambda decision: decision.action == "add")[:1]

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
        self, fact: Fact, score: GateScore | None, decisions: list[Decision], neighbours: tuple[Neighbour, ...]
    ) -> None:
        """The fact becomes the next version of the first unit that it ends."""
        first, *others = decisions
        stored, correction = first.target.version, first.action == "correction"
        late = not correction and _is_older(fact, stored.fact)
        made = self._extract(fact, score, stored.unit, () if late else (stored.id,))
        old, new = (made, stored) if late else (stored, made)
        self._step.record(
            Superseded(
                version=made.id,
                old=old.id,
                new=new.id,
                correction=correction,
                valid_until=None if correction else _last_day(old.fact, new.fact),
                reason=first.reason + (" This news is older than what is stored, so it is history." * late),
                neighbours=neighbours,
            )
        )
        if not late:
            self._keep_remainder(first)
        for other in others:
            correction, ended = other.action == "correction", other.target.version
            if correction or not (late or _is_older(fact, ended.fact)):
                until = None if correction else _last_day(ended.fact, fact)
                self._step.record(
                    Removed(
                        version=ended.id,
                        expired=True,
                        valid_until=until,
                        by=made.id,
                        correction=correction,
                        reason=other.reason,
                    )
                )
                self._keep_remainder(other)

    def _keep_remainder(self, decision: Decision) -> None:
        whole = decision.target.version.fact
        for text in decision.remainder:
            symbols = {name: tuple(n for n in getattr(whole, name) if n in text) for name in ("entities", "places")}
            period = whole.period if whole.period and whole.period.label in text else None
            part = whole.model_copy(update=symbols | {"text": text, "period": period, "attribute": None})
            reason = "It is the part that still holds of a unit that has just ended."
            self._step.record(Added(version=self._extract(part, None).id, reason=reason))

    def _extract(
        self, fact: Fact, score: GateScore | None, unit: str | None = None, parents: tuple[str, ...] = ()
    ) -> Version:
        version = self._step.store(fact, unit, parents)
        self._step.record(Extracted(version=version.id, score=score))
        return version


def _position(item: Draft | Dropped) -> int:
    return item.span.start if isinstance(item, Dropped) else item.fact.sources[-1].start


def _last_day(old: Fact, new: Fact) -> date | None:
    return max(filter(None, (old.valid_from, new.valid_from)), default=None)


def _is_older(fact: Fact, stored: Fact) -> bool:
    """Whether `fact` was certainly true before `stored` was, though it arrives after."""
    if not (fact.period or stored.period):
        return fact.was_said_before(stored)
    latest = min(fact.said_on or date.max, fact.period.end if fact.period else date.max)
    if not stored.period and not fact.was_said_before(stored) and stored.said_on:
        return stored.said_on - latest > RECENT
    return stored.valid_from is not None and latest < stored.valid_from
