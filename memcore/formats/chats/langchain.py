"""LangChain's messages, as `messages_to_dict`, `dumpd` or `model_dump` writes them."""

from memcore.formats.builder import Builder, read_role
from memcore.formats.chats import blocks
from memcore.formats.chats.blocks import Kind
from memcore.formats.chats.native import read_questions_and_gold
from memcore.formats.document import Node
from memcore.model.conversation import Transcript

TYPES = ("human", "ai", "system", "tool", "function", "chat", "remove")


def is_item(node: Node) -> bool:
    return node.has("type") and _type(node) in TYPES and _fields(node).has("content")


def recognises(node: Node) -> bool:
    messages = node.items("messages") if node.has("messages") else []
    unlike_openai = [message for message in messages if not message.has("role")]
    return bool(unlike_openai) and all(map(is_item, unlike_openai))


def read(node: Node, default_id: str) -> Transcript:
    builder = Builder(node, "LangChain")
    for number, message in enumerate(node.items("messages"), 1):
        fields = _fields(message)
        role = fields.get("role") or message["type"].holding(_type(message))
        if role.value == "remove":
            message.skip("Requests to remove a message")
            continue
        fields.skip(Kind.CALL.value, len(fields.items("tool_calls")))
        if content := [block for block in blocks.of(fields["content"]) if block.value != ""]:
            id, speaker = fields.optional_text("id") or f"m{number}", fields.optional_text("name")
            at = fields.optional_moment("at", "timestamp", "created_at")
            blocks.add(builder, message, content, role=read_role(role), speaker=speaker, id=id, at=at)
    read_questions_and_gold(node, builder)
    return builder.build(node.optional_text("id") or default_id)


def _fields(message: Node) -> Node:
    return message.get("kwargs", "data") or message


def _type(message: Node) -> str:
    """Returns "ai" for the type "ai" and for the classes "AIMessage" and "AIMessageChunk", and so on."""
    path = message.items("id") if message.has("lc") else []
    name = str(path[-1].value if path else message["type"].value)
    return name.removesuffix("Chunk").removesuffix("Message").lower()
