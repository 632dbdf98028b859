"""A kept question's answers in two runs."""

from dataclasses import dataclass
from typing import Literal

from memcore.analysis.compare.alignment import Alignment
from memcore.analysis.compare.side import Side
from memcore.model.answers import Answer
from memcore.model.kept import KeptQuestion

Outcome = Literal["broken", "mended", "changed", "same", "unasked"]
"""In the order in which they are listed."""


@dataclass(frozen=True)
class KeptAnswers:
    question: KeptQuestion
    steps: tuple[int, int] | None = None
    answers: tuple[Answer, Answer] | None = None
    right: tuple[bool, bool] | None = None
    """Whether each answer is the expected one. None if nothing was expected."""
    obstacle: str | None = None
    """Why the runs could not both be asked."""

    @property
    def outcome(self) -> Outcome:
        if not self.answers:
            return "unasked"
        if self.right and self.right[0] != self.right[1]:
            return "mended" if self.right[1] else "broken"
        return "same" if self.answers[0].text == self.answers[1].text else "changed"

    def as_json(self) -> dict[str, object]:
        first, second = (answer.text for answer in self.answers) if self.answers else (None, None)
        return {
            "outcome": self.outcome,
            "question": self.question.text,
            "expected": self.question.expected or None,
            "first": first,
            "second": second,
            "right": self.right,
            "steps": self.steps,
            "obstacle": self.obstacle,
        }


def steps_in_both(sides: tuple[Side, Side], aligned: Alignment, owner: int, step: int) -> tuple[int, int] | None:
    """The same moment in both runs, given its step in `sides[owner]`. None if one of them never got there."""
    own, other = sides[owner], sides[1 - owner]
    if own.run.is_kin_to(other.run):
        return (step, step) if step <= min(own.run.steps, other.run.steps) else None
    last_said = max((at for at in _spoken(own) if at <= step), default=0)
    same = (aligned.backwards if owner else aligned.messages).get(last_said)
    if same is None or step > own.run.steps:
        return None
    # Another system may log what it stored in steps of their own, which follow the message.
    there = min((at - 1 for at in _spoken(other) if at > same), default=other.run.steps)
    return (there, step) if owner else (step, there)


def _spoken(side: Side) -> list[int]:
    return [step for step, message in side.whole.messages.items() if message.role != "log"]
