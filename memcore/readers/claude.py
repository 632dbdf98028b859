"""Claude's `conversations.json`."""

from memcore.model.conversation import Transcript
from memcore.readers.builder import Builder, read_role
from memcore.readers.document import Node


def recognises(node: Node) -> bool:
    return node.has("chat_messages")


def read(node: Node, default_id: str) -> Transcript | None:
    builder = Builder(node, "Claude")
    for message in node.items("chat_messages"):
        blocks = message.items("content")
        texts = [block.optional_text("text") or "" for block in blocks if block.optional_text("type") == "text"]
        message.skip("Reasoning and tool calls", len(blocks) - len(texts))
        message.skip("Attachments", len(message.items("attachments") + message.items("files")))
        if text := "\n".join(texts).strip() if blocks else message.optional_text("text"):
            role = read_role(message["sender"])
            builder.message(message, text=text, role=role, speaker=None, at=message.optional_moment("created_at"))
    return None if builder.is_empty else builder.build(node.optional_text("name") or default_id)
