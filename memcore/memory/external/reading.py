"""Answers a question from the results of a system that only searches."""

from collections.abc import Callable, Sequence
from datetime import date

from memcore.inference.llm.client import Client
from memcore.language import dates, words
from memcore.memory.builtin.choice import engine_for
from memcore.memory.builtin.pipeline import context
from memcore.memory.builtin.pipeline.protocols import AnswerRequest, Found
from memcore.memory.builtin.pipeline.retrieve import ABSTENTION
from memcore.model.answers import Answer
from memcore.model.run import Settings
from memcore.model.units import Unit


def read(
    search: Answer, units: Sequence[Unit], settings: Settings, connect: Callable[[], Client], today: date | None
) -> Answer:
    """`units` are the search's results, best first. Their order is kept, and those past the budget are cut."""
    engine, question = engine_for(settings, connect), search.question
    # Such memories say "User", or name nobody, so the plan must not ask whom each is about.
    plan = engine.attempt("plan", lambda each: each.planner.plan(question, (), today), lambda _: None)
    plan = plan.model_copy(update={"search": plan.search.model_copy(update={"people": ()})})
    fitting, asked = context.fit(map(_dated, units), settings.budget, plan.dated), words.term_set(question)
    relevance = engine.reranker.score(question, [unit.text for unit in fitting]) if fitting else []
    found = [
        Found(unit, score, score, len(asked & words.term_set(unit.text)) / (len(asked) or 1))
        for unit, score in zip(fitting, relevance, strict=True)
    ]
    request = AnswerRequest(question, plan, found)
    [reply] = engine.attempt("answer", lambda each: each.answerer.answer([request]), lambda _: None)
    read_ids = {unit.id for unit in fitting}
    candidates = (
        each if each.version in read_ids else each.model_copy(update={"fate": "cut_by_budget"})
        for each in search.candidates
    )
    assert settings.system
    who = f"{settings.system.kind} only searches, so MemLens's reader answered from its results."
    return search.model_copy(
        update={
            "text": reply.text or ABSTENTION,
            "abstained": not reply.text,
            "reason": f"{search.reason} {who} {reply.reason if found else ''}".strip(),
            "cited": tuple(unit.id for unit in reply.cited),
            "context": context.render(fitting, plan.dated),
            "candidates": tuple(candidates),
        }
    )


def _dated(unit: Unit) -> Unit:
    """A question about when is answered from a unit's period, which another system gives only in its text."""
    fact = unit.version.fact.model_copy(update={"period": next(iter(dates.periods(unit.text)), None)})
    return Unit(version=unit.version.model_copy(update={"fact": fact}))
