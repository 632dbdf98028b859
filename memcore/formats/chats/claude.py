"""Claude's `conversations.json`. Newer exports hold every branch of a chat."""

from memcore.formats.builder import Builder, read_role
from memcore.formats.chats import blocks, trees
from memcore.formats.document import Node
from memcore.model.conversation import Transcript


def recognises(node: Node) -> bool:
    return node.has("chat_messages")


def read(node: Node, default_id: str) -> Transcript | None:
    builder, leaf = Builder(node, "Claude"), node.optional_text("current_leaf_message_uuid")
    for message in trees.shown(node, node.items("chat_messages"), "uuid", "parent_message_uuid", leaf):
        content = message.items("content") or blocks.of(message.get("text"))
        message.skip("Attachments", len(message.items("attachments") + message.items("files")))
        if text := "\n".join(blocks.words(content)).strip():
            role = read_role(message["sender"])
            builder.message(message, text=text, role=role, at=message.optional_moment("created_at"))
    return None if builder.is_empty else builder.build(node.optional_text("name") or default_id)
