"""Puts spans together into traces, to tell which calls are dialogue, and whose."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from memcore.formats.builder import day_of
from memcore.formats.document import Node
from memcore.formats.systems.owners import DEFAULT_USER, user_of
from memcore.formats.traces import messages
from memcore.formats.traces.contents import Call, Span

MAX_DEPTH = 200
EXTRACTED = {"facts", "memory", "memories"}
"""A reply that is a JSON object with one of these fields is a memory system's, even with no memory span above it."""
NO_USER = f'Chat spans with no "user.id" in their trace are in the run "{DEFAULT_USER}".'


@dataclass
class Trace:
    pending: list[Span] = field(default_factory=list)
    """The calls and memory operations that have not been stored."""
    links: dict[str, Span] = field(default_factory=dict)
    """Every span so far, without its content."""
    _names: dict[str, dict[str, None]] = field(default_factory=dict)
    """The users, sessions and projects that the spans name, and the stores that they wrote to and read."""

    def add(self, span: Span) -> None:
        self.links[span.id] = replace(span, events=(), call=None)
        if span.events or span.call:
            self.pending.append(span)
        for what, name in span.names.items():
            self._names.setdefault(what, {})[name] = None
        for event in span.events:
            if (is_new := event.value["type"] in ("add", "upsert")) or user_of(event):
                use = "written" if is_new or event.value["type"] == "update" else "read"
                self._names.setdefault(use, {})[user_of(event) or DEFAULT_USER] = None

    @property
    def is_whole(self) -> bool:
        """Whether all that is above the pending spans has arrived. A span is sent when it ends, so parents are last."""
        return all(self._lineage(span)[-1].parent is None for span in self.pending)

    @property
    def owners(self) -> set[str]:
        return {name for what in ("user", "written", "read") for name in self._names.get(what, ())}

    def events(self) -> list[Node]:
        return [event for span in self.pending for event in span.events]

    def calls(self) -> list[Call]:
        """The pending calls that are dialogue."""
        found: list[Call] = []
        for span in sorted(self.pending, key=lambda span: span.start):
            if not (call := span.call):
                continue
            lineage = self._lineage(span)
            if any(each.is_opaque for each in lineage[1:]) or _is_extraction(call):
                call.node.skip("Calls made by a memory system, by a tool, or inside another call")
                continue
            user = self._name("user", lineage) or self._only("written") or self._only("read")
            if not user:
                call.node.context.note(NO_USER)
            # The user had spoken before the trace's first search or write, even if the model was called later.
            first = call.start if found else datetime.fromtimestamp(min(each.start for each in self.pending), UTC)
            placed = replace(
                call,
                start=min(first, call.start),
                user=user or DEFAULT_USER,
                session=self._name("session", lineage) or day_of(call.start),
                project=self._name("project", lineage),
                store=self._store_of(user),
            )
            found.append(placed)
        return found

    def _lineage(self, span: Span) -> list[Span]:
        found = {span.id: span}
        while (parent := self.links.get(span.parent or "")) and len(found) < MAX_DEPTH and parent.id not in found:
            found[parent.id] = span = parent
        return list(found.values())

    def _name(self, what: str, lineage: Sequence[Span]) -> str | None:
        return next((span.names[what] for span in lineage if what in span.names), None) or self._only(what)

    def _only(self, what: str) -> str | None:
        names = self._names.get(what, {})
        return next(iter(names)) if len(names) == 1 else None

    def _store_of(self, user: str | None) -> str | None:
        if user in self._names.get("written", ()) or user in self._names.get("read", ()):
            return user
        return self._only("written") if self._only("user") else None


def _is_extraction(call: Call) -> bool:
    replies = (messages.parsed(each.text.strip("`").removeprefix("json")) for each in call.reply)
    return any(isinstance(reply, dict) and not EXTRACTED.isdisjoint(reply) for reply in replies)
