"""LibreChat's JSON export of a chat: a tree, written flat or with each message's `children` inside it."""

from collections.abc import Iterator

from memcore.formats.builder import Builder
from memcore.formats.chats import blocks, citations, trees
from memcore.formats.document import Node
from memcore.model.conversation import Transcript


def recognises(node: Node) -> bool:
    return node.has("conversationId") and (
        node.has("messagesTree") or any(message.has("isCreatedByUser") for message in node.items("messages")[:1])
    )


def read(node: Node, default_id: str) -> Transcript | None:
    builder, options = Builder(node, "LibreChat"), node.get("options")
    blocks.add_instructions(builder, options and options.get("promptPrefix", "system"))
    messages = list(_flat(node.items("messagesTree") or node.items("messages")))
    for message in trees.shown(node, messages, "messageId", "parentMessageId"):
        message.skip("Attachments", len(message.items("files") + message.items("attachments")))
        content = blocks.of(message.get("content")) or blocks.of(message.get("text"))
        said = [] if message.flag("error") else [block for block in content if not _is_error(block)]
        message.skip("Error notices", len(content) - len(said))
        if not (text := "\n".join(blocks.words(said)).strip()):
            continue
        at = message.optional_moment("createdAt")
        if message.flag("isCreatedByUser"):
            builder.message(message, text=text, role="user", at=at)
        else:
            builder.message(message, text=citations.without(text, message), role="assistant", at=at)
    return None if builder.is_empty else builder.build(node.optional_text("title") or default_id)


def _flat(roots: list[Node]) -> Iterator[Node]:
    """Walks depth first, so that the last message is on the branch that LibreChat opens.

    It uses a stack because a chat can be too deep for recursion.
    """
    waiting = roots[::-1]
    while waiting:
        yield (message := waiting.pop())
        waiting += message.items("children")[::-1]


def _is_error(block: Node) -> bool:
    return block.has("type") and block.value["type"] == "error"
