"""Conversations that each come with memories to check: `{"id", "messages", "memories"}`."""

from pathlib import Path

from memcore.model.conversation import Conversation
from memcore.readers import load, read_conversation
from memcore.readers.document import parse


def read_claims(path: Path) -> list[tuple[Conversation, list[str]]]:
    values = parse(load(path), str(path))
    nodes = [node for value in values for node in (value.items() if isinstance(value.value, list) else [value])]
    return [
        (
            read_conversation(node, str(number)).conversation,
            [memory.text() for memory in node["memories"].items()],
        )
        for number, node in enumerate(nodes, 1)
    ]
