"""MemLens's own events, for any other system: message, add, update, delete and search. The tracer sends these."""

from collections.abc import Iterable

from memcore.formats.chats import native
from memcore.formats.document import Node
from memcore.formats.metadata import tags_of
from memcore.formats.systems.log import Log, Logs
from memcore.formats.systems.owners import TEXT, USER, Owners, system_of
from memcore.model.errors import InputError
from memcore.model.history import UNRECORDED, History, Result
from memcore.model.projects import checked_name

FORMAT = "events"
TYPES = ("message", "add", "update", "upsert", "delete", "clear", "fail", "note", "search")


def is_among(records: Iterable[Node]) -> bool:
    """Whether the records are events. Messages alone are just a conversation, so the first other record decides."""
    first = next((node for node in records if not node.has("type") or node.value["type"] != "message"), None)
    return first is not None and first.has("type") and first.value["type"] in TYPES


def are_messages(records: Iterable[Node]) -> bool:
    """Whether the records are message events that name their users, as in a day's log on which nothing was stored."""
    first = next(iter(records), None)
    return first is not None and first.has("type") and first.value["type"] == "message" and any(map(first.has, USER))


def histories(events: Iterable[Node], format: str) -> list[History]:
    logs, owners = Logs(format), None
    for event in events:
        owners = owners or Owners(event.context.known_users)
        add(event, owners.of(event), logs)
        if (named := project_of(event)) not in (None, into := event.context.project):
            event.skip(f'Mentions of the project "{named}" (this import puts all its events in "{into}")')
    return logs.histories()


def project_of(event: Node) -> str | None:
    try:
        return checked_name(name) if (name := event.optional_text("project")) else None
    except InputError as error:
        raise event.error(str(error)) from None


def in_project(event: Node, project: str | None) -> Node:
    """Puts the event in this project, unless it names one."""
    return event.holding(event.value | {"project": project}) if project and not project_of(event) else event


def add(event: Node, users: Iterable[str], logs: Logs) -> None:
    """Adds the event to the log of each of these users."""
    if (kind := event["type"].text()) not in TYPES:
        raise event["type"].error(f'"{kind[:40]}" is not one of {", ".join(TYPES)}')
    for user in users:
        _read(event, kind, logs.of(event, system_of(event), user))


def _read(event: Node, kind: str, log: Log) -> None:
    at = event.optional_moment("at", "timestamp")
    if kind == "message":
        native.read_message(event, log)
    elif kind == "search":
        results = map(_result, event.items("results"))
        query = event.optional_text("query") or UNRECORDED
        log.lookup(
            event, query=query, results=tuple(results), answer=event.optional_text("answer"), at=at, tags=tags_of(event)
        )
    elif kind in ("update", "delete") and not any(map(event.has, ("id", "previous", *TEXT))):
        raise event.error(f'an event of the type "{kind}" needs an "id"')
    else:
        texts = {name: event.optional_text(name) for name in ("id", "previous")} | {"text": event.optional_text(*TEXT)}
        sources = [id.text() for id in event.items("sources")]
        count = count_in(event["count"]) if event.has("count") else None
        log.change(event, action=kind, at=at, sources=sources, count=count, tags=tags_of(event), **texts)


def count_in(node: Node) -> int:
    if (number := node.number()) < 0 or not number.is_integer():
        raise node.error(f"expected a count, found {number:g}")
    return int(number)


def _result(node: Node) -> Result:
    if not isinstance(node.value, dict):
        return Result(text=node.text())
    score = node.optional_number("score")
    return Result(id=node.optional_text("id"), text=node.optional_text("text", "content", "memory"), score=score)
