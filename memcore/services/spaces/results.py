"""The results of a space's methods. Over MCP, the agent's model reads them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Literal

from memcore.model.conversation import Message
from memcore.model.events import (
    DROP_REASONS,
    Added,
    Combined,
    Dropped,
    Event,
    Failed,
    Merged,
    Pruned,
    Removed,
    Superseded,
)
from memcore.model.record import Record
from memcore.model.units import Span


class Change(Record):
    action: Literal["added", "merged", "updated", "dropped", "pruned", "failed"]
    text: str
    unit: str | None = None
    was: tuple[str, ...] = ()
    """The texts that this one replaced."""
    reason: str = ""


class Remembered(Record):
    step: int
    changes: list[Change]


class Quote(Record):
    speaker: str
    time: datetime | None
    words: str


class Recollection(Record):
    unit: str
    text: str
    sources: list[Quote]


class Recalled(Record):
    context: str
    """The units as text that is ready to put into a prompt."""
    tokens: int
    units: list[Recollection]
    """The units in the context, best match first."""


class SessionStart(Record):
    session: int
    context: str
    tokens: int
    recovered: bool
    """Whether the last session had never been ended, and was ended now."""


class Consolidation(Record):
    live_before: int
    live_after: int
    changes: list[Change]


class Erased(Record):
    messages: int
    units: int


def changes(events: Iterable[Event], text_of: Callable[[str], str], said: str = "") -> Iterator[Change]:
    for event in events:
        match event:
            case Added():
                yield Change(action="added", unit=event.version, text=text_of(event.version), reason=event.reason)
            case Merged() | Combined():
                was = tuple(map(text_of, event.parts if isinstance(event, Combined) else [event.stored]))
                yield Change(
                    action="merged", unit=event.version, text=text_of(event.version), was=was, reason=event.reason
                )
            case Superseded():
                yield Change(
                    action="updated",
                    unit=event.new,
                    text=text_of(event.new),
                    was=(text_of(event.old),),
                    reason=event.reason,
                )
            case Removed(by=str(by)):
                was = (text_of(event.version),)
                yield Change(action="updated", unit=by, text=text_of(by), was=was, reason=event.reason)
            case Pruned():
                yield Change(action="pruned", unit=event.version, text=text_of(event.version), reason=event.reason)
            case Dropped():
                yield Change(
                    action="dropped", text=said[event.span.start : event.span.end], reason=DROP_REASONS[event.reason]
                )
            case Failed(recovery=None):
                yield Change(action="failed", text="", reason=event.reason)


def quotes(spans: Iterable[Span], messages: Mapping[str, tuple[int, Message]]) -> list[Quote]:
    said = ((messages[span.message][1], span) for span in spans)
    return [Quote(speaker=m.speaker, time=m.at, words=m.text[span.start : span.end]) for m, span in said]
