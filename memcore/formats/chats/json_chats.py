"""Splits JSON values or Parquet rows into conversations, and picks the reader for each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from memcore.formats import fields
from memcore.formats.chats import (
    chat_layouts,
    chat_rows,
    chatgpt,
    claude,
    claude_code,
    codex,
    gemini,
    halumem,
    langchain,
    librechat,
    locomo,
    longmemeval,
    native,
    openai,
    responses,
    sharegpt,
    slack,
)
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.hints import Hint, UnknownFieldsError
from memcore.formats.sources import Source
from memcore.model.conversation import Transcript
from memcore.model.errors import AmbiguousDateError, InputError

# The most specific formats come first: an OpenAI list has "messages", as a native file does.
FORMATS = (
    *(chatgpt, claude, librechat, halumem, locomo, longmemeval, sharegpt, slack),
    *(claude_code, codex, langchain, gemini, responses, openai, native),
)
ITEM_FORMATS = (claude_code, codex, langchain, gemini, responses)
"""The formats whose files may be a bare list of items that do not look like messages."""
PlacedTranscripts = Iterator[tuple[str, Transcript]]
"""Pairs of a place in the file and the transcript found there."""


def read(source: Source, context: Context, hint: Hint) -> PlacedTranscripts:
    rest = source.records(context)
    if (first := next(rest, None)) is None:
        raise InputError(f"{source.name}: the list is empty")
    records: Iterable[Node] = chain([first], rest)
    if not (layout := _layout_of(first, hint)) and not has_its_own_reader(first):
        records = fields.unwrapped(list(records))
        layout = _layout_of(first := records[0], hint)
    if layout:
        format = layout.name if layout in chat_layouts.EXPORTS else "Parquet" if source.is_parquet else "JSON log"
        yield from ((source.name, each) for each in chat_rows.read(records, layout, format, source.stem))
    elif hint.fields:
        raise UnknownFieldsError(source.name, fields.paths(first))
    elif _is_message(first):
        whole = Node({"messages": list(records)}, source.name, context=context)
        yield from read_each(_by_conversation(whole, source.stem), source.stem, context)
    else:
        parts = (part for record in records for part in _by_conversation(_as_object(record), source.stem))
        yield from read_each(parts, source.stem, context)


def read_each(nodes: Iterable[Node], stem: str, context: Context) -> PlacedTranscripts:
    """A conversation with no id is named after its user or its file, with a number added if that name repeats."""
    nodes, uses = iter(nodes), Counter[str]()
    first_two = list(islice(nodes, 2))
    for number, node in enumerate(chain(first_two, nodes), 1):
        try:
            default_id = f"{stem} {number}" if first_two[1:] else stem
            if node.has("messages") and (name := node.optional_text("conversation_id", "user_id")):
                uses[name] += 1
                default_id = f"{name} ({uses[name]})" if uses[name] > 1 else name
            transcript = _read_conversation(node, default_id)
        except InputError as error:
            if not context.skips_faulty or isinstance(error, AmbiguousDateError):
                raise
            context.skip(f"Unreadable ({str(error).rpartition(': ')[2]})", str(error).rpartition(": ")[0])
        else:
            yield from [(node.place, transcript)] if transcript else ()
            node.skip("Chats in which nothing was said", not transcript)


def read_messages(node: Node, default_id: str) -> Transcript:
    if (transcript := _read_conversation(node, default_id)) is None:
        raise node.error("the conversation has no messages")
    return transcript


def has_its_own_reader(first: Node) -> bool:
    """Whether a file that starts with this record needs one of FORMATS, and cannot be read by a Layout alone."""
    if not isinstance(first.value, dict) or _is_item(first) or _is_usual_message(first):
        return True
    return any(format.recognises(first) for format in FORMATS)


def _read_conversation(node: Node, default_id: str) -> Transcript | None:
    """Returns None for an exported chat that has no messages."""
    for format in FORMATS:
        if format.recognises(node):
            transcript: Transcript | None = format.read(node, default_id)
            return transcript
    raise UnknownFieldsError(node.place, fields.paths(node))


def _layout_of(first: Node, hint: Hint) -> fields.Layout | None:
    if hint.fields:
        layouts = chat_rows.layouts(hint.fields)
    else:
        layouts = [*chat_layouts.EXPORTS, *(() if has_its_own_reader(first) else chat_layouts.USUAL)]
    return next((layout for layout in layouts if layout.fits(first)), None)


def _by_conversation(node: Node, stem: str) -> list[Node]:
    """Splits a bare list of messages, which may mix several conversations or users."""
    is_only_messages = isinstance(node.value, dict) and node.value.keys() == {"messages"}
    messages = node.items("messages") if is_only_messages and isinstance(node.value["messages"], list) else []
    if not messages or not all(isinstance(each.value, dict) for each in messages):
        return [node]
    if _is_item(messages[0]) or not _is_usual_message(messages[0]):
        return [node]
    parts = chat_rows.split(messages, stem)
    return [
        node.holding({"conversation_id": None if name == stem else name, "messages": parts[name]}) for name in parts
    ]


def _as_object(node: Node) -> Node:
    return Node({"messages": node.items()}, node.origin, context=node.context) if isinstance(node.value, list) else node


def _is_message(node: Node) -> bool:
    has_text = node.has("text") and not responses.recognises(node)  # a response's "text" is a setting
    is_like_one = has_text or any(map(node.has, ("role", "speaker", "content")))
    return not node.has("messages") and (is_like_one or _is_item(node))


def _is_usual_message(node: Node) -> bool:
    """Whether the node is a message in the native format or in OpenAI's."""
    has_content = node.has("role") and "content" in node.value
    return has_content or (node.has("text") and (node.has("role") or node.has("speaker")))


def _is_item(node: Node) -> bool:
    return any(format.is_item(node) for format in ITEM_FORMATS)
