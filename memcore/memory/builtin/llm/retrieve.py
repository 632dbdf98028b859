"""Stage 3 by a large model: it plans, says what is still missing, and answers with citations."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel, ConfigDict

from memcore.inference.llm.tasks import Model
from memcore.memory.builtin.llm import periods
from memcore.memory.builtin.local.planner import DEPTHS
from memcore.memory.builtin.pipeline import context
from memcore.memory.builtin.pipeline.protocols import AnswerRequest, Reply
from memcore.model.answers import Intent, Plan, Search
from memcore.model.errors import StepError
from memcore.model.units import Unit

MOST_PEOPLE = 40


class GivenPlan(BaseModel):
    reason: str
    intent: Intent
    query: str
    keywords: list[str] = []
    people: list[str] = []
    first_day: date | None = None
    last_day: date | None = None
    history: bool = True


class GivenGap(BaseModel):
    missing: str | None
    keywords: list[str] = []


class GivenAnswer(BaseModel):
    reason: str = ""
    answer: str | None
    cites: list[int] = []

    model_config = ConfigDict(coerce_numbers_to_str=True)


@dataclass(frozen=True)
class LlmPlanner:
    model: Model

    def plan(self, question: str, people: Collection[str], today: date | None) -> Plan:
        def use(given: GivenPlan) -> Plan:
            search = Search(
                query=f"{question} {given.query}".strip(),
                keywords=tuple(given.keywords),
                people=tuple(name for name in given.people if name in people),
                entities=tuple(name for name in given.people if name not in people),
                period=periods.between(given.first_day, given.last_day),
                reason=given.reason,
            )
            return Plan(
                intent=given.intent,
                search=search,
                depth=DEPTHS[given.intent],
                history=given.history,
                nearby=True,
                dated=True,
            )

        data = {"question": question, "today": today, "people": list(people)[:MOST_PEOPLE]}
        return self.model.ask("plan", data, GivenPlan, use)

    def follow_up(self, plan: Plan, found: Sequence[Unit], is_all: bool, today: date | None) -> Search | None:
        def use(given: GivenGap) -> Search | None:
            reason = f"The model found this missing: {given.missing}"
            return Search(query=given.missing, keywords=tuple(given.keywords), reason=reason) if given.missing else None

        data = {"question": plan.search.query, "today": today, "found": context.render(found, dated=True).split("\n")}
        return self.model.ask("reflect", data, GivenGap, use) if found and not is_all else None


@dataclass(frozen=True)
class LlmAnswerer:
    model: Model

    def answer(self, asked: Sequence[AnswerRequest]) -> list[Reply]:
        return [self._ask(each) if each.context else Reply(None, "Nothing was retrieved.") for each in asked]

    def _ask(self, asked: AnswerRequest) -> Reply:
        lines = dict(enumerate(context.lines((found.unit for found in asked.context), asked.plan.dated), 1))

        def use(given: GivenAnswer) -> Reply:
            if unknown := [number for number in given.cites if number not in lines]:
                raise StepError(f"The reply cites line {unknown[0]}, which does not exist.")
            cited = dict.fromkeys(filter(None, (lines[number][1] for number in given.cites)))
            text = (given.answer or "").strip()
            return Reply(text or None, given.reason, list(cited) if text else [])

        data = {"memory": {number: text for number, (text, _) in lines.items()}, "question": asked.question}
        return self.model.ask("answer", data, GivenAnswer, use)
