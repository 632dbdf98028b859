"""ShareGPT: `{"conversations": [{"from", "value"}]}`."""

from memcore.formats.builder import ROLES, Builder
from memcore.formats.document import Node
from memcore.model.conversation import Role, Transcript

MORE_ROLES: dict[str, Role] = {"bard": "assistant", "bing": "assistant", "function_call": "tool", "observation": "tool"}


def recognises(node: Node) -> bool:
    return node.has("conversations") and all(turn.has("from") for turn in node.items("conversations")[:1])


def read(node: Node, default_id: str) -> Transcript | None:
    builder = Builder(node, "ShareGPT")
    if system := node.optional_text("system"):
        builder.message(node, text=system, role="system")
    for turn in node.items("conversations"):
        sender = turn["from"].text()
        role = (ROLES | MORE_ROLES).get(sender.lower())
        builder.message(turn, text=turn["value"].text(), role=role or "user", speaker=None if role else sender)
    return None if builder.is_empty else builder.build(node.optional_text("id") or default_id)
