"""OpenTelemetry's GenAI memory spans: as OTLP JSON, or as the Python SDK prints them. They become events."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from memcore.model.history import History, in_order
from memcore.readers.document import Node
from memcore.readers.systems import events
from memcore.readers.systems.log import Dump

FORMAT = "OpenTelemetry"
OPERATIONS = {
    "create_memory": "add",
    "update_memory": "update",
    "upsert_memory": "upsert",
    "delete_memory": "delete",
    "delete_memory_store": "clear",
    "search_memory": "search",
}
FAILED = ("2", "ERROR", "STATUS_CODE_ERROR")


def recognises(node: Node) -> bool:
    return node.has("resourceSpans") or (node.has("attributes") and node.has("start_time"))


def read(dumps: Sequence[Dump]) -> list[History]:
    return events.histories(as_events(record for dump in dumps for record in dump.records), FORMAT)


def as_events(records: Iterable[Node]) -> list[Node]:
    """In the order in which their spans began."""
    found = [event for record in records for span in _spans(record) for event in _events(span)]
    return sorted(found, key=lambda event: in_order(event.optional_moment("at")))


def _spans(record: Node) -> Iterator[Node]:
    """Each as its attributes, with its resource's, and its own id, time and status."""
    if not record.has("resourceSpans"):
        resource = record["resource"].get("attributes") if record.has("resource") else None
        own = {
            "at": record["start_time"].value,
            "span": _text(record, "context", "span_id"),
            "status": _text(record, "status", "status_code"),
        }
        attributes = (resource.fields() if resource else {}) | record["attributes"].fields()
        yield record.holding({name: node.value for name, node in attributes.items()} | own)
    for group in record.items("resourceSpans"):
        shared = _attributes(group["resource"].items("attributes")) if group.has("resource") else {}
        for span in (span for scope in group.items("scopeSpans") for span in scope.items("spans")):
            at = f"{span['startTimeUnixNano'].number() / 1e9:.6f}"
            own = {"at": at, "span": span.optional_text("spanId"), "status": _text(span, "status", "code")}
            yield span.holding(shared | _attributes(span.items("attributes")) | own)


def _events(span: Node) -> Iterator[Node]:
    if not (kind := OPERATIONS.get(span.optional_text("gen_ai.operation.name") or "")):
        span.skip("Spans that neither read nor change a memory")
        return
    records, id = _records(span), span.optional_text("gen_ai.memory.record.id")
    if span.optional_text("status") in FAILED or span.has("error.type"):
        parts: list[dict[str, Any]] = [{"type": "fail"}]
    elif kind == "search":
        parts = [{"query": span.optional_text("gen_ai.memory.query.text"), "results": records}]
    elif records and kind != "clear":
        parts = [
            {"id": each.optional_text("id") or (None if records[1:] else id), "text": _content(each)}
            for each in records
        ]
    elif id or kind in ("add", "upsert", "clear"):
        parts = [{"id": id}]
    else:
        span.skip("Updates and deletions that name no record")
        return
    shared = {
        "type": kind,
        "at": span.value["at"],
        "system": span.optional_text("gen_ai.provider.name", "service.name"),
        "user": span.optional_text("gen_ai.memory.store.id"),
    }
    for position, part in enumerate(parts):
        yield span.holding(shared | {"event_id": span.value["span"] and f"{span.value['span']}/{position}"} | part)


def _records(span: Node) -> list[Node]:
    """Structured, or as JSON in a string, or as a list of such strings."""
    node = span.get("gen_ai.memory.records")
    records = [_decoded(record) for record in _decoded(node).items()] if node else []
    return [
        record.holding({"content": _content(record)} | {k: v for k, v in record.value.items() if k != "content"})
        for record in records
    ]


def _decoded(node: Node) -> Node:
    try:
        return node.holding(json.loads(node.value)) if isinstance(node.value, str) else node
    except (ValueError, RecursionError):
        raise node.error("this is not JSON. Did a limit on an attribute's length cut it off?") from None


def _content(record: Node) -> str | None:
    content = record.get("content")
    return (
        json.dumps(content.value)
        if content and isinstance(content.value, dict | list)
        else record.optional_text("content")
    )


def _attributes(pairs: Iterable[Node]) -> dict[str, Any]:
    return {pair["key"].text(): _plain(pair["value"]) for pair in pairs if pair.has("value")}


def _plain(node: Node) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if node.has("arrayValue"):
        return [_plain(item) for item in node["arrayValue"].items("values")]
    if node.has("kvlistValue"):
        return _attributes(node["kvlistValue"].items("values"))
    return next((field.value for field in node.fields().values()), None)


def _text(node: Node, outer: str, inner: str) -> str | None:
    return node[outer].optional_text(inner) if node.has(outer) else None
