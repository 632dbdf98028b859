"""Events from a running system, added to a run for each of its users."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial

from memcore.importing.assembly import Assembler
from memcore.model.history import History
from memcore.model.run import Origin
from memcore.readers.document import Node
from memcore.readers.systems import events as event_format
from memcore.store import catalogue, imports
from memcore.store.database import Database
from memcore.store.reading import Trace

MOST_KEPT = 64


class Receiver:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._assemblers: dict[str, Assembler] = {}
        """Of the runs that grew last, so that each batch need not read its run again."""
        self._lock = threading.Lock()

    def receive(self, events: Sequence[Node], format: str) -> int:
        """Stores them, all or none, and says how many were new: a sender that got no reply will send again."""
        with self._lock:
            with self._database.transaction():
                new = list(self._unseen(events))
                histories = event_format.histories(new, format, partial(imports.owner, self._database))
                grown = dict(map(self._extend, histories))
                ids = [id for event in new if (id := event.optional_text("event_id"))]
                imports.claim_events(self._database, next(iter(grown), ""), ids)
            self._assemblers = dict(list((self._assemblers | grown).items())[-MOST_KEPT:])
        return len(new)

    def _unseen(self, events: Sequence[Node]) -> Iterator[Node]:
        ids = [event.optional_text("event_id") for event in events]
        seen = set(imports.received(self._database, list(filter(None, ids))))
        for event, id in zip(events, ids, strict=True):
            if id not in seen:
                yield event
            if id:
                seen.add(id)

    def _extend(self, history: History) -> tuple[str, Assembler]:
        id = imports.live_id(history.system, history.name)
        run = next((run for run in catalogue.list_runs(self._database) if run.id == id), None)
        # It is taken out, and put back only if its steps are stored.
        assembler = self._assemblers.pop(id, None)
        if not run or not assembler or assembler.steps != run.steps:
            assembler = Assembler(Trace(self._database, run).snapshot() if run else None)
        drafts = assembler.take(history.entries)
        origin = Origin(system=history.system, format=history.format, has_dialogue=assembler.has_dialogue, live=True)
        script = {draft.number: draft.item for draft in drafts}
        imports.extend(self._database, history.name, origin, script, [draft.step() for draft in drafts])
        return id, assembler
