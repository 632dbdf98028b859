"""Spans, as OTLP JSON or as OpenTelemetry's Python SDK prints them."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from memcore.formats.document import Node
from memcore.model.errors import InputError

FORMAT = "OpenTelemetry"
OPERATION = "gen_ai.operation.name"
PROJECT, TAG = "memlens.project", "memlens.tag."
STANDARD_TAGS = ("service.version", "deployment.environment.name")
FAILED = ("2", "ERROR", "STATUS_CODE_ERROR")
Fields = dict[str, Any]


@dataclass(frozen=True)
class RawSpan:
    attributes: Node
    """Its own, over those of its resource."""
    trace: str | None
    id: str | None
    parent: str | None
    start: str | None
    end: str | None
    has_failed: bool


Unread = tuple[Node, Callable[[], RawSpan]]
"""A span's place, and a function that reads it, so that a faulty span can be left out alone."""


def recognises(node: Node) -> bool:
    return node.has("resourceSpans") or (node.has("attributes") and node.has("start_time"))


def of(record: Node) -> Iterator[Unread]:
    if not record.has("resourceSpans"):
        yield record, partial(_printed, record)
    for group in record.items("resourceSpans"):
        for scope in group.items("scopeSpans"):
            yield from ((span, partial(_otlp, group, span)) for span in scope.items("spans"))


def plain_id(id: str | None) -> str | None:
    """One trace's ids may come in hex from a sender of JSON, and in base64 from a sender of protobuf."""
    if id and id.endswith("="):
        with suppress(ValueError):
            return base64.b64decode(id).hex()
    return id and id.removeprefix("0x").lower()


def metadata(attributes: Node) -> Fields:
    """Some standard attributes, then OpenInference's "metadata", then MemLens's own. The later wins."""
    found = {name: attributes[name].value for name in STANDARD_TAGS if attributes.has(name)}
    if given := attributes.get("metadata"):
        try:
            found |= {name: node.value for name, node in decoded(given).fields().items()}
        except InputError:
            attributes.skip("Metadata that is not a JSON object")
    own = (name for name in attributes.value if name.startswith(TAG) and attributes.has(name))
    return found | {name.removeprefix(TAG): attributes[name].value for name in own}


def decoded(node: Node) -> Node:
    try:
        return node.holding(json.loads(node.value)) if isinstance(node.value, str) else node
    except (ValueError, RecursionError):
        raise node.error("this is not JSON. Did a limit on an attribute's length cut it off?") from None


def _printed(span: Node) -> RawSpan:
    resource = span["resource"].get("attributes") if span.has("resource") else None
    attributes = (resource.fields() if resource else {}) | span["attributes"].fields()
    return RawSpan(
        span.holding({name: node.value for name, node in attributes.items()}),
        trace=_text(span, "context", "trace_id"),
        id=_text(span, "context", "span_id"),
        parent=span.optional_text("parent_id"),
        start=span["start_time"].text(),
        end=span.optional_text("end_time"),
        has_failed=_text(span, "status", "status_code") in FAILED,
    )


def _otlp(group: Node, span: Node) -> RawSpan:
    own = _attributes(span.items("attributes"))
    shared = _attributes(group["resource"].items("attributes")) if group.has("resource") else {}
    return RawSpan(
        span.holding(shared | own),
        trace=span.optional_text("traceId"),
        id=span.optional_text("spanId"),
        parent=span.optional_text("parentSpanId"),
        start=_seconds(span, "startTimeUnixNano"),
        end=_seconds(span, "endTimeUnixNano"),
        has_failed=_text(span, "status", "code") in FAILED,
    )


def _seconds(span: Node, key: str) -> str | None:
    return f"{span[key].number() / 1e9:.6f}" if span.has(key) else None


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
