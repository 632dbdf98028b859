"""Slack's export: a folder for each channel, a file for each day, and the names in `users.json`."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from memcore.formats.builder import Builder, day_of
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source
from memcore.model.conversation import Transcript

DAY_FILE = re.compile(r"(?:.*/)?(?P<channel>[^/]+)/\d{4}-\d\d-\d\d\.json")
MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
SPOKEN = (None, "bot_message", "file_share", "me_message", "thread_broadcast")


def channels(members: Mapping[str, Source], context: Context) -> Iterator[Node]:
    """Yields each channel of an archive, in the shape that `read` takes."""
    lists = (member for path, member in members.items() if PurePosixPath(path).name == "users.json")
    users = [user for member in lists for user in member.records(context)]
    days = defaultdict(list)
    for path, member in members.items():
        if found := DAY_FILE.fullmatch(path):
            days[found["channel"]].append(member)
    for channel, files in days.items():
        messages = [message for file in files for message in file.records(context)]
        yield Node({"id": f"#{channel}", "messages": messages, "users": users}, files[0].name, context=context)


def recognises(node: Node) -> bool:
    return node.has("messages") and any(
        message.has("ts") and message.has("type") for message in node.items("messages")[:1]
    )


def read(node: Node, default_id: str) -> Transcript | None:
    builder, users = Builder(node, "Slack"), {user["id"].text(): user for user in node.items("users")}

    def name_of(id: str) -> str:
        return (users[id].optional_text("real_name", "name") if id in users else None) or id

    def plain(found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        return name_of(target) if sign == "@" and target in users else ("#" if sign == "#" else "") + (label or target)

    for message in sorted(node.items("messages"), key=lambda message: message["ts"].number()):
        message.skip("Attachments", len(message.items("files")))
        if message.optional_text("subtype") not in SPOKEN:
            message.skip("Notices, such as who joined")
        elif text := message.optional_text("text"):
            id = message.optional_text("user", "username", "bot_id") or "Someone"
            profile = message.get("user_profile")
            is_bot = message.has("bot_id") or (id in users and users[id].flag("is_bot"))
            at = (at := message["ts"].moment()) and _in_users_time_zone(at, users.get(id))
            builder.message(
                message,
                text=html.unescape(MARKUP.sub(plain, text)),
                role="assistant" if is_bot else "user",
                speaker=(id not in users and profile and profile.optional_text("real_name")) or name_of(id),
                session=day_of(at),
                at=at,
            )
    return None if builder.is_empty else builder.build(node.optional_text("id") or default_id)


def _in_users_time_zone(at: datetime, user: Node | None) -> datetime:
    """The day that a user means by "yesterday" depends on their time zone."""
    with suppress(KeyError, ValueError, OSError):
        if user and (zone := user.optional_text("tz")):
            return at.astimezone(timezone(at.astimezone(ZoneInfo(zone)).utcoffset() or timedelta()))
    return at
