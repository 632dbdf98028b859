"""Builds the steps that a space's methods record, and previews the step that consolidates."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from memcore.inference.llm import scope
from memcore.language import secrets
from memcore.memory.builtin.local.consolidator import LocalConsolidator
from memcore.memory.builtin.pipeline import consolidation, preparing, retrieve
from memcore.memory.builtin.pipeline.ingest import Ingestion
from memcore.memory.builtin.pipeline.making import StepMaker
from memcore.memory.builtin.pipeline.memory import Memory
from memcore.memory.builtin.pipeline.overrides import Overrides
from memcore.memory.builtin.pipeline.protocols import Draft, Extraction
from memcore.memory.builtin.system import memory_at
from memcore.memory.steps import StepDraft
from memcore.model.answers import Answer
from memcore.model.conversation import Message, Question
from memcore.model.events import Noted, Pinned
from memcore.model.history import in_order
from memcore.model.run import Settings, Step
from memcore.model.units import Span
from memcore.services.forking import facts
from memcore.services.spaces import results
from memcore.services.spaces.results import Change, Consolidation
from memcore.services.spaces.turns import Turn
from memcore.store.reading import Trace

SESSION_GAP = timedelta(hours=6)
"""After a silence this long, a session that nobody ended is taken to be over."""


def say(turn: Turn, message: Message, pin: bool) -> Step:
    earlier = [each for each in turn.recent if each.role != "log"]
    window = {turn.next_step: message}
    extraction, embedded = preparing.prepare(turn.engine, window, lambda _: earlier, turn.memory)[turn.next_step]
    step = StepMaker(turn.engine, turn.memory, turn.next_step, message, embedded)
    Ingestion(step, turn.settings.gate, Overrides()).run(_forced(extraction, message) if pin else extraction)
    if pin:
        step.record(*(Pinned(version=each.id) for each in step.versions if turn.memory.is_live(each.id)))
    return turn.add(step)


def _forced(extraction: Extraction, message: Message) -> Extraction:
    """Makes every fact bypass the gate. Text with no fact is stored as said, except a stray word such as "Hi!"."""

    def as_said(span: Span) -> Draft:
        text = f"{message.speaker}: {message.text[span.start : span.end]}"
        return Draft.written(facts.written(secrets.mask(text), (span,), message, message.speaker))

    if not extraction.drafts:
        return Extraction([as_said(Span(message=message.id, start=0, end=len(message.text)))])
    kept = [each for each in extraction.dropped if " " in message.text[each.span.start : each.span.end]]
    drafts = [*(replace(draft, by_hand=True) for draft in extraction.drafts), *(as_said(each.span) for each in kept)]
    return replace(extraction, drafts=drafts, dropped=[each for each in extraction.dropped if each not in kept])


def ask(turn: Turn, text: str, budget: int, today: date, *, with_answer: bool, id: str = "") -> Answer:
    step = StepDraft(turn.next_step, Question(id=id or f"q{turn.next_step}", text=text, after=turn.recent[-1].id))
    with scope.at(turn.next_step):
        search = retrieve.answer if with_answer else retrieve.search
        [answer] = search([text], turn.memory, turn.engine, budget, today, step.record)
    step.record_answer(answer, today)
    turn.memory.importance.observe(step.number, turn.recent[-1].day, step.events)
    turn.add(step)
    return answer


def ensure_session(turn: Turn, at: datetime) -> None:
    if turn.position.in_session and turn.time and in_order(at) - in_order(turn.time) > SESSION_GAP.total_seconds():
        end_session(turn, "Nobody ended the session, and hours went by.")
    if not turn.position.in_session:
        turn.update_position(session=turn.position.session + 1, in_session=True)


def end_session(turn: Turn, reason: str) -> Step:
    with turn.log_step() as step:
        step.record(Noted(reason=reason))
        if turn.settings.consolidation:
            consolidation.run(step, turn.settings)
    turn.update_position(in_session=False)
    return turn.steps[-1]


def preview_at(trace: Trace, step: int) -> Consolidation:
    return preview(memory_at(trace, step), trace.run.as_of(step).settings, trace.day(step))


def preview(memory: Memory, settings: Settings, day: date | None) -> Consolidation:
    """What consolidation would do to this memory, which stays unchanged."""
    plan = consolidation.plan(memory, LocalConsolidator(), settings, day)
    merges = [
        Change(action="merged", text=g.text, was=tuple(u.text for u in g.parts), reason=g.reason) for g in plan.groups
    ]
    changes = [*merges, *results.changes(plan.prunes, memory.text_of)]
    return Consolidation(live_before=plan.weighing.live, live_after=plan.live_after, changes=changes)
