"""Finding units, and tracing one back to the words that it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memcore.fronts.html.segments import Segment, highlight
from memcore.model.conversation import Message
from memcore.model.events import Combined, Making, Merged
from memcore.model.units import Brief, Span, Unit
from memcore.services import provenance
from memcore.services.traces import TraceView

SHORTEST_ID = 4
"""A shorter search would match the start of many ids by chance."""


@dataclass(frozen=True)
class Quote:
    step: int
    message: Message
    segments: list[Segment]

    @property
    def words(self) -> str:
        return " … ".join(segment.text for segment in self.segments if segment.kind)


@dataclass(frozen=True)
class HistoryEntry:
    """One version in a unit's history, the decision that made it, and the words that it brought in."""

    unit: Unit
    event: Making
    quotes: list[Quote]


def has_words(text: str, search: str) -> bool:
    """Every word of `search` must occur, in any case."""
    return all(word in text.casefold() for word in search.casefold().split())


def select(units: Sequence[Brief], search: str) -> list[str]:
    """The ids of the units that match `search`, newest first. The store's own id matches from its start."""
    wanted = search.strip()

    def matches(unit: Brief) -> bool:
        own = unit.foreign_id or ""
        return has_words(unit.text, search) or own == wanted or (len(wanted) >= SHORTEST_ID and own.startswith(wanted))

    return [unit.id for unit in reversed(units) if matches(unit)]


def versions_of(unit: Unit, units: Mapping[str, Unit]) -> list[Unit]:
    prefix = f"{unit.version.unit}."
    return [units[id] for id in units if id.startswith(prefix)]


def history(trace: TraceView, chosen: Unit, units: Mapping[str, Unit]) -> list[HistoryEntry]:
    """Every version of the chosen unit, oldest first. A fragment's history is that of the unit it went into."""
    if chosen.ending and chosen.ending.successor:
        chosen = units[chosen.ending.successor]
    versions = versions_of(chosen, units)
    with trace.lease():
        decisions = trace.decisions([unit.id for unit in versions])
        messages = trace.messages({span.message for unit in versions for span in unit.sources})
    entries = []
    for unit in versions:
        event = decisions[unit.id]
        own = event.incoming if isinstance(event, Merged) else unit.id
        joined = event.parts[1:] if isinstance(event, Combined) else [own]
        spans = [span for id in joined for span in units[id].sources if span.message in messages]
        entries.append(HistoryEntry(unit, event, quotes(spans, messages) or input_messages(trace, unit)))
    return entries


def input_messages(trace: TraceView, unit: Unit) -> list[Quote]:
    """For an imported unit that matches no words, the last messages that its system was given before writing it."""
    if unit.sources or not unit.version.fact.inferred:
        return []
    said = provenance.messages_of_call(trace, unit.version.step)
    return [Quote(at, message, highlight(message.text, ())) for at, message in said.items()]


def quotes(spans: Sequence[Span], messages: Mapping[str, tuple[int, Message]]) -> list[Quote]:
    """A quote for each message, with its spans marked."""
    marks: dict[str, list[tuple[int, int, str]]] = {}
    for span in spans:
        marks.setdefault(span.message, []).append((span.start, span.end, "source"))
    return [Quote(*messages[id], highlight(messages[id][1].text, found)) for id, found in marks.items()]
