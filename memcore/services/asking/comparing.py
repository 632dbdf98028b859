"""Asks two runs their kept questions. That needs the models, so it is a step apart from the rest of a comparison."""

from dataclasses import replace
from typing import get_args

from memcore.analysis.compare.comparison import Comparison
from memcore.analysis.compare.kept import KeptAnswers, Outcome, steps_in_both
from memcore.analysis.compare.side import Side
from memcore.model.answers import Answer
from memcore.model.conversation import Question
from memcore.model.errors import MemLensError
from memcore.services.workspace import Workspace, database_of
from memcore.store import kept

NOT_REACHED = "One of the runs does not have this part of the dialogue."


def to_ask(workspace: Workspace, comparison: Comparison) -> list[KeptAnswers]:
    """The questions that either run has kept, each with its step in both, and with no answers yet."""
    found: dict[object, KeptAnswers] = {}
    for owner, side in enumerate(comparison.sides):
        for question in kept.of_root(database_of(workspace), side.run.root):
            steps = steps_in_both(comparison.sides, comparison.alignment, owner, question.step)
            each = KeptAnswers(question, steps, obstacle=None if steps else NOT_REACHED)
            if question.expected or not _is_their_own(each, comparison):
                found[question.text, steps or question.step] = each
    return list(found.values())


def ask(workspace: Workspace, comparison: Comparison, questions: list[KeptAnswers]) -> list[KeptAnswers]:
    """The questions with their answers, broken ones first."""
    answered = [_answered(workspace, comparison.sides, each) for each in questions]
    return sorted(answered, key=lambda each: get_args(Outcome).index(each.outcome))


def including(comparison: Comparison, answered: list[KeptAnswers]) -> Comparison:
    """A question of the conversation's own that was kept with an expected answer counts once, as a kept one."""
    asked = [each for each in answered if each.answers]
    own = {each.steps for each in asked if _is_their_own(each, comparison)}
    return replace(
        comparison,
        kept=answered,
        answers=[answer for answer in comparison.answers if answer.steps not in own],
        questions=comparison.questions + len(asked) - len(own),
    )


def with_kept(workspace: Workspace, comparison: Comparison) -> Comparison:
    return including(comparison, ask(workspace, comparison, to_ask(workspace, comparison)))


def _is_their_own(each: KeptAnswers, comparison: Comparison) -> bool:
    if not each.steps or comparison.alignment.questions.get(each.steps[0]) != each.steps[1]:
        return False
    return _recorded(comparison.sides[0], each.steps[0], each.question.text) is not None


def _recorded(side: Side, step: int, text: str) -> Answer | None:
    item = side.whole.script.get(step)
    return side.whole.answers[item.id] if isinstance(item, Question) and item.text == text else None


def _answered(workspace: Workspace, sides: tuple[Side, Side], each: KeptAnswers) -> KeptAnswers:
    from memcore.analysis.audit import grading
    from memcore.analysis.audit.judge import Judge

    if not each.steps:
        return each
    text, expected = each.question.text, each.question.expected
    try:
        first, second = (
            _recorded(side, step, text) or workspace.ask(side.run.id, text, step=step)
            for side, step in zip(sides, each.steps, strict=True)
        )
        if failed := next((answer for answer in (first, second) if answer.failed), None):
            return replace(each, obstacle=failed.reason)
        right = None
        if expected and not (first.is_only_a_search or second.is_only_a_search):
            attempts = [grading.Attempt(text, expected, None if a.abstained else a.text) for a in (first, second)]
            before, after = grading.grade(attempts, Judge())
            right = before.verdict == "correct", after.verdict == "correct"
    except MemLensError as error:  # a model that cannot be reached must not cost the rest of the comparison
        return replace(each, obstacle=str(error))
    return replace(each, answers=(first, second), right=right)
