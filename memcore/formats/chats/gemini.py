"""Gemini: the API's `contents`, bare or in a request, and the file that AI Studio keeps in Drive."""

from memcore.formats.builder import Builder, read_role
from memcore.formats.chats import blocks
from memcore.formats.document import Node
from memcore.model.conversation import Transcript


def is_item(node: Node) -> bool:
    return node.has("parts") and not node.has("content") and not node.has("text")


def recognises(node: Node) -> bool:
    lists = (node[key] for key in ("contents", "messages") if node.has(key))
    return node.has("chunkedPrompt") or any(is_item(turn) for each in lists for turn in blocks.of(each)[:1])


def read(node: Node, default_id: str) -> Transcript | None:
    builder = Builder(node, "Gemini")
    for settings in filter(None, (node, node.get("config"))):
        if (system := settings.get("systemInstruction", "system_instruction")) and system.value:
            blocks.add_instructions(builder, system["parts"] if system.has("parts") else system)
    if prompt := node.get("chunkedPrompt"):
        _read_chunks(prompt, builder)
        drafts = prompt.items("pendingInputs") + node.items("pendingInputs")
        node.skip("Drafts that were never sent", sum(bool(draft.optional_text("text")) for draft in drafts))
    else:
        replies = [candidate["content"] for candidate in node.items("candidates") if candidate.has("content")]
        for number, turn in enumerate(blocks.of(node.get("contents", "messages")) + replies[:1], 1):
            role = read_role(turn["role"]) if turn.optional_text("role") else "user"  # as the API assumes
            at = turn.optional_moment("timestamp", "createTime")
            blocks.add(builder, turn, blocks.of(turn["parts"]), role=role, id=f"m{number}", at=at)
        node.skip("Other candidates for the reply", len(replies[1:]))
        node.skip("Tool definitions", node.has("tools"))
    return None if builder.is_empty else builder.build(default_id)


def _read_chunks(prompt: Node, builder: Builder) -> None:
    for chunk in prompt.items("chunks"):
        # A chunk's "parts" repeat its text, in the pieces in which it was streamed.
        is_whole = chunk.has("text") or chunk.flag("isThought") or not chunk.has("parts")
        if (text := "".join(blocks.words([chunk] if is_whole else chunk.items("parts")))).strip():
            at = chunk.optional_moment("createTime")
            builder.message(chunk, text=text, role=read_role(chunk["role"]), at=at)
