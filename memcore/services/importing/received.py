"""Tells which live events are stored already."""

import json
from collections.abc import Iterator, Sequence
from functools import cache, partial

from memcore.formats.document import Node
from memcore.formats.systems.events import project_of
from memcore.formats.systems.owners import DEFAULT_USER, TEXT, system_of, user_of
from memcore.store import imports
from memcore.store.database import Database
from memcore.store.imports import StoredUsers


def key_of(event: Node) -> str | None:
    """An `event_id` need only be unique per system and user. If no user is named, the memory's id is used instead."""
    if not (id := event.optional_text("event_id")):
        return None
    user, project = user_of(event), project_of(event)
    return json.dumps(
        [system_of(event), user, None if user else event.optional_text("id"), id, *filter(None, [project])]
    )


def _legacy_key_of(event: Node) -> str | None:
    return None if project_of(event) else event.optional_text("event_id")


def unseen(database: Database, events: Sequence[Node]) -> Iterator[Node]:
    """Leaves out the events that were already received. A sender that got no reply will send them again."""
    keys, ids = [key_of(event) for event in events], [_legacy_key_of(event) for event in events]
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
