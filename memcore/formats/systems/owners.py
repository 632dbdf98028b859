"""Works out which user an event belongs to. An event that changes a known memory need not name its user."""

from collections import defaultdict

from memcore.formats.context import KnownUsers
from memcore.formats.document import Node

DEFAULT_SYSTEM, DEFAULT_USER, EVERYONE = "Traced", "default", "*"
ONLY_DIALOGUE = "Traced chat"
"""The system of a run that has only had chat spans. The first memory system to report on its user takes it over."""
USER, TEXT = ("user", "user_id"), ("text", "memory", "content")
WRITES = ("add", "update", "upsert", "delete")
DELETED = -1


def system_of(event: Node) -> str:
    return event.optional_text("system") or DEFAULT_SYSTEM


def user_of(event: Node) -> str | None:
    return event.optional_text(*USER)


class Owners:
    """Remembers who wrote each memory, so `of` must be called on the events in order."""

    def __init__(self, stored: KnownUsers | None = None) -> None:
        self._stored = stored
        self._position = 0
        self._users: dict[str, set[str]] = defaultdict(set)
        self._written: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
        """For a system's memory, by its id and by its text, the position at which each user last wrote it."""
        self._cleared: dict[tuple[str, str], int] = {}

    def of(self, event: Node) -> list[str]:
        """Returns the event's one user, or all users if the event clears everyone's memory."""
        kind, system, named = event["type"].text(), system_of(event), user_of(event)
        self._position += 1
        if kind == "clear" and named == EVERYONE:
            users = sorted({*self._users[system], *(self._stored.names(system) if self._stored else ())})
        else:
            users = [named or self._holder(event, kind, system) or DEFAULT_USER]
        self._users[system].update(users)
        if kind == "clear":
            self._cleared |= {(system, user): self._position for user in users}
        elif kind in WRITES:
            for field, names in (("id", ("id",)), ("text", TEXT)):
                if value := event.optional_text(*names):
                    self._written[system, field, value][users[0]] = DELETED if kind == "delete" else self._position
        return users

    def _holder(self, event: Node, kind: str, system: str) -> str | None:
        """Returns the user who has the memory or, if nobody does, the user who had it."""
        if kind in (*WRITES, "fail", "note") and (value := event.optional_text("id")):
            field = "id"
        elif kind in ("update", "delete") and (value := event.optional_text("previous", *TEXT)):
            field = "text"
        else:
            return None
        holders = self._stored.holders(system, field, value) if self._stored else {}
        written = {user: 0 if has else DELETED for user, has in holders.items()}
        written |= self._written[system, field, value]
        users = [user for user, at in written.items() if at >= self._cleared.get((system, user), 0)] or list(written)
        if len(users) > 1:
            one, other, *_ = sorted(users)
            raise event.error(
                f'"{one}" and "{other}" each have a memory with this {field}, so the event must name its "user"'
            )
        return users[0] if users else None
