"""A fork's changes to one message's step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memcore.memory.builtin.pipeline.making import StepMaker
from memcore.memory.builtin.pipeline.memory import Memory
from memcore.memory.builtin.pipeline.protocols import Decision, Draft, Extraction
from memcore.model.edits import Consolidate, Decide, Insert, Override, Reword, Tend
from memcore.model.events import Pinned, Removed
from memcore.model.units import Fact

REASONS = {
    "add": "The fork keeps it apart.",
    "merge": "The fork merges the two.",
    "change": "The fork has it replace the stored unit.",
}


@dataclass(frozen=True)
class Overrides:
    own: Sequence[Override] = ()

    def extended(self, extraction: Extraction) -> Extraction:
        inserts = [each for each in self.own if isinstance(each, Insert)]
        kept = {insert.fact.sources[-1] for insert in inserts if insert.was_dropped}
        drafts = [draft for draft in extraction.drafts if draft.fact.sources[-1] not in kept]
        return replace(
            extraction,
            drafts=drafts + [Draft.written(insert.fact) for insert in inserts],
            dropped=[dropped for dropped in extraction.dropped if dropped.span not in kept],
        )

    def overrules(self, fact: Fact) -> bool:
        return any(isinstance(each, Reword | Decide) and each.text == fact.text for each in self.own)

    def reworded(self, fact: Fact, *, of_merge: bool = False) -> Fact | None:
        """The fact as the fork rewords it, or None if the fork leaves it out."""
        current: Fact | None = fact
        for each in self.own:
            if isinstance(each, Reword) and current and (current.text, of_merge) == (each.text, each.of_merge):
                current = each.fact
        return current

    def decision(self, fact: Fact, memory: Memory) -> Decision | None:
        """The fork's decision on this fact. None if it has none, or if the unit that it names is no longer live."""
        for each in reversed(self.own):
            if isinstance(each, Decide) and each.text == fact.text and (stored := memory.live_with(each.stored)):
                both = f"{stored.text} {fact.text}" if stored.text != fact.text else None
                return Decision(each.action, stored, REASONS[each.action], both)
        return None

    def tend(self, step: StepMaker) -> None:
        for each in self.own:
            if not isinstance(each, Tend) or not (unit := step.memory.newest_with(each.text)):
                continue
            if each.action == "restore" and unit.status == "pruned":
                step.restore(unit)
            elif each.action == "forget" and not unit.ending:
                step.record(Removed(version=unit.id))
            elif each.action in ("pin", "unpin") and not unit.ending:
                step.record(Pinned(version=unit.id, pinned=each.action == "pin"))

    @property
    def consolidates(self) -> bool:
        return any(isinstance(each, Consolidate) for each in self.own)
