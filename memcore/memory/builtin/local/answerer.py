"""Stage 3's answer: abstain, take a date from the index, or have a small model read the best units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from memcore.inference import models
from memcore.language import dates, words
from memcore.language.english import questions
from memcore.memory.builtin.local import abstention
from memcore.memory.builtin.local.planner import bridges, naming_most, with_bridge_named
from memcore.memory.builtin.pipeline import context as contexts
from memcore.memory.builtin.pipeline.protocols import AnswerRequest, Found, Reply
from memcore.memory.builtin.pipeline.ranking import NEARBY_STEPS, steps_apart
from memcore.model.answers import Plan, Search
from memcore.model.text import format_day, plural, single_spaced
from memcore.model.units import Unit

UNITS_READ = 5
"""A small model answers better from the best few units than from all of them."""
MAX_ANSWER_TOKENS = 24
NOW_MARGIN = 3.0
"""In the reranker's logits."""
LIST_UNITS = 4
LIST_MARGIN = 2.5
"""How far below the best unit another may score, and still add to a list."""


@dataclass(frozen=True)
class _Reading:
    """What the reader is to read: one passage or, for a list, several."""

    question: str
    passages: Sequence[Sequence[Unit]]
    via: Unit | None = None
    """For a chain, the unit that leads to the one with the answer."""

    def prompts(self) -> list[str]:
        return [questions.READER_PROMPT.format(context=_text(units), question=self.question) for units in self.passages]


@dataclass(frozen=True)
class LocalAnswerer:
    reader: models.Reader

    def answer(self, asked: Sequence[AnswerRequest]) -> list[Reply]:
        approaches = [_approach(replace(each, question=single_spaced(each.question))) for each in asked]
        prompts = list(dict.fromkeys(p for each in approaches if isinstance(each, _Reading) for p in each.prompts()))
        read = dict(zip(prompts, self.reader.complete(prompts, MAX_ANSWER_TOKENS), strict=True))
        return [
            _compose(each, [read[p] for p in each.prompts()]) if isinstance(each, _Reading) else each
            for each in approaches
        ]


def own_and_others(asked: AnswerRequest) -> tuple[list[Found], list[Found]]:
    """What held at the time that is asked about: of the person who is asked about, and of others."""
    timely = [found for found in asked.context if _held_then(found.unit, asked.plan.search)]
    own = [found for found in timely if asked.plan.search.is_about(found.unit.version.fact)]
    return own, [found for found in timely if found not in own]


def _approach(asked: AnswerRequest) -> Reply | _Reading:
    question, plan, search = asked.question, asked.plan, asked.plan.search
    own, others = own_and_others(asked)
    if reason := abstention.before_reading(asked, own, others):
        return Reply(None, reason)
    if not questions.ASKS_WHO.search(question):
        question = search.query  # which says "Noor's sister Dalia"
    own = _on_the_subject(own, plan)
    best = own[0].unit
    if plan.intent == "date":
        return _date(best)
    if plan.intent == "multi_hop" and (leads := set(bridges(best, search))):
        timely = [found.unit for found in asked.context if _held_then(found.unit, search)]
        linked = naming_most([unit for unit in timely if unit != best], leads)
        if linked and (simpler := with_bridge_named(question, best, search)):
            return _Reading(simpler, [linked[:UNITS_READ]], via=best)
        if linked:
            return _Reading(question, [[best, *linked[: UNITS_READ - 1]]], via=best)
    if plan.intent != "list" and questions.ABOUT_NOW.search(question):
        own = _latest(own)
    passages = [[found.unit for found in own[:UNITS_READ]]]
    if plan.intent == "list" and not questions.ASKS_TO_JUDGE.search(question):
        # The reader tends to stop at one item, so each good unit is read alone too.
        passages += [[found.unit] for found in own[:LIST_UNITS] if found.score > own[0].score - LIST_MARGIN]
    return _Reading(question, passages)


def _on_the_subject(found: list[Found], plan: Plan) -> list[Found]:
    """A long history has many alike episodes. If the question names one, the others only mislead the reader."""
    speakers = {each.unit.version.fact.speaker for each in found}
    telling = [name for name in plan.search.entities if " " in name or plan.intent == "multi_hop"]
    names = [name for name in (*telling, *plan.search.people) if name not in speakers]
    naming = naming_most([each.unit for each in found], names)
    near = [each for each in found if any(steps_apart(each.unit, unit) <= NEARBY_STEPS for unit in naming)]
    return near or found


def _latest(found: list[Found]) -> list[Found]:
    """From the last day with a good match, since synthesis may not have seen that one fact replaces another."""
    rated = {each.unit.id: each.relevance for each in found if each.relevance is not None}
    best = [each for each in found if rated.get(each.unit.id, -math.inf) > max(rated.values(), default=0) - NOW_MARGIN]
    last = max((each.unit.version.fact.said_on or date.min for each in best), default=date.min)
    return [each for each in found if (each.unit.version.fact.said_on or date.min) == last] or found


def _compose(reading: _Reading, outputs: Sequence[str]) -> Reply:
    items: dict[str, Unit] = {}
    refusals = []
    for units, output in zip(reading.passages, outputs, strict=True):
        text = _checked(output.rstrip("."), reading.question, units)
        said = words.term_set(text)
        if reason := abstention.after_reading(reading.question, text, _text(units)):
            refusals.append(reason)
        elif not items or not said <= words.term_set(" ".join(items)):
            items[text] = max(units, key=lambda unit: len(said & words.term_set(unit.text)))
    if not items:
        return Reply(None, refusals[0])
    cited = list(dict.fromkeys([*filter(None, [reading.via]), *items.values()]))
    if reading.via:
        reason = "The reader followed a name from the best unit to the next."
    elif len(items) > 1:
        reason = f"The reader gathered it from {plural(len(cited), 'unit')}."
    else:
        reason = f"The reader took it from the best {plural(len(reading.passages[0]), 'unit')}."
    return Reply(", ".join(items), reason, cited)


def _checked(answer: str, question: str, units: Sequence[Unit]) -> str:
    """The reader agrees to any figure, if the rest of a question fits."""
    if answer.lower() != "yes" or questions.ASKS_ROUGHLY.search(question):
        return answer
    asked = set(filter(str.isdigit, words.split(dates.without(question))))
    held = set(filter(str.isdigit, words.terms(dates.without(_text(units)))))
    return "no" if held and asked - held else answer


def _text(units: Sequence[Unit]) -> str:
    return " ".join(map(contexts.line, units))


def _held_then(unit: Unit, search: Search) -> bool:
    return not (search.period and unit.version.fact.attribute) or unit.held_during(search.period)


def _date(unit: Unit) -> Reply:
    fact = unit.version.fact
    if fact.period:
        return Reply(fact.period.label, "It is the date of the best unit.", [unit])
    if day := dates.yearly(fact.text):
        return Reply(day, "It is the day that the best unit gives, which has no year.", [unit])
    if fact.said_on:
        return Reply(format_day(fact.said_on), "The best unit has no date, so this is the day it was said.", [unit])
    return Reply(None, "The best unit has no date, and nor has its message.")
