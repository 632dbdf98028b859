"""Events from a running system, added to a run for each of its users."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from memcore.formats.document import Node
from memcore.formats.systems import events as event_format
from memcore.formats.systems.log import Logs
from memcore.formats.systems.otel import Reject
from memcore.formats.systems.owners import Owners, system_of
from memcore.memory.external.assembly import Assembler
from memcore.model.errors import InputError
from memcore.model.history import History
from memcore.model.run import Origin
from memcore.services.importing import repeats
from memcore.store import catalogue, imports
from memcore.store.database import Database
from memcore.store.reading import Trace

MAX_CACHED_RUNS = 64


class Receiver:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._assemblers: dict[str, Assembler] = {}
        """A cache for the most recently extended runs, so that each batch need not read its run again."""
        self._lock = threading.Lock()

    def receive(self, events: Sequence[Node], format: str, reject: Reject | None = None) -> int:
        """Stores all the events or none, and returns how many were new. Those with no clear user go to `reject`."""
        with self._lock:
            with self._database.transaction():
                new = list(self._with_users(repeats.unseen(self._database, events), reject))
                logs = Logs(format)
                for event, users in new:
                    event_format.add(event, users, logs)
                grown = dict(map(self._extend, logs.histories()))
                claims = [
                    (imports.live_id(system_of(event), user), key)
                    for event, users in new
                    if (key := repeats.key_of(event))
                    for user in users
                ]
                imports.claim_events(self._database, claims)
            self._assemblers = dict(list((self._assemblers | grown).items())[-MAX_CACHED_RUNS:])
        return len(new)

    def _with_users(self, events: Iterable[Node], reject: Reject | None) -> Iterator[tuple[Node, list[str]]]:
        owners = Owners(partial(imports.users, self._database), partial(imports.holders, self._database))
        for event in events:
            try:
                yield event, owners.of(event)
            except InputError as error:
                if not reject:
                    raise
                reject(event, error)

    def _extend(self, history: History) -> tuple[str, Assembler]:
        id = imports.live_id(history.system, history.name)
        run = next(iter(catalogue.list_runs(self._database, only=id)), None)
        # The assembler leaves the cache, and goes back only if its new steps are stored.
        assembler = self._assemblers.pop(id, None)
        if not run or not assembler or assembler.steps != run.steps:
            assembler = Assembler(Trace(self._database, run).snapshot() if run else None)
        drafts = assembler.take(history.entries)
        origin = Origin(system=history.system, format=history.format, has_dialogue=assembler.has_dialogue, live=True)
        script = {draft.number: draft.item for draft in drafts}
        imports.extend(self._database, history.name, origin, script, [draft.finish() for draft in drafts])
        return id, assembler
