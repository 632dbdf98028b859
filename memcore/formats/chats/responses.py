"""Items of OpenAI's Responses API: a bare list, a request's `input`, or a response's `output`."""

from memcore.formats.builder import Builder
from memcore.formats.chats import blocks, openai
from memcore.formats.chats.blocks import Kind
from memcore.formats.chats.native import read_questions_and_gold
from memcore.formats.document import Node
from memcore.model.conversation import Transcript

ITEM_ENDINGS = ("reasoning", "_call", "_call_output", "item_reference", "mcp_list_tools", "compaction")
PARAMETERS = {
    *("input", "instructions", "model", "previous_response_id", "conversation", "metadata", "user", "include"),
    *("tools", "tool_choice", "parallel_tool_calls", "reasoning", "text", "truncation", "service_tier"),
    *("temperature", "top_p", "max_output_tokens", "store", "stream", "background"),
}
"""The fields of a request. If a record has any other field, its `input` may be half of an input/output pair."""


def is_item(node: Node) -> bool:
    """Whether the node is an item other than a message, such as a tool call."""
    is_message = any(map(node.has, ("role", "speaker", "text")))
    return node.has("type") and not is_message and str(node.value["type"]).endswith(ITEM_ENDINGS)


def recognises(node: Node) -> bool:
    if node.has("messages"):
        return any(map(is_item, node.items("messages")))
    lists = [node[key] for key in ("input", "output") if node.has(key) and isinstance(node.value[key], list)]
    is_request = node.has("input") and (node.has("model") or node.has("instructions")) and set(node.value) <= PARAMETERS
    return is_request or any(item.has("role") or is_item(item) for each in lists for item in each.items())


def read(node: Node, default_id: str) -> Transcript:
    builder = Builder(node, "OpenAI Responses")
    parts = {"system": node.get("instructions"), "user": node.get("messages", "input"), "assistant": node.get("output")}
    items = [
        item.holding({"role": role, "content": item.value}) if isinstance(item.value, str) else item
        for role, part in parts.items()
        for item in blocks.of(part)
        if item.value != ""
    ]
    for number, item in enumerate(items, 1):
        if item.has("role") or item.optional_text("type") in (None, "message"):
            openai.read_message(item, builder, number)
        elif blocks.kind_of(item) in (Kind.REASONING, Kind.CALL, Kind.RESULT):
            blocks.add(builder, item, [item], role="assistant", id=f"m{number}")
        else:
            item.skip("Items that are not messages")
    node.skip("Tool definitions", bool(node.value.get("tools")))
    node.skip("Links to earlier responses, which the file does not hold", node.has("previous_response_id"))
    read_questions_and_gold(node, builder)
    return builder.build(node.optional_text("id") or default_id)
