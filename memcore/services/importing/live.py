"""Events from a running system, added to a run for each of its users."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from memcore.formats.document import Node
from memcore.formats.systems import events as event_format
from memcore.formats.systems.log import Logs
from memcore.formats.systems.otel import Reject
from memcore.formats.systems.owners import DEFAULT_USER, TEXT, Owners, system_of, user_of
from memcore.memory.external.assembly import Assembler
from memcore.model.errors import InputError
from memcore.model.history import History
from memcore.model.run import Origin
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
                new = list(self._with_users(_unseen(self._database, events), reject))
                logs = Logs(format)
                for event, users in new:
                    event_format.add(event, users, logs)
                grown = dict(map(self._extend, logs.histories()))
                claims = [
                    (imports.live_id(system_of(event), user), key)
                    for event, users in new
                    if (key := _key_of(event))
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


def _key_of(event: Node) -> str | None:
    """An `event_id` need only be unique per system and user. If no user is named, the memory's id is used instead."""
    if not (id := event.optional_text("event_id")):
        return None
    user = user_of(event)
    return json.dumps([system_of(event), user, None if user else event.optional_text("id"), id])


def _unseen(database: Database, events: Sequence[Node]) -> Iterator[Node]:
    """Leaves out the events that were already received. A sender that got no reply will send them again."""
    keys, ids = [_key_of(event) for event in events], [event.optional_text("event_id") for event in events]
    received = imports.received(database, list(filter(None, keys + ids)))
    seen, old = set(received), _LegacyEvents(database)
    for event, key, id in zip(events, keys, ids, strict=True):
        if key is None or not (key in seen or (id in received and old.include(event, received[id]))):
            yield event
        if key:
            seen.add(key)


class _LegacyEvents:
    """The events stored by release 0.1.0.

    It recorded only the `event_id`, under the first run of the request, which may be another user's.
    """

    def __init__(self, database: Database) -> None:
        self._users = cache(partial(imports.users, database))
        self._holders = partial(imports.holders, database)
        self._texts = cache(partial(imports.texts, database))

    def include(self, event: Node, runs_with_its_id: set[str]) -> bool:
        """Whether the event was stored. If its id is under another user's run, its own run's content decides."""
        system, user = system_of(event), event.optional_text("user")  # 0.1.0 did not read "user_id"
        if imports.live_id(system, user_of(event) or DEFAULT_USER) in runs_with_its_id:
            return True
        if event.optional_text("type") == "delete" and (id := event.optional_text("id")):
            return any(user in (None, name) and not has for name, has in self._holders(system, "id", id).items())
        text = event.optional_text(*TEXT, "query")
        runs = [imports.live_id(system, name) for name in self._users(system) if user in (None, name)]
        return any(text is None or text in self._texts(run) for run in runs)
