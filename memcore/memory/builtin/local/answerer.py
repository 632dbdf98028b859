"""Stage 3's answer: abstain, take a date from the index, or have a small model read the best units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from memcore.inference.reader import Reader, Written
from memcore.language import dates, identify, words
from memcore.language.english import questions
from memcore.memory.builtin.local import abstention
from memcore.memory.builtin.local.planner import bridges, naming_most, with_bridge_named
from memcore.memory.builtin.pipeline import context as contexts
from memcore.memory.builtin.pipeline.protocols import AnswerRequest, Found, Reply
from memcore.memory.builtin.pipeline.ranking import NEARBY_STEPS, steps_apart
from memcore.model.answers import Plan, Search
from memcore.model.text import format_day, plural, single_spaced
from memcore.model.units import Unit

UNITS_READ, UNITS_FOR_A_LIST = 6, 12
LIST_MARGIN = 3.5
"""Units that score this far below the best are left out of a list, since the reader takes items from any unit."""
MAX_ANSWER_TOKENS = 24
NOW_MARGIN = 3.0
"""For a question about the present, a unit is a good match if its reranker logit is within this of the best."""


@dataclass(frozen=True)
class _Reading:
    """What the reader is to read."""

    question: str
    units: Sequence[Unit]
    via: Unit | None = None
    """For a chain, the unit that leads to the one with the answer."""
    most_doubt: float = abstention.MOST_DOUBT

    @property
    def prompt(self) -> str:
        is_about_now = questions.ABOUT_NOW.search(self.question)
        lines = (_new_value_only(unit) if is_about_now else contexts.line(unit) for unit in self.units)
        return questions.READER_PROMPT.format(context=" ".join(lines), question=self.question)


@dataclass(frozen=True)
class LocalAnswerer:
    reader: Reader

    def answer(self, asked: Sequence[AnswerRequest]) -> list[Reply]:
        approaches = [_approach(replace(each, question=single_spaced(each.question))) for each in asked]
        prompts = list(dict.fromkeys(each.prompt for each in approaches if isinstance(each, _Reading)))
        read = dict(zip(prompts, self.reader.complete(prompts, MAX_ANSWER_TOKENS), strict=True))
        return [_compose(each, read[each.prompt]) if isinstance(each, _Reading) else each for each in approaches]


def own_and_others(asked: AnswerRequest) -> tuple[list[Found], list[Found]]:
    """The units that held at the time asked about, split into those about the person asked about and the rest."""
    timely = [found for found in asked.context if _held_then(found.unit, asked.plan.search)]
    own = [found for found in timely if asked.plan.search.is_about(found.unit.version.fact)]
    return own, [found for found in timely if found not in own]


def _approach(asked: AnswerRequest) -> Reply | _Reading:
    question, plan, search = asked.question, asked.plan, asked.plan.search
    if not identify.is_english(question) or not words.is_english(question):
        return _best_match(asked.context)
    own, others = own_and_others(asked)
    if reason := abstention.before_reading(asked, own, others):
        return Reply(None, reason)
    if not questions.ASKS_WHO.search(question):
        question = search.query  # which says "Noor's sister Dalia"
    own = _on_the_subject(_without_namesakes(own, search.query), plan)
    best = own[0].unit
    if plan.intent == "date" and (best.version.fact.period or not questions.ASKS_WHEN_AS_A_RULE.match(question)):
        return _date(best)
    if plan.intent == "multi_hop" and (leads := set(bridges(best, search))):
        timely = [found.unit for found in asked.context if _held_then(found.unit, search)]
        linked = naming_most([unit for unit in timely if unit != best], leads)
        if linked and (simpler := with_bridge_named(question, best, search)):
            return _Reading(simpler, linked[:UNITS_READ], via=best)
        if linked:
            return _Reading(question, [best, *linked[: UNITS_READ - 1]], via=best)
    if plan.intent != "list" and questions.ABOUT_NOW.search(question):
        own = _latest(own)
    if plan.intent == "as_of" and search.period:  # the units' texts seldom give the date, so it is settled here
        own = [found for found in own if found.unit.concerns(search.period)] or own
        question = questions.LEFT_BY_A_DATE.sub("", dates.without(question))
    most_doubt = abstention.most_doubt(asked, own)
    if plan.intent == "list":
        good = [found for found in own if found.score > own[0].score - LIST_MARGIN]
        return _Reading(question, [found.unit for found in good[:UNITS_FOR_A_LIST]], most_doubt=most_doubt)
    return _Reading(question, [found.unit for found in own[:UNITS_READ]], most_doubt=most_doubt)


def _best_match(context: Sequence[Found]) -> Reply:
    """The reader knows only English, so a question in another language gets the unit that has most of its words."""
    best = max(context, key=lambda found: found.keywords, default=None)
    if not best or not best.keywords:
        return Reply(None, "No unit has the question's words.")
    said = best.unit.text.removeprefix(f"{best.unit.version.fact.speaker}: ")
    return Reply(said, "The reader knows only English, so this is the unit that matches best.", [best.unit])


def _without_namesakes(found: list[Found], query: str) -> list[Found]:
    """A question about "Ana's aunt Jo" is not about "Ana's boss Jo"."""
    asked = {each["name"]: each["role"] for each in questions.ROLE_AND_NAME.finditer(query)}

    def is_about_another(text: str) -> bool:
        roles = {each["name"]: each["role"] for each in questions.ROLE_AND_NAME.finditer(text)}
        return any(roles.get(name, role) != role for name, role in asked.items())

    return [each for each in found if not is_about_another(each.unit.text)] or found


def _on_the_subject(found: list[Found], plan: Plan) -> list[Found]:
    """Keeps the units near those that have the question's names, since similar episodes would mislead the reader."""
    speakers = {each.unit.version.fact.speaker for each in found}
    telling = [name for name in plan.search.entities if " " in name or plan.intent == "multi_hop"]
    names = [name for name in (*telling, *plan.search.people) if name not in speakers]
    naming = naming_most([each.unit for each in found], names)
    near = [each for each in found if any(steps_apart(each.unit, unit) <= NEARBY_STEPS for unit in naming)]
    return near or found


def _latest(found: list[Found]) -> list[Found]:
    """Keeps the units from the last day with a good match, since synthesis may have missed a replacement."""
    rated = {each.unit.id: each.relevance for each in found if each.relevance is not None}
    best = [each for each in found if rated.get(each.unit.id, -math.inf) > max(rated.values(), default=0) - NOW_MARGIN]
    last = max((each.unit.version.fact.said_on or date.min for each in best), default=date.min)
    return [each for each in found if (each.unit.version.fact.said_on or date.min) == last] or found


def _compose(reading: _Reading, written: Written) -> Reply:
    answer, units = _checked(written.text.rstrip("."), reading.question, reading.units), reading.units
    answer = questions.BEFORE_A_PLACE.sub("", answer)
    items = _without_repeats(answer.split(", "))
    answer = ", ".join(items)
    if reason := abstention.after_reading(reading.question, answer, _text(units), written.doubt, reading.most_doubt):
        return Reply(None, reason)
    sources = [max(units, key=lambda unit: len(words.term_set(item) & words.term_set(unit.text))) for item in items]
    cited = list(dict.fromkeys([*filter(None, [reading.via]), *sources]))
    if reading.via:
        reason = "The reader followed a name from the best unit to the next."
    elif len(cited) > 1:
        reason = f"The reader gathered it from {plural(len(cited), 'unit')}."
    else:
        reason = f"The reader took it from the best {plural(len(units), 'unit')}."
    return Reply(answer, reason, cited)


def _without_repeats(items: Sequence[str]) -> list[str]:
    """In a list, the reader sometimes gives an item again, or again with more words."""
    terms = list(map(words.term_set, items))
    return [item for i, item in enumerate(items) if not any(each and each <= terms[i] for each in terms[:i])]


def _checked(answer: str, question: str, units: Sequence[Unit]) -> str:
    """Turns "yes" into "No" if the units give other numbers than the question, since the reader accepts any number."""
    if answer.lower() != "yes" or questions.ASKS_ROUGHLY.search(question):
        return answer
    asked = set(filter(str.isdigit, words.split(dates.without(question))))
    held = set(filter(str.isdigit, words.terms(dates.without(_text(units)))))
    return "No" if held and asked - held else answer


def _text(units: Sequence[Unit]) -> str:
    return " ".join(map(contexts.line, units))


def _new_value_only(unit: Unit) -> str:
    """Cuts "from 40" out of an update such as "went from 40 to 18", since the reader often gives the old value."""
    line = contexts.line(unit)
    return questions.OLD_VALUE.sub("", line) if len(unit.version.parents) == 1 else line


def _held_then(unit: Unit, search: Search) -> bool:
    return not (search.period and unit.has_a_lifetime) or unit.held_during(search.period)


def _date(unit: Unit) -> Reply:
    fact = unit.version.fact
    if fact.period:
        return Reply(fact.period.label, "It is the date of the best unit.", [unit])
    if day := dates.yearly(fact.text):
        return Reply(day, "It is the day that the best unit gives, which has no year.", [unit])
    if fact.said_on:
        return Reply(format_day(fact.said_on), "The best unit has no date, so this is the day it was said.", [unit])
    return Reply(None, "The best unit has no date, and nor has its message.")
