"""A Claude Code session: a tree with one node per line. Most lines of type "user" were not typed by a person."""

import re

from memcore.formats.builder import Builder
from memcore.formats.chats import blocks, trees
from memcore.formats.document import Node
from memcore.model.conversation import Transcript

SIDE_FILE = re.compile(r"(?:.*/)?(?:sessions-index\.json|[\da-f-]{36}/(?:subagents|tool-results)/.*)")
"""Matches the files in a project's folder that are not sessions."""
INJECTED = "Commands, notices and context that the program added"
FLAGS = {"isCompactSummary": "Summaries of earlier messages", "isMeta": INJECTED, "isApiErrorMessage": INJECTED}
INJECTED_TEXT = re.compile(
    r"""(?:^|(?<=>))[ \t]*<(
        system-reminder | task-notification | teammate-message | user-prompt-submit-hook
        | ide_\w+ | (?:local-)?command-\w+ | bash-(?:input|stdout|stderr)
    )(?:\ [^<>]*)?>.*?(?:</\1>|\Z)
    | ^\[Request\ interrupted\ by\ user[^\]\n]*\]$""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
MEMORY_TAG = re.compile(r"</?user-memory-input>")


def is_item(node: Node) -> bool:
    if not node.has("type") or any(map(node.has, ("role", "speaker", "text"))):
        return False
    is_of_a_session = any(map(node.has, ("sessionId", "leafUuid", "snapshot")))
    has_words = (node.has("message") or node.has("content")) and not node.has("operation")
    return "parentUuid" in node.value or (is_of_a_session and not has_words)


def recognises(node: Node) -> bool:
    lines = node.items("messages") if node.has("messages") else []
    has_dialogue = any(is_item(line) and line.has("message") for line in lines)
    return has_dialogue or (bool(lines) and all(map(is_item, lines)))


def read(node: Node, default_id: str) -> Transcript | None:
    builder, lines = Builder(node, "Claude Code"), _main_lines(node)
    spoken = {id: line for id, line in lines.items() if _content(line)}
    branch = dict.fromkeys(trees.branch(node, _parents(lines), next(reversed(spoken), None)))
    sessions: dict[str | None, str] = {}
    for id, line in lines.items():
        if id not in spoken:
            line.skip("Records that are not messages")
        elif (text := _text(line)) and id not in branch:
            line.skip(trees.EDITED_AWAY)
        elif text:
            builder.message(
                line,
                text=text,
                role="assistant" if line["type"].text() == "assistant" else "user",
                session=sessions.setdefault(line.optional_text("sessionId"), str(len(sessions) + 1)),
                at=line.optional_moment("timestamp"),
            )
    return None if builder.is_empty else builder.build(default_id)


def _main_lines(node: Node) -> dict[str, Node]:
    lines: dict[str, Node] = {}
    for line in node.items("messages"):
        if line.flag("isSidechain"):
            line.skip("Lines of subagents")
        elif (id := line.optional_text("uuid")) is None:
            line.skip("Records that are not messages")
        elif lines.setdefault(id, line) is not line:
            line.skip("Duplicate lines")
    return lines


def _parents(lines: dict[str, Node]) -> dict[str, str | None]:
    """Compacting or resuming breaks the chain of parents. The file is append-only, so the previous line stands in."""
    parents: dict[str, str | None] = {}
    for id, line in lines.items():
        parent, before = line.optional_text("parentUuid", "logicalParentUuid"), next(reversed(parents), None)
        if before and parent not in parents:
            line.skip(trees.MISSING_PARENTS, parent is not None)
            is_new_session = line.optional_text("sessionId") != lines[before].optional_text("sessionId")
            if parent or is_new_session or line.optional_text("subtype") == "compact_boundary":
                parent = before
        parents[id] = parent if before else None
    return parents


def _content(line: Node) -> Node | None:
    if line.optional_text("type") in ("user", "assistant"):
        return line["message"].get("content")
    # What a person types while the agent is at work is filed as an attachment.
    if (attachment := line.get("attachment")) and attachment.optional_text("type") == "queued_command":
        return attachment.get("prompt")
    return None


def _text(line: Node) -> str:
    if reason := _skip_reason(line):
        line.skip(reason)
        return ""
    text = "\n".join(blocks.words(blocks.of(_content(line))))
    if line["type"].text() != "assistant":
        text, count = INJECTED_TEXT.subn("", MEMORY_TAG.sub("", text))
        line.skip(INJECTED, count)
    return text.strip()


def _skip_reason(line: Node) -> str | None:
    body = line.get("attachment") or line["message"]
    origin = line.get("origin") or body.get("origin")
    if body.optional_text("model") == "<synthetic>" or (origin and origin.optional_text("kind") not in (None, "human")):
        return INJECTED
    return next((reason for flag, reason in FLAGS.items() if line.flag(flag) or body.flag(flag)), None)
