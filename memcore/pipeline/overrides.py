"""A fork's changes to one message's step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memcore.model.edits import Decide, Insert, Override, Reword
from memcore.model.units import Fact
from memcore.pipeline.memory import Memory
from memcore.pipeline.protocols import Decision, Draft, Extraction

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
            drafts=drafts + [Draft(insert.fact, information=1, by_hand=True) for insert in inserts],
            dropped=[dropped for dropped in extraction.dropped if dropped.span not in kept],
        )

    def reworded(self, fact: Fact) -> Fact | None:
        """None if it is to be left out."""
        current: Fact | None = fact
        for each in self.own:
            if isinstance(each, Reword) and current and current.text == each.text:
                current = each.fact
        return current

    def decision(self, fact: Fact, memory: Memory) -> Decision | None:
        """None where the engine decides, as it does if the stored unit is no longer there."""
        for each in reversed(self.own):
            if isinstance(each, Decide) and each.text == fact.text and (stored := memory.live_with(each.stored)):
                both = f"{stored.text} {fact.text}" if stored.text != fact.text else None
                return Decision(each.action, stored, REASONS[each.action], both)
        return None
