"""Holds live spans back until their trace has ended, since only its last spans may say whose a chat is."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from memcore.formats.document import Node
from memcore.formats.systems.events import in_project
from memcore.formats.traces import dialogue, spans
from memcore.formats.traces.contents import Reject, Span
from memcore.formats.traces.trees import NO_USER, Trace
from memcore.model.errors import DatabaseError, InputError, MemLensError
from memcore.services.importing.live import Receiver

log = logging.getLogger(__name__)

LONGEST_WAIT_SECONDS = 30.0
LOOK_SECONDS = 1.0
MAX_WAITING_CHARACTERS = 64 * 2**20
MAX_KNOWN_SPANS = 100_000
"""A trace's outline is kept after it is stored, for the spans of work that goes on after the reply."""
Key = tuple[str | None, str]
"""The project in a request's address, and a trace's id."""


class WaitingSpans:
    def __init__(self, receiver: Receiver, clock: Callable[[], float] = time.monotonic) -> None:
        self._receiver, self._clock = receiver, clock
        self._traces: dict[Key, Trace] = {}
        self._known_spans = 0
        self._since: dict[Key, float] = {}
        """When each trace began to wait."""
        self._with_chats: set[str | None] = set()
        """The projects that have been sent a chat. In the others, a memory has no dialogue to wait for."""
        self._timer: threading.Timer | None = None
        self._lock = threading.RLock()

    def receive(self, found: Sequence[Span], project: str | None, reject: Reject) -> list[str]:
        """Stores the traces that need not wait, and returns warnings for the sender."""
        with self._lock:
            for span in found:
                self._add(span, project)
            try:
                return self._store(self._ready(), reject)
            except MemLensError:
                self._withdraw(found, project)  # the sender will send them again
                raise
            finally:
                self._forget()
                self._look_later()

    def flush(self, *, everything: bool = True) -> None:
        with self._lock:
            try:
                for warning in self._store(list(self._since) if everything else self._ready(), _log_rejection):
                    log.warning(warning)
            except MemLensError as error:
                log.warning("Spans that waited for their trace were not stored. %s", error)

    def _add(self, span: Span, project: str | None) -> None:
        key = project, span.trace
        trace = self._traces.pop(key) if key in self._traces else Trace()
        self._traces[key] = trace  # the latest used is forgotten last
        self._known_spans += span.id not in trace.links
        trace.add(span)
        if trace.pending:
            self._since.setdefault(key, self._clock())
        if span.call:
            self._with_chats.add(project)

    def _ready(self) -> list[Key]:
        """A trace also waits for those that began before it and may be the same user's."""
        ready, waiting, is_anyone_waiting = [], set[str](), False
        is_full = sum(_size(self._traces[key]) for key in self._since) > MAX_WAITING_CHARACTERS
        for key in sorted(self._since, key=lambda key: min(span.start for span in self._traces[key].pending)):
            trace = self._traces[key]
            is_overdue = is_full or self._clock() - self._since[key] >= LONGEST_WAIT_SECONDS
            is_next = not is_anyone_waiting and waiting.isdisjoint(trace.owners)
            if key[0] not in self._with_chats or is_overdue or (is_next and trace.is_whole):
                ready.append(key)
            else:
                waiting |= trace.owners
                is_anyone_waiting |= not trace.owners
        return ready

    def _store(self, keys: Sequence[Key], reject: Reject) -> list[str]:
        events = [in_project(event, key[0]) for key in keys for event in self._traces[key].events()]
        calls = [replace(call, project=call.project or key[0]) for key in keys for call in self._traces[key].calls()]
        try:
            if events or calls:
                self._receiver.receive(sorted(events, key=dialogue.time_of), spans.FORMAT, reject, calls)
        except DatabaseError:
            raise
        except Exception:
            self._clear(keys)  # they would fail again, and hold up all later spans
            raise
        self._clear(keys)
        return [NO_USER] if any(NO_USER in call.node.context.notes for call in calls) else []

    def _clear(self, keys: Sequence[Key]) -> None:
        for key in keys:
            self._traces[key].pending = []
            del self._since[key]

    def _withdraw(self, found: Sequence[Span], project: str | None) -> None:
        withdrawn = set(map(id, found))
        for key in {(project, span.trace) for span in found}:
            trace = self._traces[key]
            trace.pending = [span for span in trace.pending if id(span) not in withdrawn]
            if not trace.pending:
                self._since.pop(key, None)

    def _forget(self) -> None:
        if self._known_spans <= MAX_KNOWN_SPANS:
            return
        for key in [key for key in self._traces if key not in self._since]:
            self._known_spans -= len(self._traces.pop(key).links)
            if 2 * self._known_spans <= MAX_KNOWN_SPANS:
                return

    def _look_later(self) -> None:
        if self._since and not self._timer:
            self._timer = threading.Timer(LOOK_SECONDS, self._look)
            self._timer.daemon = True
            self._timer.start()

    def _look(self) -> None:
        with self._lock:
            self._timer = None
            self.flush(everything=False)
            self._look_later()


def _size(trace: Trace) -> int:
    said = sum(len(each.text) for span in trace.pending if span.call for each in span.call.prompt)
    return said + sum(len(str(event.value)) for event in trace.events())


def _log_rejection(_: Node, error: InputError) -> None:
    log.warning("A span that waited for its trace was left out. %s", error)
