"""The inputs of `check` and `grade`."""

from pathlib import Path

from memcore.formats.builder import limit_length
from memcore.formats.chats.json_chats import read_messages
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source
from memcore.model.conversation import Conversation

MAX_TEXT_CHARACTERS = 20_000


def read_claims(path: Path) -> list[tuple[Conversation, list[str]]]:
    """Reads conversations that each come with memories to check: `{"id", "messages", "memories"}`."""
    return [
        (read_messages(node, str(number)).conversation, list(map(_text, node["memories"].items())))
        for number, node in enumerate(_records(path), 1)
    ]


def read_attempts(path: Path) -> list[tuple[str, str | None, str | None]]:
    """Reads `{"question", "gold", "answer"}` records. Null stands for no answer."""
    return [(_text(node["question"]), _nullable(node, "gold"), _nullable(node, "answer")) for node in _records(path)]


def _records(path: Path) -> list[Node]:
    return list(Source.at(path).records(Context()))


def _nullable(node: Node, key: str) -> str | None:
    return None if node.value.get(key, "") is None else _text(node[key])


def _text(node: Node) -> str:
    limit_length(node, "text", node.text(), MAX_TEXT_CHARACTERS)
    return node.text()
