"""Events from a running system, added to a run for each of its users."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from memcore.formats.document import Node
from memcore.formats.systems import events as event_format
from memcore.formats.systems.events import project_of
from memcore.formats.systems.log import Logs
from memcore.formats.systems.otel import Reject
from memcore.formats.systems.owners import DEFAULT_USER, TEXT, Owners, system_of, user_of
from memcore.memory.external.assembly import Assembler
from memcore.model.errors import InputError
from memcore.model.history import History
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.services.importing.appending import Batch
from memcore.services.projects.histories import to_extend
from memcore.store import catalogue, growing, imports
from memcore.store.database import Database
from memcore.store.imports import StoredUsers

MAX_CACHED_STEPS = 100_000
"""About 300 MB. The run that grew last is kept whatever its length."""
User = tuple[str, str]
"""A system's name, and its user's."""


class Receiver:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._assemblers: dict[str, Assembler] = {}
        """A cache for the most recently extended runs, so that each batch need not read its run again."""
        self._lock = threading.Lock()

    def receive(self, events: Sequence[Node], format: str, reject: Reject | None = None) -> int:
        """Stores all the events or none, and returns how many were new. Those with no clear user go to `reject`."""
        by_project = defaultdict(list)
        for event in events:
            by_project[project_of(event)].append(event)
        with self._lock:
            grown: dict[str, Assembler] = {}
            with self._database.transaction():
                count = sum(self._store(project, some, format, reject, grown) for project, some in by_project.items())
            self._remember(grown)
        return count

    def _store(
        self,
        project: str | None,
        events: Sequence[Node],
        format: str,
        reject: Reject | None,
        grown: dict[str, Assembler],
    ) -> int:
        owners = Owners(StoredUsers(self._database, project))
        new, logs = list(_with_users(_unseen(self._database, events), owners, reject)), Logs(format)
        for event, users in new:
            event_format.add(event, users, logs)
        ids = self._extend(project, logs.histories(), grown)
        claims = [
            (ids[system_of(event), user], key) for event, users in new if (key := _key_of(event)) for user in users
        ]
        imports.claim_events(self._database, claims)
        return len(new)

    def _extend(
        self, project: str | None, histories: Sequence[History], grown: dict[str, Assembler]
    ) -> dict[User, str]:
        """Returns the id of each user's run, and puts its assembler in `grown`."""
        runs, batch, ids = self._runs_of(project, histories), Batch(project or DEFAULT_PROJECT, is_live=True), {}
        # An assembler leaves the cache, and goes back only if its new steps are stored.
        cached = {run.id: self._assemblers.pop(run.id, None) for run in runs.values()}
        current = {run.id: own for run in runs.values() if (own := cached[run.id]) and own.steps == run.steps}
        stored = growing.snapshots(self._database, [run for run in runs.values() if run.id not in current])
        for history in histories:
            if (run := runs.get((history.system, history.name))) and run.id not in grown:
                grown[id := run.id] = current.get(run.id) or Assembler(stored[run.id])
                batch.extend(run, grown[id], history)
            else:
                id = imports.live_id(history.system, history.name, project)
                grown[id] = batch.create(id, history, can_grow=True)
            ids[history.system, history.name] = id
        batch.write(self._database)
        return ids

    def _runs_of(self, project: str | None, histories: Sequence[History]) -> dict[User, Run]:
        users = [(history.system, history.name) for history in histories]
        if project:
            runs = catalogue.runs_of_users(self._database, project, (name for _, name in users))
            return {(system, name): run for system, name in users if (run := to_extend(runs[name], system))}
        ids = {imports.live_id(*user): user for user in users}
        return {ids[run.id]: run for run in catalogue.find_runs(self._database, list(ids))}

    def _remember(self, grown: dict[str, Assembler]) -> None:
        self._assemblers |= grown
        steps = sum(assembler.steps for assembler in self._assemblers.values())
        while steps > MAX_CACHED_STEPS and len(self._assemblers) > 1:
            steps -= self._assemblers.pop(next(iter(self._assemblers))).steps


def _with_users(events: Iterable[Node], owners: Owners, reject: Reject | None) -> Iterator[tuple[Node, list[str]]]:
    for event in events:
        try:
            yield event, owners.of(event)
        except InputError as error:
            if not reject:
                raise
            reject(event, error)


def _key_of(event: Node) -> str | None:
    """An `event_id` need only be unique per system and user. If no user is named, the memory's id is used instead."""
    if not (id := event.optional_text("event_id")):
        return None
    user, project = user_of(event), project_of(event)
    return json.dumps(
        [system_of(event), user, None if user else event.optional_text("id"), id, *filter(None, [project])]
    )


def _legacy_key_of(event: Node) -> str | None:
    return None if project_of(event) else event.optional_text("event_id")


def _unseen(database: Database, events: Sequence[Node]) -> Iterator[Node]:
    """Leaves out the events that were already received. A sender that got no reply will send them again."""
    keys, ids = [_key_of(event) for event in events], [_legacy_key_of(event) for event in events]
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
        self._users = cache(StoredUsers(database).names)
        self._holders = StoredUsers(database).holders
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
