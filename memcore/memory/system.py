"""The boundary between MemLens and a memory system."""

from collections.abc import Iterator
from typing import Protocol

from memcore.model.answers import Answer
from memcore.model.conversation import Conversation
from memcore.model.run import Step


class MemorySystem(Protocol):
    """The memory system of one run. It may read the run's stored steps, but the caller stores new ones."""

    def steps(self, conversation: Conversation, done: int) -> Iterator[Step]:
        """A step for each message and question after the first `done`, in order. The caller may stop early."""

    def answer(self, question: str, step: int) -> Answer:
        """Answers from memory as it stood after `step`, and leaves memory unchanged."""
