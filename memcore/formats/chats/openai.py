"""Message lists in the style of OpenAI's and Anthropic's APIs: `{"messages": [{"role", "content"}]}`."""

import json

from memcore.formats.builder import Builder, read_role
from memcore.formats.chats import blocks
from memcore.formats.chats.blocks import Kind
from memcore.formats.chats.native import read_questions_and_gold
from memcore.formats.document import Node
from memcore.model.conversation import Transcript


def recognises(node: Node) -> bool:
    return node.has("messages") and any(message.has("content") for message in node.items("messages"))


def read(node: Node, default_id: str) -> Transcript:
    builder = Builder(node, "OpenAI")
    blocks.add_instructions(builder, node.get("system"))
    for number, message in enumerate(node["messages"].items(), 1):
        read_message(message, builder, number)
    node.skip("Tool definitions", node.has("tools"))
    read_questions_and_gold(node, builder)
    return builder.build(node.optional_text("id") or default_id)


def read_message(message: Node, builder: Builder, number: int) -> None:
    """A message with no id is named by its `number` in the list, so that a question's "after" can refer to it."""
    blocks.add(
        builder,
        message,
        _content(message),
        role=read_role(message["role"]),
        speaker=message.optional_text("name", "speaker"),
        id=message.optional_text("id") or f"m{number}",
        session=message.optional_text("session"),
        at=message.optional_moment("at", "timestamp", "created_at"),
    )
    message.skip(Kind.CALL.value, message.has("content") and bool(message.value.get("tool_calls")))
    message.skip(Kind.REASONING.value, bool(message.value.get("reasoning_content") or message.value.get("reasoning")))


def text_of(message: Node) -> str:
    return "\n".join(blocks.words(_content(message), marks_attachments=True))


def _content(message: Node) -> list[Node]:
    if (content := message.get("content", "refusal")) is not None:
        return blocks.of(content)
    if (calls := message.get("tool_calls", "function_call")) is not None:
        return [calls.holding(json.dumps(calls.value))]
    if "content" in message.value:
        return []
    raise message.error('"content" is missing')
