"""Reads conversations from the rows of a table, a JSON log or a messenger's export."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from memcore.formats.builder import ROLES, Builder, day_of, role_of
from memcore.formats.chats import chat_layouts, prefixes
from memcore.formats.document import Node
from memcore.formats.fields import Layout, Row
from memcore.model.conversation import Transcript


def layouts(named_fields: Mapping[str, str]) -> Sequence[Layout]:
    """The layouts to try on a file that is not a known export, given the fields that the user named."""
    if not named_fields:
        return chat_layouts.USUAL
    if named_fields.keys() & {"prompt", "response"}:
        return [chat_layouts.EXCHANGES.with_named_fields(named_fields, "prompt")]
    return [chat_layouts.MESSAGES.with_named_fields(named_fields, "text")]


def read(records: Iterable[Node], layout: Layout, format: str, stem: str) -> Iterator[Transcript]:
    for name, rows in conversations(layout.rows(records), stem).items():
        builder, everyone = Builder(rows[0].node, format), set(filter(None, map(speaker_of, rows)))
        for row in rows:
            if reason := _skip_reason(row):
                row.node.skip(reason)
            elif "prompt" in layout.spellings:
                _add_exchange(row, builder)
            else:
                _add_message(row, builder, everyone)
        if not builder.is_empty:
            yield builder.build(name)


def split(messages: Iterable[Node], stem: str) -> dict[str, list[Node]]:
    """Groups a log's messages by conversation, and renames their fields to those that the JSON readers know."""

    def renamed(row: Row) -> Node:
        found = {"speaker": speaker_of(row), "session": row.text("session"), "at": row.text("at")}
        return row.node.holding(row.node.value | {key: value for key, value in found.items() if value})

    rows = chat_layouts.LOGGED.rows(messages)
    return {name: list(map(renamed, some)) for name, some in conversations(rows, stem).items()}


def conversations(rows: Sequence[Row], stem: str) -> dict[str, list[Row]]:
    """Groups rows by conversation or, if none is named, by user. A row that names neither joins the previous one."""
    if meaning := _meaning_of_speaker_field(rows):
        rows = [_with_speaker_as(meaning, row) for row in rows]
    names = [row.text("conversation") for row in rows]
    if not any(names) and _is_with_an_assistant(rows):
        users = {row.text("user") for row in rows if _is_from_a_person(row)}  # leaves out the assistant's own id
        names = [row.text("user") if row.text("user") in users else None for row in rows]
        stem = next(filter(None, names), stem)
    found: dict[tuple[str, str | None], list[Row]] = {}
    name = stem
    for row, given in zip(rows, names, strict=True):
        name = given or name
        found.setdefault((name, row.text("chat_id")), []).append(row)
    uses = Counter(name for name, _ in found)
    return {f"{name} ({id})" if id and uses[name] > 1 else name: some for (name, id), some in found.items()}


def speaker_of(row: Row) -> str | None:
    """The "user" field is the speaker only on a person's rows, because the assistant's rows have the same value."""
    return row.text("speaker") or (row.text("user") if _is_from_a_person(row) else None)


def _is_from_a_person(row: Row) -> bool:
    return role_of(row.text("role") or "") == "user"


def _is_with_an_assistant(rows: Sequence[Row]) -> bool:
    """If every row is from a named person, the people are talking to each other."""
    has_roles = any(row.get("role") or row.get("prompt") for row in rows)
    return has_roles and not all(row.text("speaker") and _is_from_a_person(row) for row in rows)


def _meaning_of_speaker_field(rows: Sequence[Row]) -> str | None:
    """Returns "role" or "user" if the field that was taken for the speaker really holds that.

    It is the role if rows have a separate user field and its values are all roles. It is the chat's user if the
    assistant's rows have the same value as the person's.
    """
    if any(row.get("user") for row in rows):
        gives_only_roles = all(not row.get("role") and (row.text("speaker") or "").lower() in ROLES for row in rows)
        return "role" if gives_only_roles else None
    named = [row for row in rows if (node := row.get("speaker")) and node.path.lower() in ("user", "username")]
    people = {row.text("speaker") for row in named if _is_from_a_person(row)}
    others = {row.text("speaker") for row in named if not _is_from_a_person(row)}
    return "user" if people & others - {None} else None


def _with_speaker_as(meaning: str, row: Row) -> Row:
    return replace(row, fields={meaning if key == "speaker" else key: node for key, node in row.fields.items()})


def _skip_reason(row: Row) -> str | None:
    """Why a row of a messenger's export is left out, or None if it holds its sender's words."""
    if not (kind := row.text("kind")):
        return None
    if kind not in chat_layouts.SPOKEN_KINDS:
        return "Notices"
    if row.get("forwarded"):
        return "Forwarded messages, which are someone else's words"
    return None if _text(row.get("text")).strip() else "Attachments"


def _add_message(row: Row, builder: Builder, everyone: Collection[str]) -> None:
    speaker, role, at = speaker_of(row), row.text("role"), _moment(row)
    if not speaker and not role:
        raise row.node.error("the row has no speaker")
    if not row.get("text"):
        raise row.node.error("the row has no text")
    is_bot = (flag := row.get("is_bot")) and flag.value
    builder.message(
        row.node,
        text=_text(row.get("text")),
        role="assistant" if is_bot else "user" if row.get("kind") else role_of(role or speaker or "", everyone),
        speaker=speaker or (None if (role or "").lower() in ROLES else role),
        id=row.text("id"),
        session=row.text("session") or day_of(at),
        at=at,
    )


def _add_exchange(row: Row, builder: Builder) -> None:
    at = _moment(row)
    session = row.text("session") or day_of(at)
    if prompt := _text(row.get("prompt")):
        builder.message(row.node, text=prompt, role="user", speaker=row.text("user"), session=session, at=at)
    if response := _text(row.get("response")):
        builder.message(row.node, text=response, role="assistant", session=session, at=at)


def _text(node: Node | None) -> str:
    """Text with links or styles in it may come in pieces."""
    if node and isinstance(node.value, list):
        return "".join((piece["text"] if piece.has("text") else piece).text() for piece in node.items())
    return node.text() if node else ""


def _moment(row: Row) -> datetime | None:
    """The date and the time of day may be in separate columns."""
    written = dict.fromkeys(filter(None, map(row.text, ("at", "time"))))
    return prefixes.dated_moment((row.get("at") or row.node).holding(" ".join(written)))
