"""Stage 3's answer: abstain, take a date from the index, or have a small model read the best units."""

from collections.abc import Sequence
from dataclasses import dataclass

from memcore.engines.local import models, words
from memcore.engines.local.english import questions
from memcore.engines.local.planner import bridges
from memcore.model.answers import Plan, Search
from memcore.model.text import format_day, plural
from memcore.model.units import Unit
from memcore.pipeline import context as contexts
from memcore.pipeline.protocols import Reply, Scored

UNITS_READ = 5
"""A small model answers better from the best few units than from all of them."""
MAX_ANSWER_TOKENS = 24
WEAK_MATCH = 2.5
"""A reranked score below which a unit is trusted only if it has most of the question's keywords."""
LIST_UNITS = 3
LIST_MARGIN = 4.0
"""How far below the best unit another may score, and still add to a list."""


@dataclass(frozen=True)
class LocalAnswerer:
    reader: models.Reader

    def answer(self, question: str, plan: Plan, context: Sequence[Scored]) -> Reply:
        search = plan.search
        timely = [scored for scored in context if _held_then(scored.unit, search)]
        own = [scored for scored in timely if _is_about(scored.unit, search)]
        if not timely:
            return Reply(None, "Nothing was retrieved that held at that time.")
        if not own or _coverage(own, search) < _coverage(timely, search):
            return Reply(None, "What matches the question best is about someone else.")
        if own[0].score < WEAK_MATCH and _coverage(own, search) <= 0.5:
            return Reply(None, "No unit is close enough to the question.")
        if plan.intent == "date":
            return _date(own[0].unit)
        if plan.intent == "multi_hop" and (reply := self._follow(question, search, own[0].unit, timely)):
            return reply
        reply = self._read(question, [scored.unit for scored in own[:UNITS_READ]])
        return self._gather(question, reply, own) if plan.intent == "list" and reply.text else reply

    def _read(self, question: str, units: Sequence[Unit]) -> Reply:
        passage = " ".join(map(contexts.line, units))
        prompt = questions.READER_PROMPT.format(context=passage, question=question)
        text = self.reader.complete(prompt, MAX_ANSWER_TOKENS).rstrip(".")
        said = set(words.terms(text))
        if text.lower() in questions.READER_REFUSALS:
            return Reply(None, "The reader found no answer in the best units.")
        is_judgement = questions.ASKS_TO_JUDGE.search(question)
        if not is_judgement and 2 * len(said.intersection(words.terms(passage))) <= len(said):
            return Reply(None, "The reader's answer was not in the units, so it was withheld.")
        source = max(units, key=lambda unit: len(said.intersection(words.terms(unit.text))))
        return Reply(text, f"The reader took it from the best {plural(len(units), 'unit')}.", [source])

    def _follow(self, question: str, search: Search, start: Unit, context: Sequence[Scored]) -> Reply | None:
        """Reads the best unit together with those that share a name with it, if there are any."""
        leads = set(bridges(start, search))
        linked = [s.unit for s in context if s.unit != start and leads.intersection(s.unit.version.fact.entities)]
        if not linked or not (reply := self._read(question, [start, *linked[: UNITS_READ - 1]])).text:
            return None
        cited = list(dict.fromkeys([start, *reply.cited]))
        return Reply(reply.text, "The reader followed a name from the best unit to the next.", cited)

    def _gather(self, question: str, first: Reply, own: Sequence[Scored]) -> Reply:
        """The reader tends to stop at one item, so each other good unit is read alone."""
        if questions.ASKS_TO_JUDGE.search(question):
            return first
        items, cited = [first.text or ""], list(first.cited)
        for scored in own[:LIST_UNITS]:
            if scored.unit not in cited and scored.score > own[0].score - LIST_MARGIN:
                item = self._read(question, [scored.unit]).text
                if item and not set(words.terms(item)) <= set(words.terms(" ".join(items))):
                    items.append(item)
                    cited.append(scored.unit)
        return Reply(", ".join(items), f"The reader gathered it from {plural(len(cited), 'unit')}.", cited)


def _held_then(unit: Unit, search: Search) -> bool:
    return not (search.period and unit.version.fact.attribute) or unit.held_during(search.period)


def _is_about(unit: Unit, search: Search) -> bool:
    return not search.people or not set(search.people).isdisjoint(unit.version.fact.people)


def _coverage(context: Sequence[Scored], search: Search) -> float:
    """The largest share of the question's keywords that any one unit has."""
    wanted = set(words.terms(" ".join(search.keywords)))
    return max(len(wanted.intersection(words.terms(s.unit.text))) for s in context) / len(wanted) if wanted else 1


def _date(unit: Unit) -> Reply:
    fact = unit.version.fact
    if fact.period:
        return Reply(fact.period.label, "It is the date of the best unit.", [unit])
    if fact.said_on:
        return Reply(format_day(fact.said_on), "The best unit has no date, so this is the day it was said.", [unit])
    return Reply(None, "The best unit has no date, and nor has its message.")
