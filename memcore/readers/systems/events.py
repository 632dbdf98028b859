"""MemLens's own events, for any other system: message, add, update, delete and search. The tracer sends these."""

from collections.abc import Callable, Iterable, Sequence

from memcore.model.history import UNRECORDED, History, Result
from memcore.readers import native
from memcore.readers.document import Node
from memcore.readers.systems.log import Dump, Log, Logs

CHANGES = ("add", "update", "upsert", "delete", "clear", "fail")
TYPES = ("message", *CHANGES, "search")
DEFAULT_SYSTEM, DEFAULT_USER = "Traced", "default"


def is_among(records: Iterable[Node]) -> bool:
    """Messages alone are a conversation, so it looks past them."""
    first = next((node for node in records if not node.has("type") or node.value["type"] != "message"), None)
    return first is not None and first.has("type") and first.value["type"] in TYPES


def read(dumps: Sequence[Dump]) -> list[History]:
    return histories([record for dump in dumps for record in dump.records], "events")


def histories(
    events: Iterable[Node], format: str, owner: Callable[[str, str], str | None] = lambda *_: None
) -> list[History]:
    """An update or a delete need not name its user. `owner` knows them for a system's memory from before."""
    logs, owners = Logs(format), dict[tuple[str, str | None], str]()
    for event in events:
        system, id = event.optional_text("system") or DEFAULT_SYSTEM, event.optional_text("id")
        user = event.optional_text("user")
        if (kind := event["type"].text()) not in TYPES:
            raise event["type"].error(f'"{kind[:40]}" is not one of {", ".join(TYPES)}')
        if kind in CHANGES and (id := id or event.optional_text("previous", "text")):
            user = owners[system, id] = user or owners.get((system, id)) or owner(system, id) or DEFAULT_USER
        _read(event, kind, logs.of(event, system, user or DEFAULT_USER))
    return logs.histories()


def _read(event: Node, kind: str, log: Log) -> None:
    at = event.optional_moment("at")
    if kind == "message":
        native.read_message(event, log)
    elif kind == "search":
        results = map(_result, event.items("results"))
        query = event.optional_text("query") or UNRECORDED
        log.lookup(event, query=query, results=tuple(results), answer=event.optional_text("answer"), at=at)
    elif kind in ("update", "delete") and not event.has("id") and not event.has("previous") and not event.has("text"):
        raise event.error(f'an event of the type "{kind}" needs an "id"')
    else:
        texts = {name: event.optional_text(name) for name in ("id", "previous")}
        texts["text"] = event.optional_text("text", "memory", "content")
        log.change(event, action=kind, at=at, sources=[id.text() for id in event.items("sources")], **texts)


def _result(node: Node) -> Result:
    if not isinstance(node.value, dict):
        return Result(text=node.text())
    score = node["score"].number() if node.has("score") else None
    return Result(id=node.optional_text("id"), text=node.optional_text("text", "content", "memory"), score=score)
