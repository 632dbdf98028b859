"""Between sessions: let importance fade, combine what is alike, and prune what no longer matters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce

from memcore.memory.builtin.pipeline.making import StepMaker
from memcore.memory.builtin.pipeline.memory import Memory
from memcore.memory.builtin.pipeline.protocols import Consolidator
from memcore.model.events import Combined, Consolidated, Pruned
from memcore.model.run import Settings
from memcore.model.text import plural
from memcore.model.units import Unit

DUPLICATE, RELATED = 0.85, 0.78
"""The least similarity at which units count as duplicates, and as related."""
FEWEST_IN_A_SUMMARY, MOST_IN_A_GROUP = 3, 5


@dataclass(frozen=True)
class Group:
    parts: Sequence[Unit]
    """The units to combine. The result takes the first one's id."""
    text: str
    is_summary: bool

    @property
    def reason(self) -> str:
        if self.is_summary:
            days = len({unit.version.fact.said_on for unit in self.parts})
            return f"{len(self.parts)} related units, from {days} days, come back to one theme."
        return "They say nearly the same, so the fullest wording is kept."


@dataclass(frozen=True)
class Plan:
    """What consolidation would do. Making it changes nothing, and needs no model."""

    weighing: Consolidated
    groups: Sequence[Group]
    prunes: Sequence[Pruned]

    @property
    def live_after(self) -> int:
        return self.weighing.live - len(self.prunes) - sum(len(group.parts) - 1 for group in self.groups)


def plan(memory: Memory, rules: Consolidator, settings: Settings, day: date | None) -> Plan:
    live, importance = memory.live(), memory.importance
    groups = list(_groups(memory, rules, [u for u in live if u.version.step > importance.last_consolidated]))
    combined = {unit.id for group in groups for unit in group.parts}
    ranked = sorted(((importance.of(unit, day, settings.half_life), unit) for unit in live), key=lambda pair: pair[0])
    excess = len(live) - len(combined) + len(groups) - (settings.max_units or len(live))
    prunes: list[Pruned] = []
    for value, unit in ranked:
        if value >= settings.prune_below and len(prunes) >= excess:
            break
        if unit.id not in combined and not _is_protected(unit, memory, rules):
            faded = f"Its importance is below {settings.prune_below:g}."
            reason = (
                faded
                if value < settings.prune_below
                else f"Memory may hold {plural(settings.max_units or 0, 'unit')}, and it matters least."
            )
            prunes.append(Pruned(version=unit.id, importance=round(value, 3), reason=reason))
    faded_by_half = sum(importance.standing(unit.id).kept(day, settings.half_life) <= 0.5 for unit in live)
    reason = (
        f"Importance halves in {plural(settings.half_life, 'day')} without use."
        if day
        else "With no dates, nothing fades."
    )
    return Plan(Consolidated(live=len(live), faded=faded_by_half, reason=reason), groups, prunes)


def run(step: StepMaker, settings: Settings) -> Plan:
    made = plan(step.memory, step.engine.consolidator, settings, step.day)
    step.record(made.weighing)
    for group in made.groups:
        facts, parts = [unit.version.fact for unit in group.parts], tuple(unit.id for unit in group.parts)
        fact = reduce(lambda one, other: one.joined(other, one.text), facts).model_copy(update={"text": group.text})
        version = step.store(fact, group.parts[0].version.unit, parts)
        step.record(Combined(version=version.id, parts=parts, summary=group.is_summary, reason=group.reason))
    step.record(*made.prunes)
    return made


def _groups(memory: Memory, rules: Consolidator, fresh: Sequence[Unit]) -> Iterator[Group]:
    """Finds groups around the fresh units only, since older units have been compared with each other already."""
    taken: set[str] = set()
    for unit in fresh:
        if unit.id in taken:
            continue
        near = [each for each in memory.like(unit, MOST_IN_A_GROUP - 1) if each.unit.id not in taken]
        related = [unit, *(each.unit for each in near if each.score >= RELATED)]
        alike = [unit, *(each.unit for each in near if each.score >= DUPLICATE)]
        alike = [each for each in alike if not memory.importance.standing(each.id).pinned]
        if group := _summary(
            [each for each in related if not _is_protected(each, memory, rules)], rules
        ) or _duplicates(alike, rules):
            taken.update(part.id for part in group.parts)
            yield group


def _summary(units: Sequence[Unit], rules: Consolidator) -> Group | None:
    recurs = len(units) >= FEWEST_IN_A_SUMMARY and len({unit.version.fact.said_on for unit in units}) > 1
    text = rules.summarise([unit.version.fact for unit in units]) if recurs else None
    return Group(units, text, is_summary=True) if text else None


def _duplicates(units: Sequence[Unit], rules: Consolidator) -> Group | None:
    if len(units) < 2:
        return None
    kept, *others = sorted(units, key=lambda unit: -len(unit.text))
    covered = [other for other in others if rules.covers(kept.version.fact, other.version.fact)]
    return Group([kept, *covered], kept.text, is_summary=False) if covered else None


def _is_protected(unit: Unit, memory: Memory, rules: Consolidator) -> bool:
    return memory.importance.standing(unit.id).pinned or rules.is_lasting(unit.version.fact)
