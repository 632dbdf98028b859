"""Each unit's importance. It is derived from a run's events, so it can be computed for any step and any day."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from memcore.model.events import Answered, Combined, Consolidated, Event, Extracted, Merged, Pinned, Restored
from memcore.model.units import Fact, Unit

EVENT_TYPES = ("extracted", "merged", "combined", "restored", "pinned", "answered", "consolidated")
"""The types of event that affect importance."""


@dataclass(frozen=True)
class Standing:
    information: float = 1
    days: tuple[date, ...] = ()
    """The days on which the unit was said, repeated or used in an answer, in order."""
    pinned: bool = False

    def renewed(self, day: date | None) -> "Standing":
        return replace(self, days=tuple(sorted({*self.days, day}))) if day else self

    def kept(self, day: date | None, half_life: int) -> float:
        """The share of the unit's importance left on `day`. Each renewal restores all of it and slows the decay."""
        so_far = [each for each in self.days if day and each <= day]
        if self.pinned or not day or not so_far:
            return 1
        return float(0.5 ** ((day - so_far[-1]).days / (half_life * len(so_far))))


def worth(fact: Fact, standing: Standing) -> float:
    """A fact's importance before decay. Names, times, numbers and values are asked about more than musings are."""
    has_figure = not fact.period and any(character.isdigit() for character in fact.text)
    details = 0.4 * bool(fact.entities) + 0.25 * bool(fact.period) + 0.3 * has_figure + 0.4 * bool(fact.attribute)
    return 1 if standing.pinned else min(1, 0.5 * standing.information + details)


class Importance:
    def __init__(self, steps: Iterable[tuple[int, date | None, Iterable[Event]]] = ()) -> None:
        self._standings: dict[str, Standing] = {}
        self.last_consolidated = 0
        """The step of the last consolidation."""
        for step in steps:
            self.observe(*step)

    def standing(self, version: str) -> Standing:
        return self._standings.get(version) or Standing()

    def of(self, unit: Unit, day: date | None, half_life: int) -> float:
        standing = self.standing(unit.id)
        return worth(unit.version.fact, standing) * standing.kept(day, half_life)

    def observe(self, step: int, day: date | None, events: Iterable[Event]) -> None:
        standings = self._standings
        for event in events:
            match event:
                case Extracted():
                    standings[event.version] = Standing(event.score.information if event.score else 1).renewed(day)
                case Merged():
                    standings[event.version] = self._together((event.stored, event.incoming))
                case Combined():
                    standings[event.version] = self._together(event.parts)
                case Restored():
                    standings[event.version] = Standing(pinned=event.pinned).renewed(day)
                case Pinned():
                    standings[event.version] = replace(self.standing(event.version), pinned=event.pinned)
                case Answered():
                    standings.update((id, self.standing(id).renewed(event.day or day)) for id in event.cited)
                case Consolidated():
                    self.last_consolidated = step

    def _together(self, versions: Iterable[str]) -> Standing:
        parts = list(map(self.standing, versions))
        days = tuple(sorted({day for part in parts for day in part.days}))
        return Standing(max(part.information for part in parts), days, any(part.pinned for part in parts))
