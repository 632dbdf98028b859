"""A plain list of memories, in JSON or a table, either with its messages or in a file of its own."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from memcore.formats import fields
from memcore.formats.chats.json_chats import has_its_own_reader, read_messages
from memcore.formats.document import Node
from memcore.formats.fields import Layout, Row
from memcore.formats.hints import UnknownFieldsError
from memcore.formats.metadata import tags_of
from memcore.formats.systems.log import Dump, Logs
from memcore.model.errors import InputError
from memcore.model.history import History, in_order

FORMAT = "list of memories"
USERS = ("user_id", "user", "username", "owner", "customer_id", "metadata.user_id")
LISTED = Layout(
    "Listed",
    {
        "memory": ("memory", "memories", "fact", "facts", "memory_text", "text", "content"),
        "id": ("memory_id", "id"),
        "user": USERS,
        "at": ("updated_at", "created_at", "timestamp", "at", "date"),
    },
    needs=[["memory"]],
)
SYSTEMS = (
    # Its "timestamp" is when the thing happened, not when it was stored.
    Layout("SimpleMem", {"memory": ["lossless_restatement"], "id": ["entry_id"], "user": USERS}, needs=[["memory"]]),
    Layout(
        "A-Mem",
        {"memory": ["content"], "id": ["id"], "at": ["timestamp"], "mark": ["evolution_history", "retrieval_count"]},
        needs=[["memory"], ["mark"]],
    ),
    Layout(
        "LightMem",
        {"memory": ["memory", "payload.memory"], "id": ["id"], "at": ["time_stamp", "payload.time_stamp"]},
        needs=[["memory"], ["at"]],
    ),
)
SPEAKER = re.compile(r"(?i)(?:speaker|sender|author|role|from|ts)(?:[._ ]?name)?")


def recognises(node: Node) -> bool:
    return isinstance(node.value, str) or node.has("memories") or node.has("memory") or bool(_layout_in(node))


def is_of_a_system(node: Node) -> bool:
    return any(_layout_of(each) in SYSTEMS for each in (node, *fields.unwrapped([node])[:1]))


def fit(header: Sequence[str]) -> int:
    return max(layout.fit(header) for layout in (*SYSTEMS, LISTED))


def with_named_fields(named_fields: Mapping[str, str]) -> Layout:
    renamed = {"memory" if key == "text" else key: path for key, path in named_fields.items()}
    return LISTED.with_named_fields(renamed, "memory")


def read(dumps: Sequence[Dump]) -> list[History]:
    return [history for dump in dumps for history in _read(dump)]


def histories(records: Sequence[Node], name: str, layout: Layout | None = None) -> list[History]:
    """Returns one history for each user that the records name, or else one called `name`."""
    records = [each if isinstance(each.value, dict) else each.holding({"memory": each.text()}) for each in records]
    if not records:
        return []
    if not (layout.fits(records[0]) if layout else _layout_of(records[0])):
        records = fields.unwrapped(records)
    if not (layout := layout or _layout_of(records[0])) or not layout.fits(records[0]):
        raise UnknownFieldsError(records[0].place, fields.paths(records[0]))
    rows, logs = layout.rows(records), Logs(FORMAT, is_listing=True)
    users, times = {row.text("user") for row in rows}, _times(rows)
    if len(named := users - {None}) == 1:
        name = named.pop() or name
    elif named and None in users:
        rows[0].node.context.note(f'Memories that name no user are in a run of their own, "{name}".')
    timed = list(zip(times, rows, strict=True))
    for at, row in sorted(timed, key=lambda each: in_order(each[0])) if all(times) else timed:
        log = logs.of(row.node, layout.name, row.text("user") or name)
        for text in _texts(row):
            log.change(row.node, action="add", id=row.text("id"), text=text, at=at, tags=tags_of(row.node))
    return [_without_repeated_ids(history) for history in logs.histories()]


def _read(dump: Dump) -> list[History]:
    if not dump.records[0].has("memories"):
        return histories(dump.records, dump.stem)
    found = []
    for number, record in enumerate(dump.records, 1):
        name = record.optional_text("id", *USERS) or (f"{dump.stem} {number}" if dump.records[1:] else dump.stem)
        listed = record["memories"]
        some = histories(listed.items() if isinstance(listed.value, list) else [listed], name)
        if record.has("messages"):
            some = some or [History(name=name, system=LISTED.name, format=FORMAT, entries=(), is_listing=True)]
            some = [history.during(read_messages(record, name)) for history in some]
        found += [history.tagged(tags_of(record)) for history in some]
    return found


def _layout_in(record: Node) -> Layout | None:
    """The layout of the record, or of the records that it wraps. Returns None for a chat."""
    for each in (record, *fields.unwrapped([record])[:1]):
        if has_its_own_reader(each) and not each.has("memory"):
            return None
        is_spoken = any(map(SPEAKER.fullmatch, each.value)) or (each.has("content") and each.has("conversation_id"))
        if (layout := _layout_of(each)) and not (is_spoken and layout is LISTED):
            return layout
    return None


def _layout_of(record: Node) -> Layout | None:
    return next((layout for layout in (*SYSTEMS, LISTED) if layout.fits(record)), None)


def _times(rows: Sequence[Row]) -> list[datetime | None]:
    """Times are optional in a list, so an unreadable one gives a note and not an error."""
    try:
        return [row.moment("at") for row in rows]
    except InputError as error:
        rows[0].node.context.note(f"The memories' times are not used. {error}")
        return [None] * len(rows)


def _texts(row: Row) -> list[str]:
    node = row.get("memory")
    texts = [each.text().strip() for each in (node.items() if isinstance(node.value, list) else [node])] if node else []
    if not node or not all(texts):
        raise row.node.error("the memory has no text")
    return texts


def _without_repeated_ids(history: History) -> History:
    """Drops the ids if any repeats. In a list that is not an update: ids may be messages', or restart each day."""
    ids = [entry.id for entry in history.entries if entry.id]
    if len(set(ids)) == len(ids):
        return history
    return history.model_copy(update={"entries": tuple(e.model_copy(update={"id": None}) for e in history.entries)})
