"""What a worker does. A task carries all its input and stores nothing, so it can run anywhere, and be sent twice."""

import time
from dataclasses import dataclass
from typing import NoReturn

from memcore.inference.weights import Weights
from memcore.memory.builtin.start import Start
from memcore.model.conversation import Conversation
from memcore.model.findings import Audit, Readings
from memcore.model.run import Step
from memcore.model.snapshot import Snapshot


@dataclass(frozen=True)
class Piece:
    """Some consecutive steps of a run."""

    steps: list[Step]
    seconds: float


@dataclass(frozen=True)
class ReplayTask:
    start: Start
    conversation: Conversation
    seconds: float
    """After this long, it stops at the next step where stopping wastes no work."""

    def __call__(self) -> Piece:
        from memcore.memory.builtin import system
        from memcore.memory.builtin.pipeline import runner

        steps, pauses, began = [], runner.pauses(self.conversation), time.monotonic()
        for step in system.steps_from(self.start, self.conversation, _no_large_model):
            steps.append(step)
            if step.number in pauses and time.monotonic() - began >= self.seconds:
                break
        return Piece(steps, time.monotonic() - began)


@dataclass(frozen=True)
class AuditTask:
    run: Snapshot
    tuned_judge: Weights | None
    """None for the local judge, which every worker has."""
    earlier: Readings | None

    def __call__(self) -> Audit:
        from memcore.analysis.audit import auditor

        return auditor.audit(self.run, weights=self.tuned_judge, earlier=self.earlier)


Task = ReplayTask | AuditTask
Result = Piece | Audit


def carry_out(tasks: list[Task]) -> list[Result]:
    return [task() for task in tasks]


def _no_large_model() -> NoReturn:
    raise AssertionError("A worker has no key, so the writer must keep the runs that call a large model.")
