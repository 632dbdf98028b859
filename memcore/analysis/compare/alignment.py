"""Lining up two runs by what was said, since systems number their sessions and messages differently."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from memcore.model.conversation import Question
from memcore.model.snapshot import Snapshot

LONGEST_EDIT = 3
"""A gap of up to this many messages is an edit to one dialogue. A longer gap is a part that only one run saw."""
MIN_SHARED_CHARACTERS = 20
"""A shared stretch needs this many characters, or a "Thanks!" in each run would line them up."""


@dataclass(frozen=True)
class Alignment:
    messages: dict[int, int]
    """Maps steps of the first run to steps of the second. So does `questions`."""
    questions: dict[int, int]
    shared: tuple[frozenset[int], frozenset[int]]
    """For each run, the steps of the messages in the part that both saw."""

    @cached_property
    def backwards(self) -> dict[int, int]:
        return {second: first for first, second in self.messages.items()}


def step_for_step(first: Snapshot, second: Snapshot) -> Alignment:
    """Pairs equal step numbers. This suits forks of one run, and runs of one file."""
    messages = {step: step for step in first.messages if step in second.messages}
    questions = {step: step for step, _, _ in first.asked() if step in second.script}
    return Alignment(messages, questions, (frozenset(messages), frozenset(messages)))


def by_content(first: Snapshot, second: Snapshot) -> Alignment:
    (steps, texts), (other_steps, other_texts) = _said(first), _said(second)
    messages: dict[int, int] = {}
    shared, other_shared = set[int](), set[int]()
    for change, i, j, k, m in SequenceMatcher(None, texts, other_texts, autojunk=False).get_opcodes():
        is_same = change == "equal" and sum(map(len, texts[i:j])) >= min(MIN_SHARED_CHARACTERS, sum(map(len, texts)))
        if is_same or (change == "replace" and max(j - i, m - k) <= LONGEST_EDIT):
            messages.update(zip(steps[i:j], other_steps[k:m], strict=False))
        if is_same or max(j - i, m - k) <= LONGEST_EDIT:
            shared.update(steps[i:j])
            other_shared.update(other_steps[k:m])
    if not any(_folded(first.messages[a].text) == _folded(second.messages[b].text) for a, b in messages.items()):
        return Alignment({}, {}, (frozenset(), frozenset()))
    both = _with_logs(first, shared), _with_logs(second, other_shared)
    return Alignment(messages, _questions(first, second, both), both)


def _said(run: Snapshot) -> tuple[list[int], list[str]]:
    said = {step: message for step, message in run.messages.items() if message.role != "log"}
    return list(said), [_folded(message.text) for message in said.values()]


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _with_logs(run: Snapshot, shared: set[int]) -> frozenset[int]:
    """Adds the log entries, which are changes with no dialogue, that follow a shared message."""
    steps, is_in = set(), False
    for step, message in run.messages.items():
        if is_in := step in shared or (is_in and message.role == "log"):
            steps.add(step)
    return frozenset(steps)


def _questions(first: Snapshot, second: Snapshot, shared: tuple[frozenset[int], frozenset[int]]) -> dict[int, int]:
    """Pairs questions by their text. A repeated question pairs with its next repeat in the other run."""
    waiting = defaultdict(list)
    for step, question in _asked_in(second, shared[1]):
        waiting[_folded(question.text)].append(step)
    return {
        step: others.pop(0)
        for step, question in _asked_in(first, shared[0])
        if (others := waiting[_folded(question.text)])
    }


def _asked_in(run: Snapshot, shared: frozenset[int]) -> list[tuple[int, Question]]:
    return [(step, question) for step, question, _ in run.asked() if run.step_of[question.after] in shared]
