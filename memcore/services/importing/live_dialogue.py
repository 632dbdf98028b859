"""Finds the run that a live chat belongs to, and which of its messages that run lacks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from memcore.formats.document import Node
from memcore.formats.systems.owners import ONLY_DIALOGUE, system_of
from memcore.formats.traces import dialogue
from memcore.formats.traces.contents import Call
from memcore.model.conversation import Message
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.record import digest
from memcore.store import catalogue, imports
from memcore.store.database import Database

User = tuple[str, str]
"""A system's name, and its user's."""
Owned = tuple[Node, list[str]]
"""An event, and the users whose runs it goes to."""
StoredMessages = Callable[[User], Sequence[Message]]


class Chats:
    """A batch's calls in one project. What they leave behind is recorded like the keys of events, to last a restart."""

    def __init__(self, database: Database, project: str | None, calls: Sequence[Call], events: Sequence[Owned]) -> None:
        self._database, self._project = database, project
        keys = [key for call in calls for key in (_call_key(call), _user_key(call), dialogue.prompt_key(call))]
        self._received = imports.received(database, keys) if keys else {}
        unseen = {call.id: call for call in reversed(calls) if _call_key(call) not in self._received}
        self._calls = sorted(unseen.values(), key=lambda call: call.start)
        self._users = self._place(events) if self._calls else {}

    @property
    def users(self) -> list[User]:
        return list(self._users.values())

    def messages(self, stored: StoredMessages) -> Iterator[Owned]:
        prompts = set(self._received)
        dialogues = {user: dialogue.Dialogue(stored(user), prompts) for user in set(self.users)}
        for call in self._calls:
            system, name = user = self._users[call.user]
            yield from ((event, [name]) for event in dialogues[user].take(call, {"system": system}))

    def keys(self) -> Iterator[tuple[User, str]]:
        """The keys to record, each with its run's user."""
        for call in self._calls:
            keys = [_call_key(call), dialogue.prompt_key(call), *([_user_key(call)] if call.store else [])]
            yield from ((self._users[call.user], key) for key in keys if key not in self._received)

    def _place(self, events: Sequence[Owned]) -> dict[str | None, User]:
        """A chat span names its model's provider and not the memory system, so its run is found by the user alone."""
        stores = dialogue.stores_of(self._calls)
        earlier = {call.user: min(ids) for call in self._calls if (ids := self._received.get(_user_key(call)))}
        known = {run.id: run.conversation for run in catalogue.find_runs(self._database, list(earlier.values()))}
        stores |= {user: known[id] for user, id in earlier.items() if id in known}
        names = {call.user: stores.get(call.user) or call.user or "" for call in self._calls}
        runs = catalogue.runs_of_users(self._database, self._project or DEFAULT_PROJECT, names.values())
        systems: dict[str | None, str] = {
            name: run.origin.system
            for name, some in runs.items()
            for run in reversed(some)
            if run.origin and not run.is_driven and (run.origin.live or self._project)
        }
        systems |= dialogue.systems_of((event, name) for event, users in events for name in users)
        return {user: (systems.get(name, ONLY_DIALOGUE), name) for user, name in names.items()}


def without_known_messages(events: Sequence[Owned], stored: StoredMessages) -> Iterator[Owned]:
    """Leaves out the tracer's copies of messages that came in spans."""
    known: dict[User, Counter[tuple[str, ...]]] = {}
    for event, users in events:
        if event.value["type"] == "message":
            if (user := (system_of(event), users[0])) not in known:
                known[user] = Counter(dialogue.recent(stored(user), from_spans=True).elements())
            said = ((event.optional_text("role") or "user").lower(), event.optional_text("text") or "")
            if known[user][said]:
                known[user][said] -= 1
                continue
        yield event, users


def _call_key(call: Call) -> str:
    return digest("call", call.project or "", call.id)


def _user_key(call: Call) -> str:
    return digest("user", call.project or "", call.user or "")
