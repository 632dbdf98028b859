"""Exports and imports labels as JSONL or CSV, without loss."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from pydantic import ValidationError

from memcore.formats import delimited, tables
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.fields import Layout, Row
from memcore.formats.sources import Source
from memcore.model.labels import Label, standing

COLUMNS = (
    "conversation", "kind", "text", "verdict", "fault", "correction", "note", "tags", "author", "created_at",
    "decision", "current", "words", "evidence", "run", "ref", "item", "id", "foreign_id",
)  # fmt: skip
NEEDED = ("item", "verdict")
LAYOUT = Layout("labels", {name: [name] for name in COLUMNS}, needs=[[name] for name in NEEDED])
AS_JSON = ("tags", "words", "evidence", "decision", "current")
NO_ID = "new"
ForeignIds = Mapping[tuple[str, str], str]
"""The store's own id for each (run, version). It is exported for the reader, and ignored on import."""


def to_jsonl(labels: Sequence[Label], ids: ForeignIds | None = None) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in _rows(labels, ids or {})).encode()


def to_csv(labels: Sequence[Label], ids: ForeignIds | None = None) -> bytes:
    rows = _rows(labels, ids or {})
    return delimited.write(COLUMNS, ([_cell(name, value) for name, value in row.items()] for row in rows))


def recognises(source: Source) -> bool:
    if source.has_records:
        return any(all(map(first.has, NEEDED)) for first in islice(source.records(Context()), 1))
    return tables.has_header(source, LAYOUT.fit)


def read(source: Source) -> list[Label]:
    if source.has_records:
        return list(map(_label, source.records(Context())))
    return [
        _label(row.node.holding(_from_cells(row))) for row in LAYOUT.rows(tables.records(source, Context(), LAYOUT.fit))
    ]


def with_ids(labels: Sequence[Label], current: Sequence[Label]) -> list[Label]:
    """Gives an id to each label that was edited in a file. An edit that changes nothing was imported before."""
    opinions = {label.slot: label.opinion() for label in current}

    def changes_nothing(label: Label) -> bool:
        opinion = None if label.verdict == "withdrawn" else label.opinion()
        return opinions.get(label.slot) == opinion

    edits = (label for label in labels if label.id == NO_ID and not changes_nothing(label))
    named = [label.model_copy(update={"id": f"edit-{uuid.uuid4().hex}"}) for label in edits]
    return [label for label in labels if label.id != NO_ID] + named


def _rows(labels: Sequence[Label], ids: ForeignIds) -> Iterator[dict[str, Any]]:
    """`labels` must be in order, oldest first."""
    current = {label.id for label in standing(labels)}
    for label in labels:
        row = label.model_dump(mode="json") | {"current": label.id in current}
        row["foreign_id"] = ids.get((label.run, label.ref))
        yield {name: row[name] for name in COLUMNS}


def _cell(column: str, value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if column in AS_JSON else str(value or "")


def _from_cells(row: Row) -> dict[str, Any]:
    fields: dict[str, Any] = {name: cell.value.removeprefix(delimited.GUARD) for name, cell in row.fields.items()}
    for name in ("tags", "words", "evidence"):
        try:
            fields[name] = json.loads(fields.get(name) or "[]")
        except (ValueError, RecursionError):
            raise row.node.error(f'"{name}" must be a JSON list, such as ["a", "b"]') from None
    return fields | {"fault": fields.get("fault") or None, "decision": fields.get("decision") or False}


def _label(node: Node) -> Label:
    node.get()
    fields = {name: value for name, value in node.value.items() if name in Label.model_fields}
    fields["id"] = fields.get("id") or NO_ID
    fields["created_at"] = fields.get("created_at") or datetime.now(UTC)
    try:
        return Label.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise node.error(": ".join([*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, ")])) from None
