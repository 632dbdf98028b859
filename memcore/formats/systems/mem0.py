"""What Mem0's `add` and `get_all` return, alone or logged with the call's arguments."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from memcore.formats.builder import day_of, read_role
from memcore.formats.chats import openai
from memcore.formats.choices import Cast
from memcore.formats.document import Node
from memcore.formats.metadata import tags_of
from memcore.formats.systems.log import Dump, Log, Logs, split_speaker
from memcore.model.conversation import Message
from memcore.model.history import History, in_order
from memcore.model.tags import Tags, merged

SYSTEM = "Mem0"
ACTIONS = {"ADD": "add", "UPDATE": "update", "DELETE": "delete", "NONE": "update", "NOOP": "update"}
OWNERS = ("user_id", "userId", "agent_id", "run_id", "app_id")


def recognises(node: Node) -> bool:
    if isinstance(node.value, list):
        return any(first.has("memory") and first.has("event") for first in node.items()[:1])
    is_logged_call = node.has("result") and node.has("messages")
    return (node.has("memory") and node.has("id")) or node.has("results") or is_logged_call


def read(dumps: Sequence[Dump]) -> list[History]:
    logs = Logs("Mem0 results")
    listed: list[tuple[datetime | None, Node, str]] = []
    pages = []
    for stem, record in ((dump.stem, record) for dump in dumps for record in dump.records):
        record = record.holding({"results": record.value}) if isinstance(record.value, list) else record
        result = record.get("result") or record
        memories = _memories(result)
        if result.has("relations"):
            result.skip("Graph relations")
        if record.has("messages") or any(memory.has("event") or _is_queued(memory) for memory in memories):
            _read_call(record, memories, logs.of(record, SYSTEM, _owner(record) or stem))
        else:
            listed += [(memory.optional_moment("updated_at", "created_at"), memory, stem) for memory in memories]
            pages += [result] if result.has("count") else []
    is_whole = not _report_missing(pages)
    for at, memory, stem in sorted(listed, key=lambda each: in_order(each[0])):
        log = logs.of(memory, SYSTEM, _owner(memory) or stem)
        log.is_listing |= is_whole and not log.entries
        id, text = memory.optional_text("id"), memory["memory"].text()
        log.change(memory, action="upsert", id=id, text=text, at=at, tags=tags_of(memory))
    return _with_people_in_one_role(logs.histories())


def _memories(result: Node) -> list[Node]:
    if isinstance(result.value, list):
        return result.items()
    return [result] if result.has("memory") else result.items("results") or [result] * _is_queued(result)


def _is_queued(result: Node) -> bool:
    return not result.has("event") and not result.has("memory") and result.has("status")


def _owner(node: Node) -> str | None:
    """The hosted client may be given the owner in `filters`."""
    filters = node.get("filters")
    parts = [node, filters, *filters.items("AND")] if filters else [node]
    return next(filter(None, (part.optional_text(key) for key in OWNERS for part in parts)), None)


def _report_missing(pages: Sequence[Node]) -> int:
    """Returns how many memories are missing. Each page of the hosted `get_all` says how many its listing has."""
    by_total, all_missing = defaultdict(list), 0
    for page in pages:
        by_total[int(page["count"].number())].append(page)
    for total, some in by_total.items():
        if total > 0 and (partial := next((page for page in some if len(page.items("results")) < total), None)):
            here = len({memory.optional_text("id", "memory") for page in some for memory in page.items("results")})
            missing = -here % total if here else total  # two users' listings may have the same total
            partial.skip("Memories on pages of get_all that were not given", missing)
            all_missing += missing
    return all_missing


def _with_people_in_one_role(histories: list[History]) -> list[History]:
    """Mem0 has only two roles, so a chat between two people is added twice, each time with one as the "assistant"."""
    cast = Cast(people={m.speaker for history in histories for m in history.messages if m.role == "user"})
    return [cast.recast_history(history) for history in histories]


def action_of(node: Node) -> str:
    if (action := ACTIONS.get(node.text().upper())) is None:
        raise node.error(f'"{node.text()[:40]}" is not ADD, UPDATE or DELETE')
    return action


def _read_call(record: Node, memories: Sequence[Node], log: Log) -> None:
    # A benchmark passes the time of the dialogue as metadata. The call's own timestamp is when the benchmark ran.
    metadata = record.get("metadata")
    at = (metadata and metadata.optional_moment("timestamp")) or record.optional_moment("timestamp")
    tags = tags_of(record)
    if messages := record.get("messages"):
        _read_messages(messages, at, tags, log)
    for memory in memories:
        if _is_queued(memory):
            memory.skip("Calls that the hosted service had only queued, whose memories are not in the file")
            continue
        log.change(
            memory,
            action=action_of(memory["event"]),
            id=memory.optional_text("id"),
            text=(memory.get("data") or memory).optional_text("memory"),
            previous=memory.optional_text("previous_memory"),
            at=at,
            tags=merged(tags, tags_of(memory)),
        )


def _read_messages(node: Node, at: datetime | None, tags: Tags, log: Log) -> None:
    messages = node.items() if isinstance(node.value, list) else [node]
    messages = [
        each.holding({"role": "user", "content": each.value}) if isinstance(each.value, str) else each
        for each in messages
    ]
    spoken = [split_speaker(openai.text_of(message)) for message in messages]
    is_named = all(name for name, _ in spoken)
    said = [text if is_named else openai.text_of(message) for message, (_, text) in zip(messages, spoken, strict=True)]
    # Many agents pass the whole chat again on each turn.
    before = [entry.text for entry in log.entries if isinstance(entry, Message)][-len(said) :] if said[2:] else []
    repeated = next((n for n in range(min(len(before), len(said) - 1), 0, -1) if before[-n:] == said[:n]), 0)
    node.skip("Messages repeated in a later call", repeated)
    for message, (name, _), text in list(zip(messages, spoken, said, strict=True))[repeated:]:
        log.message(
            message,
            text=text,
            role=read_role(message["role"]),
            speaker=name if is_named else message.optional_text("name"),
            session=day_of(at),
            at=at,
            tags=tags,
        )
