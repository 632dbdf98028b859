"""Building a step, for any memory system."""

from dataclasses import dataclass, field
from datetime import date

from memcore.model.answers import Answer
from memcore.model.conversation import Message, Question
from memcore.model.events import Answered, Event
from memcore.model.run import Step
from memcore.model.units import Version


@dataclass
class StepDraft:
    """A step that may still gain events."""

    number: int
    item: Message | Question
    events: list[Event] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    embeddings: dict[str, bytes] = field(default_factory=dict)
    answer: Answer | None = None

    def record(self, *events: Event) -> None:
        self.events += events

    def record_answer(self, answer: Answer, day: date | None = None) -> None:
        self.answer = answer
        self.record(Answered(abstained=answer.abstained, cited=answer.cited, day=day))

    def finish(self) -> Step:
        return Step(
            number=self.number,
            message=self.item.id if isinstance(self.item, Message) else None,
            question=self.item.id if isinstance(self.item, Question) else None,
            events=tuple(self.events),
            versions=tuple(map(self._with_tags, self.versions)),
            embeddings=self.embeddings,
            answer=self.answer,
        )

    def _with_tags(self, version: Version) -> Version:
        """A version with no tags of its own takes those of the message that made it."""
        return version if version.tags or not self.item.tags else version.model_copy(update={"tags": self.item.tags})
