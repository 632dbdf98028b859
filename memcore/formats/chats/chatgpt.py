"""ChatGPT's `conversations.json`. Each chat is a tree, of which the user saw one branch."""

from memcore.formats.builder import Builder, read_role
from memcore.formats.chats import citations, trees
from memcore.formats.document import Node
from memcore.model.conversation import Transcript

SPOKEN = ("text", "multimodal_text")


def recognises(node: Node) -> bool:
    return node.has("mapping")


def read(node: Node, default_id: str) -> Transcript | None:
    builder, tree = Builder(node, "ChatGPT"), node["mapping"].fields()
    parents = {id: each.optional_text("parent") for id, each in tree.items()}
    branch = trees.branch(node, parents, node.optional_text("current_node"))
    node.skip(trees.EDITED_AWAY, sum(tree[id].has("message") for id in tree.keys() - set(branch)))
    for message in filter(None, (tree[id].get("message") for id in branch)):
        content = message["content"]
        is_hidden = (metadata := message.get("metadata")) and metadata.flag("is_visually_hidden_from_conversation")
        is_for_a_tool = message.optional_text("recipient") not in (None, "all")
        if content.optional_text("content_type") not in SPOKEN or is_for_a_tool:
            message.skip("Reasoning, tool calls and custom instructions")
        elif (text := _text(content)).strip() and not is_hidden:
            role = read_role(message["author"]["role"])
            text = text if role == "user" else citations.without(text, message)
            builder.message(message, text=text, role=role, at=message.optional_moment("create_time"))
        elif text.strip():
            message.skip("Hidden messages")
    return None if builder.is_empty else builder.build(node.optional_text("title") or default_id)


def _text(content: Node) -> str:
    texts = []
    for part in content.items("parts"):
        if isinstance(part.value, str) or part.has("text"):
            texts.append(part.text() if isinstance(part.value, str) else part["text"].text())
        else:
            part.skip("Attachments")
    return "\n".join(texts)
