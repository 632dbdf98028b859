"""A Codex rollout file. The dialogue is read from its events; the items sent to the model only repeat it."""

import re
from typing import NamedTuple

from memcore.formats.builder import Builder
from memcore.formats.chats import blocks
from memcore.formats.chats.blocks import Kind
from memcore.formats.document import Node
from memcore.model.conversation import Role, Transcript

LINES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
ROLES: dict[str | None, Role] = {
    "user_message": "user",
    "agent_message": "assistant",
    "UserMessage": "user",
    "AgentMessage": "assistant",
}
INJECTED = "Context that the program added"
COPIES = "Copies of the messages, and context sent with them"
EDITOR_CONTEXT = re.compile(r"\A\s*[#<].*?^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)


class _Turn(NamedTuple):
    line: Node
    type: str | None
    text: str


def is_item(node: Node) -> bool:
    return node.has("payload") and node.value.get("type") in LINES


def recognises(node: Node) -> bool:
    return node.has("messages") and any(map(is_item, node.items("messages")[:1]))


def read(node: Node, default_id: str) -> Transcript | None:
    builder, lines = Builder(node, "Codex"), node.items("messages")
    if (source := lines[0]["payload"].get("source")) and source.has("subagent"):  # its "user" is another agent
        lines[0].skip("Lines of subagents", len(lines))
        return None
    for line, type, text in _dialogue(lines):
        if text:
            builder.message(line, text=text, role=ROLES[type], at=line.optional_moment("timestamp"))
    return None if builder.is_empty else builder.build(default_id)


def _dialogue(lines: list[Node]) -> list[_Turn]:
    dialogue: list[_Turn] = []
    for line in lines:
        if line.optional_text("type") != "event_msg":
            line.skip(_skip_reason(line))
            continue
        event = line["payload"]
        event = event["item"] if event.optional_text("type") == "item_completed" else event
        if (type := event.optional_text("type")) == "thread_rolled_back":
            _roll_back(dialogue, event)
        elif type not in ROLES:
            line.skip("Records that are not messages")
        elif event.optional_text("kind") not in (None, "plain"):
            line.skip(INJECTED)
        elif _repeats(said := _Turn(line, type, _text(event, ROLES[type])), dialogue):
            line.skip(COPIES)
        else:
            dialogue.append(said)
    return dialogue


def _text(event: Node, role: Role) -> str:
    event.skip(Kind.ATTACHMENT.value, len(event.items("images") + event.items("local_images")))
    text = "\n".join(blocks.words(blocks.of(event.get("message", "content", "text"))))
    if role == "user":
        text, count = EDITOR_CONTEXT.subn("", text)
        event.skip(INJECTED, count)
    return text.strip()


def _repeats(said: _Turn, dialogue: list[_Turn]) -> bool:
    """Some versions write each message as both kinds of event."""
    last = dialogue[-1] if dialogue else said
    return last.type != said.type and (ROLES[last.type], last.text) == (ROLES[said.type], said.text)


def _roll_back(dialogue: list[_Turn], event: Node) -> None:
    turns = event["num_turns"].number()
    while dialogue and turns > 0:
        turns -= ROLES[dialogue.pop().type] == "user"
        event.skip("Messages that were rolled back")


def _skip_reason(line: Node) -> str:
    """What the preview calls a line that is not an event."""
    if line.optional_text("type") != "response_item":
        return "Records that are not messages"
    kind = blocks.kind_of(line["payload"])
    return kind.value if kind in (Kind.REASONING, Kind.CALL, Kind.RESULT) else COPIES
