"""OpenTelemetry's GenAI memory spans: as OTLP JSON, or as the Python SDK prints them. They become events."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from memcore.formats.document import Node
from memcore.formats.systems import events
from memcore.formats.systems.log import Dump
from memcore.model.errors import InputError
from memcore.model.history import History, in_order
from memcore.model.text import plural

FORMAT = "OpenTelemetry"
OPERATION, QUERY = "gen_ai.operation.name", "gen_ai.memory.query.text"
RECORDS, COUNT = "gen_ai.memory.records", "gen_ai.memory.record.count"
OPERATIONS = {
    "create_memory": "add",
    "update_memory": "update",
    "upsert_memory": "upsert",
    "delete_memory": "delete",
    "delete_memory_store": "clear",
    "search_memory": "search",
}
PROJECT, TAG = "memlens.project", "memlens.tag."
STANDARD_TAGS = ("service.version", "deployment.environment.name")
FAILED = ("2", "ERROR", "STATUS_CODE_ERROR")
MAX_UNLISTED_RECORDS = 1000
"""The most records that a span may count without listing them, since each becomes an event."""
Reject = Callable[[Node, InputError], None]
Fields = dict[str, Any]


def recognises(node: Node) -> bool:
    return node.has("resourceSpans") or (node.has("attributes") and node.has("start_time"))


def read(dumps: Sequence[Dump]) -> list[History]:
    found = as_events(record for dump in dumps for record in dump.records)
    return events.histories(by_time(_without_duplicates(found)), FORMAT)


def as_events(records: Iterable[Node], reject: Reject | None = None) -> Iterator[Node]:
    """If `reject` is given, a faulty span is passed to it and left out, instead of raising an error."""
    for span, flatten in (each for record in records for each in _spans(record)):
        try:
            found = list(_events(flatten(span)))
            if reject:
                events.histories(found, FORMAT)  # so that a fault shows now, and not when the batch is stored
        except InputError as error:
            if not reject:
                raise
            reject(span, error)
        else:
            yield from found


def by_time(found: Iterable[Node]) -> list[Node]:
    return sorted(found, key=lambda event: in_order(event.optional_moment("at")))


def _without_duplicates(found: Iterable[Node]) -> Iterator[Node]:
    """A collector's file has a span twice if its sender tried again."""
    seen: dict[str, object] = {}
    for event in found:
        id = event.optional_text("event_id")
        if id and seen.get(id) == event.value:
            event.skip("Records of spans that were exported twice")
        else:
            seen[id or ""] = event.value
            yield event


def _spans(record: Node) -> Iterator[tuple[Node, Callable[[Node], Node]]]:
    """Yields each span with a function that merges its attributes, its resource's, and its id, time and status."""
    if not record.has("resourceSpans"):
        yield record, _flatten_printed
    for group in record.items("resourceSpans"):
        for scope in group.items("scopeSpans"):
            yield from ((span, partial(_flatten_otlp, group)) for span in scope.items("spans"))


def _flatten_printed(span: Node) -> Node:
    resource = span["resource"].get("attributes") if span.has("resource") else None
    attributes = (resource.fields() if resource else {}) | span["attributes"].fields()
    own = {
        "at": span["start_time"].value,
        "span": _text(span, "context", "span_id"),
        "status": _text(span, "status", "status_code"),
    }
    return span.holding({name: node.value for name, node in attributes.items()} | own)


def _flatten_otlp(group: Node, span: Node) -> Node:
    attributes = _attributes(span.items("attributes"))
    if str(attributes.get(OPERATION)) not in OPERATIONS:
        return span.holding({})
    shared = _attributes(group["resource"].items("attributes")) if group.has("resource") else {}
    at = f"{span['startTimeUnixNano'].number() / 1e9:.6f}"
    own = {"at": at, "span": span.optional_text("spanId"), "status": _text(span, "status", "code")}
    return span.holding(shared | attributes | own)


def _events(span: Node) -> Iterator[Node]:
    if not (kind := OPERATIONS.get(span.optional_text(OPERATION) or "")):
        span.skip("Spans that neither read nor change a memory")
        return
    shared = {
        "type": kind,
        "at": span.value["at"],
        "system": span.optional_text("gen_ai.provider.name", "service.name"),
        "user": span.optional_text("gen_ai.memory.store.id"),
        "project": span.optional_text(PROJECT),
        "metadata": _metadata(span),
    }
    id = span.optional_text("span")
    for position, part in enumerate(_parts(span, kind)):
        yield span.holding(shared | {"event_id": id and f"{id}/{position}"} | part)


def _metadata(span: Node) -> Fields:
    """Some standard attributes, then OpenInference's "metadata", then MemLens's own. The later wins."""
    found = {name: span[name].value for name in STANDARD_TAGS if span.has(name)}
    if given := span.get("metadata"):
        try:
            found |= {name: node.value for name, node in _decoded(given).fields().items()}
        except InputError:
            span.skip("Metadata that is not a JSON object")
    return found | {name.removeprefix(TAG): span[name].value for name in span.fields() if name.startswith(TAG)}


def _parts(span: Node, kind: str) -> list[Fields]:
    """Returns, for each of a span's events, the fields that it does not share with the others."""
    if span.optional_text("status") in FAILED or span.has("error.type"):
        return [{"type": "fail"}]
    if kind == "clear":
        return [{}]
    count = events.count_in(span[COUNT]) if span.has(COUNT) else None
    records = _records(span, count)
    if count is None and span.has(RECORDS):
        count = len(records)
    if (unrecorded := max(0, (count or 0) - len(records))) > MAX_UNLISTED_RECORDS and kind not in ("update", "delete"):
        raise span[COUNT].error(f"a span may count at most {MAX_UNLISTED_RECORDS:,} records that it does not list")
    if kind == "search":
        return [{"query": span.optional_text(QUERY), "results": records + [{}] * unrecorded}]
    changes = [{"id": record["id"], "text": record["text"]} for record in records]
    if count == 0 and not changes:
        span.skip("Spans that changed no record")
        return []
    if kind == "delete" and not changes and not span.has(QUERY):
        return [{"type": "clear", "count": count}]  # the conventions' way to say "all of them"
    unrecorded = unrecorded if changes or count else 1
    if kind in ("add", "upsert") or not unrecorded:
        return changes + [{}] * unrecorded
    what = plural(unrecorded, "record") if count else "records"
    return [*changes, {"type": "note", "text": f"The system {kind}d {what} that it did not name."}]


def _records(span: Node, count: int | None) -> list[Fields]:
    """Records come structured, as JSON in a string, or as a list of such strings. A single one may be only an id."""
    node, id = span.get(RECORDS), span.optional_text("gen_ai.memory.record.id")
    records = [_decoded(record) for record in _decoded(node).items()] if node else []
    if not records and id and count != 0:
        records = [span.holding({})]
    return [
        {
            "id": record.optional_text("id") or (None if records[1:] else id),
            "text": _content(record),
            "score": score.value if (score := record.get("score")) else None,
        }
        for record in records
    ]


def _decoded(node: Node) -> Node:
    try:
        return node.holding(json.loads(node.value)) if isinstance(node.value, str) else node
    except (ValueError, RecursionError):
        raise node.error("this is not JSON. Did a limit on an attribute's length cut it off?") from None


def _content(record: Node) -> str | None:
    content = record.get("content")
    if content and isinstance(content.value, dict | list):
        return json.dumps(content.value)
    return record.optional_text("content")


def _attributes(pairs: Iterable[Node]) -> Fields:
    return {pair["key"].text(): _unwrap(pair["value"]) for pair in pairs if pair.has("value")}


def _unwrap(node: Node) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if node.has("arrayValue"):
        return [_unwrap(item) for item in node["arrayValue"].items("values")]
    if node.has("kvlistValue"):
        return _attributes(node["kvlistValue"].items("values"))
    return next((field.value for field in node.fields().values()), None)


def _text(node: Node, outer: str, inner: str) -> str | None:
    return node[outer].optional_text(inner) if node.has(outer) else None
