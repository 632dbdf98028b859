"""The messages of a call to a chat model, in the conventions of GenAI, OpenInference and Langfuse."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from memcore.formats.builder import MAX_MESSAGE_CHARACTERS, ROLES, limit_length
from memcore.formats.chats import blocks
from memcore.formats.chats.blocks import Kind
from memcore.formats.document import Node
from memcore.formats.traces.spans import OPERATION, Fields, decoded
from memcore.model.conversation import Role
from memcore.model.text import well_formed

LANGFUSE_TYPE = "langfuse.observation.type"
LANGFUSE_INPUT, LANGFUSE_OUTPUT = "langfuse.observation.input", "langfuse.observation.output"
KINDS = (OPERATION, "openinference.span.kind", LANGFUSE_TYPE, "llm.request.type")
CHATS = {"chat", "generate_content", "llm", "generation"}
INPUT = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", LANGFUSE_INPUT)
OUTPUT = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion", LANGFUSE_OUTPUT)
WRAPPERS = (
    *("messages", "contents", "choices", "message", "input", "output", "kwargs", "args"),
    *("query", "question", "prompt", "answer", "response", "text", "content"),
)
"""Langfuse takes any JSON as a call's input or output. These are the fields in which to look for the messages."""
INDEX = re.compile(r"[0-9]{1,9}")
MAX_DEPTH = 8


class Said(NamedTuple):
    role: Role
    text: str


def kinds_of(attributes: Node) -> set[str]:
    return {str(attributes.value[name]).lower() for name in KINDS if attributes.has(name)}


def is_chat(attributes: Node) -> bool:
    if kinds := kinds_of(attributes):
        return not kinds.isdisjoint(CHATS)
    return attributes.has(INPUT[0]) or attributes.has("gen_ai.prompt.0.role")


def prompt(attributes: Node) -> list[Said]:
    instructions = _read(attributes, ("gen_ai.system_instructions",), "system")
    return instructions + _read(attributes, INPUT, "user")


def reply(attributes: Node) -> list[Said]:
    return _read(attributes, OUTPUT, "assistant")


def parsed(value: Any) -> Any:
    """The value of a string of JSON, even one that was encoded twice. Anything else stays as it is."""
    with suppress(ValueError, RecursionError):
        while isinstance(value, str) and value.lstrip().startswith(("[", "{", '"')):
            value = json.loads(value)
    return value


def _read(attributes: Node, names: tuple[str, ...], role: Role) -> list[Said]:
    for name in names:
        if (value := attributes.value.get(name) or _indexed(attributes.value, name)) in (None, ""):
            continue
        node = Node(parsed(value), attributes.origin, f"{attributes.path}.{name}".lstrip("."))
        if isinstance(node.value, str) and (name.endswith("messages") or re.match(r'\[?\s*\{\s*"', node.value)):
            decoded(node)  # JSON that was cut off must not pass for someone's words
        found = [Said(each.role, each.text.strip()) for each in _messages(node, role) if each.text.strip()]
        for each in found:
            limit_length(node, "message", each.text, MAX_MESSAGE_CHARACTERS)
        return found
    return []


def _indexed(attributes: Fields, name: str) -> Any:
    """Rebuilds the list that was flattened into attributes such as "gen_ai.prompt.0.role"."""
    tree: Fields = {}
    for key, value in attributes.items():
        if key.startswith(f"{name}.") and INDEX.match(key, len(name) + 1):
            *path, last = key[len(name) + 1 :].split(".", MAX_DEPTH)
            branch = tree
            for part in path:
                if not isinstance(branch.get(part), dict):
                    branch[part] = {}
                branch = branch[part]
            branch[last] = value
    return _with_lists(tree) or None


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if all(map(INDEX.fullmatch, tree)):
        return [_with_lists(tree[key]) for key in sorted(tree, key=int)]
    if len(tree) == 1 and tree.keys() <= {"message", "message_content", "tool_call"}:  # OpenInference's wrappers
        return _with_lists(*tree.values())
    return {key: _with_lists(value) for key, value in tree.items()}


def _messages(node: Node, role: Role, depth: int = MAX_DEPTH) -> Iterator[Said]:
    """`role` is for text that names none."""
    if not depth or node.value is None:
        return
    if isinstance(node.value, list):
        for item in node.items():
            yield from _messages(item, role, depth - 1)
    elif isinstance(node.value, str):
        yield Said(role, node.text())
    elif not isinstance(node.value, dict):
        return
    elif node.has("role") or str(node.value.get("type")) in ROLES:
        # Words under an unknown role are not known to be a person's.
        yield from _message(node, ROLES.get((node.optional_text("role", "type") or "").lower(), "tool"))
    elif node.has("type") and blocks.kind_of(node) is not Kind.ATTACHMENT:
        yield from _content([node], role)
    elif node.has("parts") or node.has("tool_calls"):
        yield from _message(node, role)
    elif name := next((name for name in WRAPPERS if node.value.get(name)), None):
        yield from _messages(node[name], role, depth - 1)


def _message(message: Node, role: Role) -> Iterator[Said]:
    content = message.get("parts", "content", "contents", "refusal")
    if content and role == "tool" and not message.has("parts"):
        yield Said(role, _as_text(content.value))
    else:
        yield from _content(blocks.of(_unpacked(content)), role)
    yield from map(_tool_call, message.items("tool_calls"))


def _unpacked(content: Node | None) -> Node | None:
    """An indexed attribute holds a list of blocks as JSON."""
    value = parsed(content.value) if content else None
    is_blocks = isinstance(value, list) and value and all(isinstance(each, dict) and "type" in each for each in value)
    return content.holding(value) if content and is_blocks else content


def _content(parts: list[Node], role: Role) -> Iterator[Said]:
    """Each tool call and each result is a message, since APIs group them in different ways."""
    kinds = [(part, blocks.kind_of(part)) for part in parts]
    for part in (part for part, kind in kinds if kind is Kind.RESULT):
        result = part.get("response", "result", "output", "content") or part
        yield Said("tool", _as_text(result.value))
    said = [part for part, kind in kinds if kind in (Kind.WORDS, Kind.ATTACHMENT)]
    yield Said(role, "\n".join(blocks.words(said, marks_attachments=True)))
    yield from (_tool_call(part) for part, kind in kinds if kind is Kind.CALL)


def _tool_call(call: Node) -> Said:
    function = call.get("function", "function_call", "functionCall") or call
    arguments = function.get("arguments", "input", "args")
    return Said("assistant", f"{function.optional_text('name') or 'tool'}({_as_text(arguments and arguments.value)})")


def _as_text(value: Any) -> str:
    """JSON is written in one way, so that a reply equals its copy in the next call's history."""
    value = parsed(value)
    if value is None or isinstance(value, str):
        return well_formed(value or "")
    return well_formed(json.dumps(value, ensure_ascii=False, sort_keys=True))
