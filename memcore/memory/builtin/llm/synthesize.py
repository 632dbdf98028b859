"""Stage 2 by a large model, which compares all of a window's new facts with their likely rivals in one call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from memcore.inference.llm.tasks import Model
from memcore.memory.builtin.pipeline.protocols import Draft, Proposal, Report
from memcore.model.errors import StepError
from memcore.model.units import Fact, Unit


class Given(BaseModel):
    new: int
    target: int
    reason: str
    action: Literal["add", "repeat", "merge", "change", "correction"]
    text: str | None = None


@dataclass(frozen=True)
class LlmSynthesizer:
    model: Model

    def propose(self, drafts: Sequence[Draft], rivals: Sequence[Unit], report: Report) -> list[list[Proposal]]:
        facts = dict(enumerate([*(unit.version.fact for unit in rivals), *(draft.fact for draft in drafts)], 1))
        new = dict(enumerate(drafts, len(rivals) + 1))

        def use(given: Given) -> tuple[int, Proposal]:
            if given.new not in new or not 1 <= given.target < given.new:
                raise StepError(f"fact {given.new} is not a new fact that comes after fact {given.target}")
            text, target = (given.text or "").strip(), facts[given.target]
            if given.action == "merge" and not text:
                raise StepError("it asks for a merge, and gives no text for it")
            return given.new, Proposal(given.action, target, given.reason, text or None)

        data = {
            "stored": {id: _line(fact) for id, fact in facts.items() if id not in new},
            "new": {id: _line(draft.fact) + " [said as a correction]" * draft.corrects for id, draft in new.items()},
        }
        decided = self.model.ask_for_list("synthesize", data, "decisions", Given, use)
        for failure in decided.failures:
            report(failure)
        return [[proposal for about, proposal in decided.usable if about == id] for id in new]


def _line(fact: Fact) -> str:
    return f"{fact.text} [said {fact.said_on}]" if fact.said_on else fact.text
