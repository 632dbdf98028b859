"""Stage 2 by a large model, which is asked only where a stored unit is close to the new one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from memcore.inference.llm.tasks import Model
from memcore.memory.builtin.pipeline.protocols import Decision, Draft, Scored
from memcore.model.errors import StepError
from memcore.model.units import Fact

CLOSE = 0.7


class Given(BaseModel):
    reason: str
    action: Literal["add", "repeat", "merge", "change", "correction"]
    target: int | None = None
    text: str | None = None


@dataclass(frozen=True)
class LlmSynthesizer:
    model: Model

    def decide(self, draft: Draft, neighbours: Sequence[Scored], step: int) -> Decision | None:
        attribute = draft.fact.attribute
        close = [
            n.unit for n in neighbours if n.score >= CLOSE or (attribute and n.unit.version.fact.attribute == attribute)
        ]
        if not close:
            return None

        def use(given: Given) -> Decision:
            if given.action == "add":
                return Decision("add", close[0], given.reason)
            if given.target is None or not 1 <= given.target <= len(close):
                raise StepError(f"The reply names the stored fact {given.target}, which does not exist.")
            if given.action == "merge" and not (given.text or "").strip():
                raise StepError("The reply asks for a merge, and gives no text for it.")
            return Decision(
                given.action, close[given.target - 1], given.reason, given.text if given.action == "merge" else None
            )

        data = {
            "stored": [{"id": number} | _data(unit.version.fact) for number, unit in enumerate(close, 1)],
            "new": _data(draft.fact) | {"said_as_a_correction": draft.corrects},
        }
        return self.model.ask("synthesize", data, Given, use)


def _data(fact: Fact) -> dict[str, object]:
    return {"text": fact.text, "said_on": fact.said_on}
