"""Takes a conversation through the stages, one step at a time."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import pairwise

from memcore.inference.llm import scope
from memcore.memory.builtin.pipeline import consolidation, retrieve, windows
from memcore.memory.builtin.pipeline.ingest import Ingestion
from memcore.memory.builtin.pipeline.making import StepMaker
from memcore.memory.builtin.pipeline.memory import Memory
from memcore.memory.builtin.pipeline.overrides import Overrides
from memcore.memory.builtin.pipeline.preparing import Prepared, prepare
from memcore.memory.builtin.pipeline.protocols import Engine, Extraction
from memcore.memory.steps import StepDraft
from memcore.model.answers import Answer
from memcore.model.conversation import Conversation, Message, Question
from memcore.model.edits import Override
from memcore.model.errors import StepError
from memcore.model.events import Failed
from memcore.model.run import Settings, Step

EARLIER_MESSAGES = 12
"""How many earlier messages an extractor is given."""
BATCH = 32
"""How many questions are answered together."""


def run(conversation: Conversation, settings: Settings, engine: Engine) -> Iterator[Step]:
    """Runs every step of the conversation, starting from an empty memory."""
    return Runner(conversation, settings, engine, Memory(engine.terms)).steps()


def pauses(conversation: Conversation) -> set[int]:
    """The steps after which the local engine has worked nothing out in advance, so that stopping wastes nothing."""
    script = conversation.script()
    ahead = {step for window in windows.cut(script) for step in range(min(window), max(window))}
    asked = 0
    for step, (item, following) in enumerate(pairwise(script), 1):
        asked = asked + 1 if isinstance(item, Question) else 0
        if asked % BATCH and isinstance(following, Question):
            ahead.add(step)
    return set(range(1, len(script) + 1)) - ahead


class Runner:
    def __init__(
        self,
        conversation: Conversation,
        settings: Settings,
        engine: Engine,
        memory: Memory,
        overrides: Sequence[Override] = (),
    ) -> None:
        self._conversation = conversation
        self._settings = settings
        self._engine = engine
        self._memory = memory
        self._overrides = overrides
        self._script = conversation.script()
        self._position = {message.id: i for i, message in enumerate(conversation.messages)}

    def steps(self, done: int = 0) -> Iterator[Step]:
        """The steps after the first `done`, whose outcome the memory must already hold."""
        engine = self._engine
        tokens = self._settings.window if engine.compressor or engine.window_synthesizer else None
        window_of = {step: window for window in windows.cut(self._script, tokens) for step in window}
        prepared: dict[int, Prepared] = {}
        answers: Iterator[Step] = iter(())
        for number, item in enumerate(self._script[done:], done + 1):
            if isinstance(item, Message):
                if number not in prepared:
                    prepared = prepare(engine, window_of[number], self._before, self._memory)
                yield self._ingest(number, item, *prepared[number])
            else:
                step = next(answers, None) or next(answers := self._answers(number, item))
                self._memory.importance.observe(number, self._day_of(item), step.events)
                yield step

    def _ingest(self, number: int, message: Message, extraction: Extraction, embedded: Mapping[str, bytes]) -> Step:
        step = StepMaker(self._engine, self._memory, number, message, embedded)
        own = Overrides([each for each in self._overrides if each.message == message.id])
        Ingestion(step, self._settings.gate, own).run(extraction)
        after = self._position[message.id] + 1
        following = self._conversation.messages[after : after + 1]
        ends_a_session = all(each.session != message.session for each in following)
        if own.consolidates or (self._settings.consolidation and ends_a_session):
            consolidation.run(step, self._settings)
        return step.finish()

    def _day_of(self, question: Question) -> date | None:
        return self._conversation.messages[self._position[question.after]].day

    def _before(self, message: Message) -> Sequence[Message]:
        position = self._position[message.id]
        earlier = self._conversation.messages[max(0, position - EARLIER_MESSAGES) : position]
        return [each for each in earlier if each.role != "log"]

    def _answers(self, number: int, question: Question) -> Iterator[Step]:
        """The steps of this question and of the rest of its batch.

        The batches are the same wherever a replay resumes: what shares a batch can move a score's last digit.
        """
        together = [other for other in self._conversation.questions if other.after == question.after]
        before = together.index(question) % BATCH
        questions = together[together.index(question) - before :][:BATCH]
        batch = [StepDraft(*numbered) for numbered in enumerate(questions, number - before)]
        today = self._day_of(question)
        if limit := self._engine.concurrency:
            return scope.concurrently(partial(self._answer_alone, today=today), batch[before:], limit)
        self._answer(batch, today)
        return map(StepDraft.finish, batch[before:])

    def _answer_alone(self, step: StepDraft, today: date | None) -> Step:
        try:
            with scope.at(step.number):
                self._answer([step], today)
        except StepError as error:
            step.record(Failed(task="answer", reason=str(error)))
            step.answer = Answer.failure(step.item.text, str(error))
        return step.finish()

    def _answer(self, batch: Sequence[StepDraft], today: date | None) -> None:
        """Failures go to the first step: only a large model has any, and it is given one question at a time."""
        texts = [step.item.text for step in batch]
        answers = retrieve.answer(texts, self._memory, self._engine, self._settings.budget, today, batch[0].record)
        for step, answer in zip(batch, answers, strict=True):
            step.record_answer(answer)
