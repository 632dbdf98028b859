"""OpenTelemetry's GenAI memory spans. They become events."""

import json

from memcore.formats.document import Node
from memcore.formats.systems import events
from memcore.formats.traces.spans import OPERATION, PROJECT, Fields, RawSpan, decoded, metadata
from memcore.model.text import plural

STORE, QUERY = "gen_ai.memory.store.id", "gen_ai.memory.query.text"
RECORDS, COUNT = "gen_ai.memory.records", "gen_ai.memory.record.count"
OPERATIONS = {
    "create_memory": "add",
    "update_memory": "update",
    "upsert_memory": "upsert",
    "delete_memory": "delete",
    "delete_memory_store": "clear",
    "search_memory": "search",
}
MAX_UNLISTED_RECORDS = 1000
"""The most records that a span may count without listing them, since each becomes an event."""


def recognises(attributes: Node) -> bool:
    return str(attributes.value.get(OPERATION)).strip() in OPERATIONS


def as_events(raw: RawSpan) -> list[Node]:
    span = raw.attributes
    kind = OPERATIONS[span[OPERATION].text().strip()]
    shared = {
        "type": kind,
        "at": raw.start,
        "system": span.optional_text("gen_ai.provider.name", "service.name"),
        "user": span.optional_text(STORE),
        "project": span.optional_text(PROJECT),
        "metadata": metadata(span),
    }
    parts = [{"type": "fail"}] if raw.has_failed or span.has("error.type") else _parts(span, kind)
    return [
        span.holding(shared | {"event_id": raw.id and f"{raw.id}/{position}"} | part)
        for position, part in enumerate(parts)
    ]


def _parts(span: Node, kind: str) -> list[Fields]:
    """Returns, for each of a span's events, the fields that it does not share with the others."""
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
    records = [decoded(record) for record in decoded(node).items()] if node else []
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


def _content(record: Node) -> str | None:
    content = record.get("content")
    if content and isinstance(content.value, dict | list):
        return json.dumps(content.value)
    return record.optional_text("content")
