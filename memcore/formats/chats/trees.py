"""Chats in which an edit or a retry starts a new branch. Only one branch was the conversation."""

from collections.abc import Mapping, Sequence

from memcore.formats.document import Node

EDITED_AWAY = "Messages on branches that were edited away"
MISSING_PARENTS = "Links to a message that is not in the file (the previous message is used instead)"
NO_PARENT = "00000000-0000-"
"""Claude and LibreChat give a first message a parent id that starts with this."""


def branch(chat: Node, parents: Mapping[str, str | None], leaf: str | None = None) -> list[str]:
    """Returns the ids from the root down to `leaf`, which defaults to the last message that has no child."""
    with_children = set(parents.values())
    id = leaf or max(reversed(list(parents)), key=lambda each: each not in with_children, default=None)
    walked: dict[str, None] = {}
    while id is not None:
        if id not in parents or id in walked:
            raise chat.error(f'the tree of messages is broken at "{id[:60]}"')
        walked[id] = None
        id = parents[id]
    return list(reversed(walked))


def shown(chat: Node, messages: Sequence[Node], id_key: str, parent_key: str, leaf: str | None = None) -> list[Node]:
    """Returns the branch that the user saw, or all the messages if none names a parent."""
    ids = {message.optional_text(id_key) for message in messages} - {None}
    if not any(message.optional_text(parent_key) in ids for message in messages):
        return list(messages)
    by_id = {message[id_key].text().strip(): message for message in messages}
    if len(by_id) < len(messages):
        raise chat.error(f'two messages have the same "{id_key}"')
    parents: dict[str, str | None] = {}
    for id, message in by_id.items():
        parent = message.optional_text(parent_key)
        if parent_key not in message.value or (parent and parent not in ids and not parent.startswith(NO_PARENT)):
            message.skip(MISSING_PARENTS, bool(parents))
            parent = next(reversed(parents), None)
        parents[id] = parent if parent in ids else None
    kept = branch(chat, parents, leaf)
    chat.skip(EDITED_AWAY, len(messages) - len(kept))
    return [by_id[id] for id in kept]
