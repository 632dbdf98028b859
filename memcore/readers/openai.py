"""OpenAI-style message lists: `{"messages": [{"role", "content"}]}`."""

import json

from memcore.model.conversation import Transcript
from memcore.readers.builder import Builder, read_role
from memcore.readers.document import Node
from memcore.readers.native import read_questions_and_gold


def recognises(node: Node) -> bool:
    return node.has("messages") and any(message.has("content") for message in node.items("messages"))


def read(node: Node, default_id: str) -> Transcript:
    builder = Builder(node, "OpenAI")
    for message in node["messages"].items():
        builder.message(
            message,
            text=text_of(message),
            role=read_role(message["role"]),
            speaker=message.optional_text("name", "speaker"),
            id=message.optional_text("id"),
            session=message.optional_text("session"),
            at=message.optional_moment("at", "timestamp", "created_at"),
        )
    read_questions_and_gold(node, builder)
    return builder.build(node.optional_text("id") or default_id)


def text_of(message: Node) -> str:
    if (content := message.get("content", "refusal")) is not None:
        parts = content.items() if isinstance(content.value, list) else [content]
        return "\n".join(map(_part, parts))
    if (calls := message.get("tool_calls", "function_call")) is not None:
        return json.dumps(calls.value)
    if "content" in message.value:
        return ""
    raise message.error('"content" is missing')


def _part(part: Node) -> str:
    """A part's text, or for an image, a sound or a file, a note that one was there."""
    if not isinstance(part.value, dict):
        return part.text()
    return text.text() if (text := part.get("text", "refusal")) else f"[{part['type'].text()}]"
