"""Letta's agent file (.af): each agent's messages, its archival memories, and the final state of its blocks."""

import json
from collections.abc import Sequence
from contextlib import suppress

from memcore.formats.builder import day_of
from memcore.formats.chats import openai
from memcore.formats.document import Node
from memcore.formats.systems import notes
from memcore.formats.systems.log import Dump, Log, Logs
from memcore.model.history import History


def recognises(node: Node) -> bool:
    node = _decoded(node)
    return (node.has("agents") and node.has("blocks")) or (node.has("core_memory") and node.has("messages"))


def read(dumps: Sequence[Dump]) -> list[History]:
    logs = Logs("Letta agent file", is_listing=True)
    for dump in dumps:
        for file in map(_decoded, dump.records):
            blocks = {block["id"].text(): block for block in file.items("blocks")}
            for agent in file.items("agents") or [file]:  # the first version of the format holds one agent
                log = logs.of(agent, "Letta", agent.optional_text("name") or dump.stem)
                for message in agent.items("messages"):
                    _read_message(message, log)
                own = [blocks[id.text()] for id in agent.items("block_ids") if id.text() in blocks]
                for block in own + agent.items("core_memory"):
                    _read_block(block, log)
    return logs.histories()


def _read_message(message: Node, log: Log) -> None:
    role, at, calls = message["role"].text(), message.optional_moment("created_at"), message.items("tool_calls")
    text = openai.text_of(message) if message.has("content") else ""
    if role == "user" and (packed := _decoded(message.holding(text))).has("type"):
        text = packed.value.get("message", "") if packed.value["type"] == "user_message" else ""
    if text and (role == "user" or (role == "assistant" and not calls)):
        log.message(message, text=text, role=role, session=day_of(at), at=at)
    else:
        message.skip("System prompts, heartbeats, reasoning and tools' replies", bool(text))
    for function in (call["function"] for call in calls):
        name, arguments = function["name"].text(), _decoded(function["arguments"])
        if name == "send_message" and arguments.has("message"):
            said = arguments["message"].text()
            log.message(message, text=said, role="assistant", session=day_of(at), at=at)
        elif name == "archival_memory_insert" and arguments.has("content"):
            log.change(message, action="add", text=arguments["content"].text(), at=at)
        else:
            message.skip("Other tool calls, among them edits to blocks")


def _read_block(block: Node, log: Log) -> None:
    if block.optional_text("label") == "persona":
        block.skip("Persona blocks, which are about the agent")
        return
    lines = enumerate((block.optional_text("value") or "").splitlines(), 1)
    for memory in notes.memories(lines, block.place, block.context):
        log.change(memory, action="add", text=memory.text())


def _decoded(node: Node) -> Node:
    """Letta stores some objects as JSON text, sometimes even the whole file."""
    with suppress(ValueError, TypeError, RecursionError):
        return node.holding(json.loads(node.value))
    return node
