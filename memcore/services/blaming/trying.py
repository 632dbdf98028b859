"""Answers a question with and without one unit, and changes nothing."""

from dataclasses import dataclass
from typing import Literal

from memcore.formats.builder import MAX_QUESTION_CHARACTERS
from memcore.model.answers import Answer
from memcore.model.history import ERASED, UNRECORDED
from memcore.services.blaming.suspects import Suspect
from memcore.services.workspace import Workspace, ask_without


@dataclass(frozen=True)
class Trial:
    question: str
    source: Literal["given", "recorded", "reply"]
    """Words from the reply are no question, so only what they retrieve means anything."""
    step: int


def plan(suspect: Suspect, reply: str, question: str = "") -> Trial:
    """It takes the given question, or else a recorded one that returned the memory, or else the reply's own words."""
    last = suspect.last_live_step
    if question.strip():
        return Trial(question.strip()[:MAX_QUESTION_CHARACTERS], "given", last)
    for each in suspect.returned:
        if each.question not in (UNRECORDED, ERASED):
            return Trial(each.question, "recorded", min(each.step, last))
    return Trial(reply[suspect.lead.start : suspect.lead.end][:MAX_QUESTION_CHARACTERS], "reply", last)


def answers(workspace: Workspace, suspect: Suspect, trial: Trial) -> tuple[Answer, Answer]:
    """With the unit, and without it. Both are made now, by our pipeline, so that nothing else differs."""
    run, units = suspect.run.id, suspect.units
    before = ask_without(workspace, run, trial.question, trial.step, ())
    return before, ask_without(workspace, run, trial.question, trial.step, units)
