"""A conversation's messages and questions and, kept separate from them, the gold (expected) answers and memories."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime
from typing import Literal

from memcore.model.record import Record, digest
from memcore.model.tags import Tagged, Tags, merged

Role = Literal["user", "assistant", "system", "tool", "log"]
"""A "log" message has no text. It marks a memory change that had no dialogue, or a message that a fork removed."""


class Message(Tagged):
    id: str
    speaker: str
    role: Role
    text: str
    session: str = "1"
    at: datetime | None = None

    @property
    def day(self) -> date | None:
        """The date in the speaker's own time zone, which is the date that they mean by "today"."""
        return self.at.date() if self.at else None


class Question(Tagged):
    id: str
    text: str
    after: str
    """The id of the message after which the question is asked. The answer cannot use later messages."""


class Conversation(Record):
    """The pipeline's whole input. It holds no gold."""

    id: str
    messages: tuple[Message, ...]
    questions: tuple[Question, ...] = ()

    @classmethod
    def of(cls, id: str, script: Collection[Message | Question]) -> "Conversation":
        messages = tuple(item for item in script if isinstance(item, Message))
        return cls(id=id, messages=messages, questions=tuple(item for item in script if isinstance(item, Question)))

    def script(self) -> list[Message | Question]:
        """The messages and questions in the order of a run's steps."""
        asked = defaultdict(list)
        for question in self.questions:
            asked[question.after].append(question)
        script: list[Message | Question] = []
        for message in self.messages:
            script += [message, *asked[message.id]]
        return script


class GoldAnswer(Record):
    question: str
    answer: str | None
    """None where the right response is to abstain."""
    evidence: tuple[str, ...] = ()
    """Ids of the messages that hold the answer."""
    memories: tuple[str, ...] = ()
    """Texts of the gold memories that hold the answer."""
    category: str | None = None


class GoldMemory(Record):
    text: str
    session: str | None = None
    replaces: tuple[str, ...] = ()
    must_not_store: bool = False
    category: str | None = None
    importance: float | None = None


class Gold(Record):
    answers: tuple[GoldAnswer, ...] = ()
    memories: tuple[GoldMemory, ...] = ()

    def without(self, stored: "Gold") -> "Gold":
        answered, memories = {answer.question for answer in stored.answers}, set(stored.memories)
        return Gold(
            answers=tuple(answer for answer in self.answers if answer.question not in answered),
            memories=tuple(memory for memory in self.memories if memory not in memories),
        )


class Transcript(Record):
    """A conversation as read from a file, with its gold beside it."""

    conversation: Conversation
    gold: Gold = Gold()
    format: str = "native"

    def named(self, id: str) -> "Transcript":
        return self.model_copy(update={"conversation": self.conversation.model_copy(update={"id": id})})

    def tagged(self, tags: Tags) -> "Transcript":
        """A copy in which every message also has these tags, unless it has another value for one."""
        if not tags:
            return self
        messages = tuple(m.model_copy(update={"tags": merged(tags, m.tags)}) for m in self.conversation.messages)
        return self.model_copy(update={"conversation": self.conversation.model_copy(update={"messages": messages})})

    def key(self) -> str:
        """A hash of the content, which does not depend on the file or format that it came from."""
        return digest(self.model_dump_json(exclude={"format"}, exclude_defaults=True))
