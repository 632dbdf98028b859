"""A whole run loaded into RAM, except for its events."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from memcore.model.answers import Answer
from memcore.model.conversation import Gold, Message, Question, Transcript
from memcore.model.run import Step
from memcore.model.units import Unit


@dataclass(frozen=True)
class Snapshot:
    script: Mapping[int, Message | Question]
    units: Mapping[str, Unit]
    """Every version by id, oldest first, with how it ended."""
    answers: Mapping[str, Answer]
    gold: Gold

    @classmethod
    def of(cls, transcript: Transcript, steps: Sequence[Step]) -> "Snapshot":
        """Builds a snapshot from steps that have not been stored."""
        endings = {ending.version: ending for step in steps for ending in step.endings()}
        return cls(
            script=dict(enumerate(transcript.conversation.script()[: len(steps)], 1)),
            units={v.id: Unit(version=v, ending=endings.get(v.id)) for step in steps for v in step.versions},
            answers={step.question: step.answer for step in steps if step.question and step.answer},
            gold=transcript.gold,
        )

    @cached_property
    def messages(self) -> dict[int, Message]:
        return {step: item for step, item in self.script.items() if isinstance(item, Message)}

    @cached_property
    def step_of(self) -> dict[str, int]:
        """The step number for each message id."""
        return {message.id: step for step, message in self.messages.items()}

    def asked(self) -> Iterator[tuple[int, Question, Answer]]:
        for step, item in self.script.items():
            if isinstance(item, Question):
                yield step, item, self.answers[item.id]

    def live_at(self, step: int) -> list[Unit]:
        return [unit for unit in self.units.values() if unit.is_live_at(step)]

    def extracted(self) -> list[Unit]:
        """The versions that came from the dialogue, and not from a merge."""
        return [unit for unit in self.units.values() if len(unit.version.parents) < 2]

    def overlooked_before(self, unit: Unit) -> int:
        """The system read every message before the returned step, and still kept this version.

        A system may read several messages before it writes, so messages since its previous write do not count.
        """
        if not unit.ending:
            return len(self.script) + 1
        return self._writes[bisect_left(self._writes, unit.ending.step) - 1] + 1

    @cached_property
    def _writes(self) -> list[int]:
        """Step 0, followed by the steps at which memory changed."""
        units = self.units.values()
        return sorted({0, *(unit.version.step for unit in units), *(unit.ending.step for unit in units if unit.ending)})

    def may_come_from(self, message: str) -> list[Unit]:
        """The extracted versions that cite the message, or all extracted versions if sources were only inferred."""
        return self.extracted() if self._citing is None else self._citing.get(message, [])

    @cached_property
    def _citing(self) -> dict[str, list[Unit]] | None:
        citing: dict[str, list[Unit]] = {}
        for unit in self.extracted():
            if unit.version.fact.inferred:
                return None
            for message in {span.message for span in unit.sources}:
                citing.setdefault(message, []).append(unit)
        return citing
