"""Events from a running system, added to a run for each of its users."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from memcore.formats.document import Node
from memcore.formats.systems import events as event_format
from memcore.formats.systems.events import project_of
from memcore.formats.systems.log import Logs
from memcore.formats.systems.owners import ONLY_DIALOGUE, Owners, system_of
from memcore.formats.traces.contents import Call, Reject
from memcore.formats.traces.dialogue import time_of
from memcore.memory.external.assembly import Assembler
from memcore.model.conversation import Message
from memcore.model.errors import InputError
from memcore.model.history import History
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.services.importing.appending import Batch
from memcore.services.importing.live_dialogue import Chats, Owned, User, without_known_messages
from memcore.services.importing.received import key_of, unseen
from memcore.services.projects.histories import to_extend
from memcore.store import catalogue, growing, imports
from memcore.store.database import Database
from memcore.store.imports import StoredUsers

MAX_CACHED_STEPS = 100_000
"""About 300 MB. The run that grew last is kept whatever its length."""


class Receiver:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._assemblers: dict[str, Assembler] = {}
        """A cache for the most recently extended runs, so that each batch need not read its run again."""
        self._lock = threading.Lock()

    def receive(
        self, events: Sequence[Node], format: str, reject: Reject | None = None, calls: Sequence[Call] = ()
    ) -> int:
        """Stores all the events or none, and returns how many were new. Those with no clear user go to `reject`."""
        by_project: dict[str | None, tuple[list[Node], list[Call]]] = defaultdict(lambda: ([], []))
        for event in events:
            by_project[project_of(event)][0].append(event)
        for call in calls:
            by_project[call.project][1].append(call)
        with self._lock:
            grown: dict[str, Assembler] = {}
            with self._database.transaction():
                count = sum(self._store(project, *some, format, reject, grown) for project, some in by_project.items())
            self._remember(grown)
        return count

    def _store(
        self,
        project: str | None,
        events: Sequence[Node],
        calls: Sequence[Call],
        format: str,
        reject: Reject | None,
        grown: dict[str, Assembler],
    ) -> int:
        owners = Owners(StoredUsers(self._database, project))
        new = list(_with_users(unseen(self._database, events), owners, reject))
        chats = Chats(self._database, project, calls, new)
        named = [(system_of(event), user) for event, users in new for user in users]
        runs = self._runs_of(project, list(dict.fromkeys(named + chats.users)))
        grown |= self._assemblers_of(runs.values())

        def stored(user: User) -> Sequence[Message]:
            return grown[runs[user].id].messages if user in runs else ()

        entries, logs = list(without_known_messages(new, stored)), Logs(format)
        if said := list(chats.messages(stored)):
            entries = sorted(said + entries, key=lambda each: time_of(each[0]))
        for event, users in entries:
            event_format.add(event, users, logs)
        ids = {user: run.id for user, run in runs.items()} | self._extend(project, logs.histories(), runs, grown)
        keys = [((system_of(event), user), key) for event, users in new if (key := key_of(event)) for user in users]
        imports.claim_events(self._database, [(ids[user], key) for user, key in (*keys, *chats.keys())])
        return len(new)

    def _assemblers_of(self, runs: Collection[Run]) -> dict[str, Assembler]:
        # An assembler leaves the cache, and goes back only if its new steps are stored.
        cached = {run.id: self._assemblers.pop(run.id, None) for run in runs}
        current = {run.id: own for run in runs if (own := cached[run.id]) and own.steps == run.steps}
        stored = growing.snapshots(self._database, [run for run in runs if run.id not in current])
        return current | {id: Assembler(snapshot) for id, snapshot in stored.items()}

    def _extend(
        self, project: str | None, histories: Sequence[History], runs: dict[User, Run], grown: dict[str, Assembler]
    ) -> dict[User, str]:
        """Returns the id of each user's run, and puts the assemblers of new runs in `grown`."""
        batch, ids, extended = Batch(project or DEFAULT_PROJECT, is_live=True), {}, set()
        for history in histories:
            if (run := runs.get((history.system, history.name))) and run.id not in extended:
                extended.add(id := run.id)
                batch.extend(run, grown[id], history)
            else:
                id = imports.live_id(history.system, history.name, project)
                grown[id] = batch.create(id, history, can_grow=True)
            ids[history.system, history.name] = id
        batch.write(self._database)
        return ids

    def _runs_of(self, project: str | None, users: Sequence[User]) -> dict[User, Run]:
        if project:
            runs = catalogue.runs_of_users(self._database, project, (name for _, name in users))
            return {(system, name): run for system, name in users if (run := to_extend(runs[name], system))}
        # A run that began with a chat keeps its id when a system takes it over.
        ids = {user: (imports.live_id(*user), imports.live_id(ONLY_DIALOGUE, user[1])) for user in users}
        stored = {run.id: run for run in catalogue.find_runs(self._database, list(set(chain(*ids.values()))))}
        found = {}
        for user, (own, of_chat) in ids.items():
            run = stored.get(own) or stored.get(of_chat)
            if run and run.origin and (run.id == own or run.origin.system in (user[0], ONLY_DIALOGUE)):
                found[user] = run
        return found

    def _remember(self, grown: dict[str, Assembler]) -> None:
        self._assemblers |= grown
        steps = sum(assembler.steps for assembler in self._assemblers.values())
        while steps > MAX_CACHED_STEPS and len(self._assemblers) > 1:
            steps -= self._assemblers.pop(next(iter(self._assemblers))).steps


def _with_users(events: Iterable[Node], owners: Owners, reject: Reject | None) -> Iterator[Owned]:
    for event in events:
        try:
            yield event, owners.of(event)
        except InputError as error:
            if not reject:
                raise
            reject(event, error)
