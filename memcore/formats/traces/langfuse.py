"""Langfuse's exports of traces and observations. Each becomes a span with the attributes that its SDK sends."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from memcore.formats.document import Node
from memcore.formats.traces import messages
from memcore.formats.traces.spans import Fields, RawSpan, Unread

FORMAT = "Langfuse"
LISTS = ("data", "traces", "observations")
ONLY_IN_A_TRACE = {"bookmarked", "htmlpath", "projectid"}
"""Without one of these, a row with an input and an output may be anyone's log."""


def recognises(node: Node) -> bool:
    return next(_rows(node), None) is not None


def fit(names: Iterable[str]) -> int:
    """Whether a record or a table with these fields is an observation or a trace."""
    found = set(map(_plain, names))
    is_trace = {"id", "timestamp", "userid", "sessionid", "tags"} <= found and bool(found & ONLY_IN_A_TRACE)
    return is_trace or {"id", "traceid", "starttime", "type"} <= found


def of(records: Sequence[Node]) -> Iterator[Unread]:
    rows = [row for record in records for row in _rows(record)]
    # A trace's own input and output stand in for the dialogue only where its calls are not in the export.
    with_calls = {str(row.value["traceid"]) for row in rows if _is_generation(row) and row.has("input")}
    for row in rows:
        is_call = _is_generation(row) if row.has("traceid") else str(row.value.get("id")) not in with_calls
        yield row, partial(_span, row, is_call)


def _rows(record: Node, depth: int = 3) -> Iterator[Node]:
    """Yields the traces and observations in a record, with their fields named in one way and blank cells left out."""
    if not isinstance(record.value, dict) or not depth:
        return
    if fit(record.value):
        yield record.holding({_plain(name): value for name, value in record.value.items() if value not in ("", r"\N")})
    inner = [item for name in LISTS if isinstance(record.value.get(name), list) for item in record.items(name)]
    for each in [record[name] for name in ("trace", "session") if record.has(name)] + inner:
        yield from _rows(each, depth - 1)


def _is_generation(row: Node) -> bool:
    return row.has("traceid") and str(row.value.get("type")).strip().lower() == "generation"


def _span(row: Node, is_call: bool) -> RawSpan:
    fields = Node(row.value, row.origin, row.path)  # with no context, since costs and the like are not worth a mention
    own = {
        messages.LANGFUSE_TYPE: "generation" if is_call else fields.optional_text("type"),
        messages.LANGFUSE_INPUT: row.value.get("input"),
        messages.LANGFUSE_OUTPUT: row.value.get("output"),
        "user.id": row.value.get("userid"),
        "session.id": row.value.get("sessionid"),
        "service.version": row.value.get("release"),
    }
    return RawSpan(
        row.holding(_sent_attributes(row) | {name: value for name, value in own.items() if value is not None}),
        trace=fields.optional_text("traceid", "id"),
        id=fields.optional_text("id"),
        parent=fields.optional_text("parentobservationid"),
        start=fields.optional_text("starttime", "timestamp"),
        end=fields.optional_text("endtime"),
        has_failed=row.value.get("level") == "ERROR",
    )


def _sent_attributes(row: Node) -> Fields:
    """Langfuse keeps a span's other attributes in its metadata. A trace's are a copy of its root span's."""
    metadata = messages.parsed(row.value.get("metadata"))
    if not row.has("traceid") or not isinstance(metadata, dict):
        return {}
    groups = (messages.parsed(metadata.get(name)) for name in ("resourceAttributes", "attributes"))
    return {name: value for group in groups if isinstance(group, dict) for name, value in group.items()}


def _plain(name: str) -> str:
    """The API writes "traceId", and an export to a bucket "trace_id"."""
    return "".join(filter(str.isalnum, name)).lower()
