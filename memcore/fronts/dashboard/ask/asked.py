"""What the views of one question share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memcore.fronts.html import findings as finding_views
from memcore.model.answers import Answer
from memcore.model.findings import Finding
from memcore.model.links import link
from memcore.model.run import Run
from memcore.model.units import Unit
from memcore.services.traces import TraceView


@dataclass(frozen=True)
class Asked:
    trace: TraceView
    step: int
    answer: Answer
    recorded: str | None
    """The question's id, if it is one of the conversation's own."""
    expected: str
    units: Mapping[str, Unit]
    findings: Sequence[Finding]

    @property
    def run(self) -> Run:
        """A recorded answer was given under the settings of its own step."""
        return self.trace.run.as_of(self.step) if self.recorded else self.trace.run

    def address(self, **changes: object) -> str:
        here = {"run": self.run.id, "step": self.step, "q": self.answer.question, "expected": self.expected}
        return link("ask", **here | changes)

    def for_templates(self) -> dict[str, Any]:
        flags = finding_views.by_version(self.findings, self.units, self.step)
        return {"run": self.run, "units": self.units, "step": self.step, "answer": self.answer, "flags": flags}
