"""Units as the text that an answerer reads."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby

from memcore.language import words
from memcore.model.text import count_tokens, format_day
from memcore.model.units import Unit

LEAST_NEW_SHARE = 0.45
TERMS_ALWAYS_TAKEN = 40
"""Until the context has more terms than this, no unit counts as repetitive, so the best few always go in."""


def render(units: Iterable[Unit], dated: bool) -> str:
    return "\n".join(text for text, _ in lines(units, dated))


def lines(units: Iterable[Unit], dated: bool) -> Iterator[tuple[str, Unit | None]]:
    """Each line with its unit, in the order said. If `dated`, each day gets one heading, which saves tokens."""
    for day, group in groupby(sorted(units, key=_order), key=lambda unit: unit.version.fact.said_on):
        yield from ((heading, None) for heading in _heading(day if dated else None))
        yield from ((line(unit), unit) for unit in group)


def line(unit: Unit) -> str:
    if unit.ending is None:
        return unit.text
    until = unit.ending.valid_until
    return f"{unit.text} ({f'until {format_day(until)}' if until else 'no longer true'})"


def for_reranking(unit: Unit, dated: bool) -> str:
    """The unit's text, after any question that it answers. Its day is added only if `dated`, else it is noise."""
    return " ".join(filter(None, [unit.version.fact.prompt, render([unit], dated)]))


def fit(units: Iterable[Unit], budget: int, dated: bool) -> list[Unit]:
    """Takes units in the order given, passing over any that would overrun the budget.

    One that mostly repeats those already taken waits until all the others have had their turn.
    """
    ranked, taken = list(units), set[int]()
    days: set[date | None] = set()
    seen: set[str] = set()
    for may_repeat in (False, True):
        for rank, unit in enumerate(ranked):
            day = unit.version.fact.said_on if dated else None
            cost = sum(map(count_tokens, [line(unit), *(() if day in days else _heading(day))]))
            if rank not in taken and cost <= budget and (may_repeat or not _is_repetitive(unit, seen)):
                budget -= cost
                taken.add(rank)
                days.add(day)
                seen |= words.term_set(unit.text)
    return [ranked[rank] for rank in sorted(taken)]


def _is_repetitive(unit: Unit, seen: set[str]) -> bool:
    """Whether the unit mostly repeats `seen`. It does not if it has a new name or number, which may set it apart."""
    own = words.term_set(unit.text)
    new, names = own - seen, words.term_set(" ".join(unit.version.fact.entities))
    has_a_new_detail = not new.isdisjoint(names) or any(map(words.is_number, new))
    return len(new) < LEAST_NEW_SHARE * len(own) and not has_a_new_detail and len(seen) > TERMS_ALWAYS_TAKEN


def _heading(day: date | None) -> list[str]:
    return [f"{format_day(day)}:"] if day else []


def _order(unit: Unit) -> tuple[date, int, int]:
    version = unit.version
    return version.fact.said_on or date.min, version.step, sum(span.start for span in version.fact.sources[-1:])
