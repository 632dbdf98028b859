"""Conversations from rows: of a table, of a JSON log, or of a messenger's export."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from memcore.formats.builder import ROLES, Builder, day_of, role_of
from memcore.formats.chats import chat_layouts
from memcore.formats.document import Node
from memcore.formats.fields import Layout, Row
from memcore.model.conversation import Transcript

TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d)?( ?[ap]m)?", re.IGNORECASE)


def layouts(told: Mapping[str, str]) -> Sequence[Layout]:
    """Those that a file of no known export may have, given the fields that the user named."""
    if not told:
        return chat_layouts.USUAL
    is_paired = told.keys() & {"prompt", "response"}
    return [
        chat_layouts.EXCHANGES.told_of(told, "prompt") if is_paired else chat_layouts.MESSAGES.told_of(told, "text")
    ]


def read(records: Iterable[Node], layout: Layout, format: str, stem: str) -> Iterator[Transcript]:
    for name, rows in conversations(layout.rows(records), stem).items():
        builder, everyone = Builder(rows[0].node, format), set(filter(None, map(speaker_of, rows)))
        for row in rows:
            if what := _left_out(row):
                row.node.skip(what)
            elif "prompt" in layout.spellings:
                _add_exchange(row, builder)
            else:
                _add_message(row, builder, everyone)
        if not builder.is_empty:
            yield builder.build(name)


def split(messages: Iterable[Node], stem: str) -> dict[str, list[Node]]:
    """A log of messages that another reader will read, by conversation, and with the field names that it knows."""

    def renamed(row: Row) -> Node:
        found = {"speaker": speaker_of(row), "session": row.text("session"), "at": row.text("at")}
        return row.node.holding(row.node.value | {key: value for key, value in found.items() if value})

    rows = chat_layouts.LOGGED.rows(messages)
    return {name: list(map(renamed, some)) for name, some in conversations(rows, stem).items()}


def conversations(rows: Sequence[Row], stem: str) -> dict[str, list[Row]]:
    """By their conversation or, if they name none, by their user. Either is often given only where it changes."""
    if meaning := _true_meaning_of_speaker(rows):
        rows = [_with_speaker_as(meaning, row) for row in rows]
    names = [row.text("conversation") for row in rows]
    if not any(names) and _is_with_an_assistant(rows):
        users = {row.text("user") for row in rows if _is_a_persons(row)}  # the assistant may have an id of its own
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
    """A row's user is its speaker only if a person speaks: the assistant's rows have the same."""
    return row.text("speaker") or (row.text("user") if _is_a_persons(row) else None)


def _is_a_persons(row: Row) -> bool:
    return role_of(row.text("role") or "") == "user"


def _is_with_an_assistant(rows: Sequence[Row]) -> bool:
    """People who have names, and whom no assistant answers, are talking to each other."""
    has_roles = any(row.get("role") or row.get("prompt") for row in rows)
    return has_roles and not all(row.text("speaker") and _is_a_persons(row) for row in rows)


def _true_meaning_of_speaker(rows: Sequence[Row]) -> str | None:
    """Beside a user, a "sender" may only give the role. And a "user" that the assistant has too owns the chat."""
    if any(row.get("user") for row in rows):
        gives_only_roles = all(not row.get("role") and (row.text("speaker") or "").lower() in ROLES for row in rows)
        return "role" if gives_only_roles else None
    named = [row for row in rows if (node := row.get("speaker")) and node.path.lower() in ("user", "username")]
    people, others = ({row.text("speaker") for row in named if _is_a_persons(row) == kind} for kind in (True, False))
    return "user" if people & others - {None} else None


def _with_speaker_as(meaning: str, row: Row) -> Row:
    return replace(row, fields={meaning if key == "speaker" else key: node for key, node in row.fields.items()})


def _left_out(row: Row) -> str | None:
    """What a row of a messenger's export is, if it is not its sender's words."""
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
        builder.message(row.node, text=response, role="assistant", speaker=None, session=session, at=at)


def _text(node: Node | None) -> str:
    """Text with links or styles in it may come in pieces."""
    if node and isinstance(node.value, list):
        return "".join((piece["text"] if piece.has("text") else piece).text() for piece in node.items())
    return node.text() if node else ""


def _moment(row: Row) -> datetime | None:
    """A date and a time of day may have a column each."""
    if not (written := dict.fromkeys(filter(None, map(row.text, ("at", "time"))))):
        return None
    if TIME_OF_DAY.fullmatch(text := " ".join(written)):
        row.node.skip("Times of day that have no date")
        return None
    return (row.get("at") or row.node).holding(text).moment()
