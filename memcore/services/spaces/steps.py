"""The steps that a space's verbs make."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from memcore.inference.llm import scope
from memcore.memory.builtin.pipeline import consolidation, retrieve, runner
from memcore.memory.builtin.pipeline.ingest import Ingestion
from memcore.memory.builtin.pipeline.making import StepMaker
from memcore.memory.builtin.pipeline.overrides import Overrides
from memcore.memory.builtin.pipeline.protocols import Draft, Extraction
from memcore.memory.steps import StepDraft
from memcore.model.answers import Answer
from memcore.model.conversation import Message, Question
from memcore.model.events import Noted, Pinned
from memcore.model.history import in_order
from memcore.model.run import Step
from memcore.model.units import Span
from memcore.services.forking import facts
from memcore.services.spaces.turns import Turn

SESSION_GAP = timedelta(hours=6)
"""After a silence this long, a session that nobody ended is taken to be over."""


def say(turn: Turn, message: Message, pin: bool) -> Step:
    earlier = [each for each in turn.recent if each.role != "log"]
    [(extraction, embedded)] = runner.extract(turn.engine, {turn.next_step: message}, lambda _: earlier).values()
    step = StepMaker(turn.engine, turn.memory, turn.next_step, message, embedded)
    Ingestion(step, turn.settings.gate, Overrides()).run(_insisted(extraction, message) if pin else extraction)
    if pin:
        step.record(*(Pinned(version=each.id) for each in step.versions if turn.memory.is_live(each.id)))
    return turn.add(step)


def _insisted(extraction: Extraction, message: Message) -> Extraction:
    """Past the gate. Words in which the rules found no fact are stored as they are, unless they are a mere "Hi!"."""

    def as_said(span: Span) -> Draft:
        text = f"{message.speaker}: {message.text[span.start : span.end]}"
        return Draft(facts.written(text, (span,), message, message.speaker), information=1, by_hand=True)

    if not extraction.drafts:
        return Extraction([as_said(Span(message=message.id, start=0, end=len(message.text)))])
    kept = [each for each in extraction.dropped if " " in message.text[each.span.start : each.span.end]]
    drafts = [*(replace(draft, by_hand=True) for draft in extraction.drafts), *(as_said(each.span) for each in kept)]
    return replace(extraction, drafts=drafts, dropped=[each for each in extraction.dropped if each not in kept])


def ask(turn: Turn, text: str, budget: int, today: date, *, with_answer: bool) -> Answer:
    step = StepDraft(turn.next_step, Question(id=f"q{turn.next_step}", text=text, after=turn.recent[-1].id))
    with scope.at(turn.next_step):
        search = retrieve.answer if with_answer else retrieve.search
        [answer] = search([text], turn.memory, turn.engine, budget, today, step.record)
    step.record_answer(answer, today)
    turn.memory.importance.observe(step.number, turn.recent[-1].day, step.events)
    turn.add(step)
    return answer


def be_in_session(turn: Turn, at: datetime) -> None:
    if turn.position.in_session and turn.time and in_order(at) - in_order(turn.time) > SESSION_GAP.total_seconds():
        end_session(turn, "Nobody ended the session, and hours went by.")
    if not turn.position.in_session:
        turn.move(session=turn.position.session + 1, in_session=True)


def end_session(turn: Turn, reason: str) -> Step:
    with turn.logged() as step:
        step.record(Noted(reason=reason))
        if turn.settings.consolidation:
            consolidation.run(step, turn.settings)
    turn.move(in_session=False)
    return turn.steps[-1]
