"""A conversation as CSV: a row for each message."""

import re

from memcore.model.conversation import Transcript
from memcore.readers import tables
from memcore.readers.builder import ROLES, Builder, day_of, role_of
from memcore.readers.context import Context
from memcore.readers.document import Node
from memcore.readers.sources import Source

COLUMNS = {
    "text": ("text", "content", "message", "message_text", "body", "utterance", "msg"),
    "speaker": (
        "speaker",
        "speaker_name",
        "sender",
        "sender_name",
        "author",
        "name",
        "from",
        "username",
        "user",
        "role",
    ),
    "role": ("role",),
    "at": ("at", "timestamp", "datetime", "created_at", "sent_at", "date", "time"),
    "time": ("time",),
    "id": ("id", "message_id"),
    "session": ("session", "session_id"),
    "conversation": ("conversation", "conversation_id", "chat", "chat_id", "thread", "thread_id", "dialogue_id"),
}
NEEDED = ("speaker", "text")


def recognises(source: Source) -> bool:
    return tables.has_header(source.opening, COLUMNS, NEEDED)


def read(source: Source, context: Context) -> list[Transcript]:
    builders: dict[str, Builder] = {}
    name = source.stem
    for row in tables.rows(source, context, COLUMNS, NEEDED):
        name = row.optional_text("conversation") or name  # often given only where it changes
        _add(row, builders.setdefault(name, Builder(row, "CSV")))
    return [builder.build(id) for id, builder in builders.items()]


def _add(row: Node, builder: Builder) -> None:
    speaker, role = row.optional_text("speaker"), row.optional_text("role")
    if not speaker and not role:
        raise row.error("the row has no speaker")
    written = dict.fromkeys(filter(None, map(row.optional_text, ("at", "time"))))
    is_only_a_time = len(written) == 1 and re.fullmatch(
        r"\d\d?:\d\d(:\d\d)?( ?[ap]m)?", next(iter(written)), re.IGNORECASE
    )
    if is_only_a_time:
        row.skip("Times of day that have no date")
    at = None if is_only_a_time else row.holding(" ".join(written)).moment()
    is_named_by_role = speaker == role
    builder.message(
        row,
        text=row["text"].text(),
        role=role_of(role or speaker or ""),
        speaker=None if is_named_by_role and (role or "").lower() in ROLES else speaker,
        id=row.optional_text("id"),
        session=row.optional_text("session") or day_of(at),
        at=at,
    )
