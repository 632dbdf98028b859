"""Takes a conversation through the stages, one step at a time."""

from collections.abc import Iterator

from memcore.model.answers import Answer
from memcore.model.conversation import Conversation, Message, Question
from memcore.model.errors import ExtractionError
from memcore.model.events import Answered, ExtractionFailed
from memcore.model.run import Settings, Step
from memcore.pipeline import retrieve
from memcore.pipeline.ingest import Ingestion
from memcore.pipeline.memory import Memory, pack
from memcore.pipeline.protocols import Engine, Extraction

EARLIER_MESSAGES = 6
"""How far back an extractor may look."""
BATCH = 32
"""So many messages are extracted together, since that does not depend on memory, and so many questions answered."""


def run(conversation: Conversation, settings: Settings, engine: Engine) -> Iterator[Step]:
    """Every step, from an empty memory."""
    return Runner(conversation, settings, engine, Memory(engine.terms)).steps()


class Runner:
    def __init__(self, conversation: Conversation, settings: Settings, engine: Engine, memory: Memory) -> None:
        self._conversation = conversation
        self._settings = settings
        self._engine = engine
        self._memory = memory
        self._position = {message.id: i for i, message in enumerate(conversation.messages)}
        self._extractions: dict[str, Extraction | ExtractionError] = {}
        self._embedded: dict[str, bytes] = {}
        self._answers: dict[str, Answer] = {}

    def steps(self, done: int = 0) -> Iterator[Step]:
        """The steps after the first `done`, whose outcome the memory must already hold."""
        for number, item in enumerate(self._conversation.script()[done:], done + 1):
            yield self._ingest(number, item) if isinstance(item, Message) else self._answer(number, item)

    def _ingest(self, number: int, message: Message) -> Step:
        if message.id not in self._extractions:
            self._extract_from(self._position[message.id])
        extraction = self._extractions[message.id]
        if isinstance(extraction, ExtractionError):
            return Step(number=number, message=message.id, events=(ExtractionFailed(reason=str(extraction)),))
        ingestion = Ingestion(self._engine, self._memory, self._settings.gate, number, self._embedded)
        return ingestion.run(message.id, extraction)

    def _extract_from(self, first: int) -> None:
        messages = self._conversation.messages
        self._extractions = {}
        texts: list[str] = []
        for position, message in enumerate(messages[first : first + BATCH], first):
            earlier = messages[max(0, position - EARLIER_MESSAGES) : position]
            try:
                extraction = self._engine.extractor.extract(message, earlier)
            except ExtractionError as error:
                self._extractions[message.id] = error
            else:
                self._extractions[message.id] = extraction
                texts += [draft.fact.text for draft in extraction.drafts]
        vectors = self._engine.embedder.embed(texts) if texts else ()
        self._embedded = dict(zip(texts, map(pack, vectors), strict=True))

    def _answer(self, number: int, question: Question) -> Step:
        if question.id not in self._answers:
            self._answer_around(question)
        answer = self._answers[question.id]
        event = Answered(abstained=answer.abstained, cited=answer.cited)
        return Step(number=number, question=question.id, events=(event,), answer=answer)

    def _answer_around(self, question: Question) -> None:
        """Always in the same batches, wherever a replay resumes: what shares a batch can move a score's last digit."""
        together = [other for other in self._conversation.questions if other.after == question.after]
        first = together.index(question) // BATCH * BATCH
        batch = together[first : first + BATCH]
        today = self._conversation.messages[self._position[question.after]].day
        answers = retrieve.answer([q.text for q in batch], self._memory, self._engine, self._settings.budget, today)
        self._answers = dict(zip((q.id for q in batch), answers, strict=True))
