"""Files to transcripts. The format is told from the content, never from the file's name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from memcore.model.conversation import Transcript
from memcore.model.errors import AmbiguousDateError, InputError
from memcore.readers import (
    chat_layouts,
    chat_rows,
    chatgpt,
    claude,
    claude_code,
    codex,
    fields,
    gemini,
    halumem,
    langchain,
    librechat,
    locomo,
    longmemeval,
    native,
    openai,
    plain,
    responses,
    sharegpt,
    slack,
    tables,
    whatsapp,
)
from memcore.readers.context import Context
from memcore.readers.document import Node
from memcore.readers.hints import NO_HINT, Hint, UnknownFieldsError
from memcore.readers.sources import Source

# The most particular first: an OpenAI list has "messages", as a native file does.
JSON_FORMATS = (
    *(chatgpt, claude, librechat, halumem, locomo, longmemeval, sharegpt, slack),
    *(claude_code, codex, langchain, gemini, responses, openai, native),
)
ITEM_FORMATS = (claude_code, codex, langchain, gemini, responses)
"""Those whose files may be a bare list of items that do not look like messages."""
TEXT_FORMATS = (whatsapp, plain)
NAMED_BY_TITLE = ("ChatGPT", "Claude", "LibreChat")
CHATS_IN_AN_EXPORT = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
NOT_ASCII = re.compile(r"\w{0,20}[^\0-\x7f][^\s.,;:\"]{0,20}")
BESIDE_CHATS = (".md", ".log", ".xlsx")
KNOWN = "docs/formats.md lists what MemLens reads."


def read_file(path: Path) -> list[Transcript]:
    return Context().run(lambda context: read_source(Source.at(path), context))


def read_source(source: Source, context: Context, hint: Hint = NO_HINT) -> list[Transcript]:
    """Every conversation in it, or an InputError if any of them is faulty."""
    transcripts: dict[str, Transcript] = {}
    uses: Counter[str] = Counter()
    for place, transcript in (_archive if source.is_archive else _file)(source, context, hint):
        uses[id := transcript.conversation.id] += 1
        if id in transcripts and transcript.format not in NAMED_BY_TITLE:
            raise InputError(f'{place}: the conversation id "{id}" is used twice')
        while id in transcripts:
            id = f"{id} ({uses[transcript.conversation.id]})"
        transcripts[id] = transcript.named(id)
    if not transcripts:
        raise InputError(" ".join([f"{source.name}: it has no messages.", *context.skipped[:1]]))
    return list(transcripts.values())


def read_conversation(node: Node, default_id: str) -> Transcript | None:
    """None for a chat of an export in which nothing was said."""
    for format in JSON_FORMATS:
        if format.recognises(node):
            transcript: Transcript | None = format.read(node, default_id)
            return transcript
    raise UnknownFieldsError(node.place, fields.paths(node))


def read_messages(node: Node, default_id: str) -> Transcript:
    if (transcript := read_conversation(node, default_id)) is None:
        raise node.error("the conversation has no messages")
    return transcript


def is_dialogue(source: Source) -> bool:
    """For a file that is not JSON."""
    is_table = any(tables.has_header(source, layout.fit) for layout in chat_layouts.USUAL)
    return is_table or any(format.recognises(source) for format in TEXT_FORMATS)


def _file(source: Source, context: Context, hint: Hint) -> Iterator[tuple[str, Transcript]]:
    note_encoding(source, context)
    if source.has_records:
        yield from _of_records(source, context, hint)
    else:
        yield from ((source.name, transcript) for transcript in _of_text(source, context, hint))


def note_encoding(source: Source, context: Context) -> None:
    if not source.is_utf8:
        word = NOT_ASCII.search(source.opening)
        context.note(f"{source.name} was read as {source.encoding}" + (f', as in "{word[0]}".' if word else "."))


def _of_text(source: Source, context: Context, hint: Hint) -> Iterable[Transcript]:
    for layout in chat_rows.layouts(hint.fields):
        if tables.has_header(source, layout.fit):
            format = "Excel" if source.is_workbook else "CSV"
            return chat_rows.read(tables.records(source, context, layout.fit), layout, format, source.stem)
    if not hint.fields and (text_format := next((each for each in TEXT_FORMATS if each.recognises(source)), None)):
        return list(text_format.read(source, context))
    if hint.fields or tables.is_table(source):
        raise UnknownFieldsError(source.name, tables.columns(source))
    if hint.kind == "chat":
        return plain.read(source, context)
    source.text()  # says so if it is empty, too large, or not text at all
    raise InputError(f'{source.name}: this is not JSON, a table, or lines of "Name: text". {KNOWN}')


def _of_records(source: Source, context: Context, hint: Hint) -> Iterator[tuple[str, Transcript]]:
    records = source.records(context)
    if (first := next(records, None)) is None:
        raise InputError(f"{source.name}: the list is empty")
    every: Iterable[Node] = chain([first], records)
    if not (layout := _layout_of(first, hint)) and not has_its_own_reader(first):
        every = fields.unwrapped(list(every))
        first = every[0]
        layout = _layout_of(first, hint)
    if layout:
        format = layout.name if layout in chat_layouts.EXPORTS else "Parquet" if source.is_parquet else "JSON log"
        yield from ((source.name, each) for each in chat_rows.read(every, layout, format, source.stem))
    elif hint.fields:
        raise UnknownFieldsError(source.name, fields.paths(first))
    else:
        yield from _each(_conversations(first, every, source), source.stem, context)


def _layout_of(first: Node, hint: Hint) -> fields.Layout | None:
    """None for a format that has a reader of its own."""
    if hint.fields:
        layouts = chat_rows.layouts(hint.fields)
    else:
        layouts = [*chat_layouts.EXPORTS, *(() if has_its_own_reader(first) else chat_layouts.USUAL)]
    return next((layout for layout in layouts if layout.fits(first)), None)


def has_its_own_reader(first: Node) -> bool:
    """Whether a file that starts with this record is a chat that needs more than a layout."""
    if not isinstance(first.value, dict) or any(format.is_item(first) for format in ITEM_FORMATS):
        return True
    is_message = (first.has("role") and "content" in first.value) or (
        first.has("text") and (first.has("role") or first.has("speaker"))
    )
    return is_message or any(format.recognises(first) for format in JSON_FORMATS)


def _archive(source: Source, context: Context, hint: Hint) -> Iterator[tuple[str, Transcript]]:
    with source.members(context) as members:
        if any(map(slack.DAY_FILE.fullmatch, members)):
            yield from _each(slack.channels(members, context), source.stem, context)
            return
        chats = [member for path, member in members.items() if CHATS_IN_AN_EXPORT.fullmatch(path)]
        chats = chats or [member for member in members.values() if whatsapp.recognises(member)]
        chats = chats or [member for path, member in members.items() if _may_be_a_chat(path, member)]
        context.skip("Files of the export that hold no chats", source.name, len(members) - len(chats) if chats else 0)
        for member in chats or members.values():
            yield from _file(member, context, hint)


def _may_be_a_chat(path: str, member: Source) -> bool:
    """A README or a program's log beside the chats is no fault."""
    if claude_code.SIDE_FILE.fullmatch(path):
        return False
    return not path.lower().endswith(BESIDE_CHATS) or is_dialogue(member)


def _each(nodes: Iterable[Node], stem: str, context: Context) -> Iterator[tuple[str, Transcript]]:
    """One with no id goes by its file's name, and by its number too if there are several."""
    nodes = iter(nodes)
    first_two = list(islice(nodes, 2))
    for number, node in enumerate(chain(first_two, nodes), 1):
        try:
            transcript = read_conversation(node, f"{stem} {number}" if first_two[1:] else stem)
        except InputError as error:
            if not context.skips_faulty or isinstance(error, AmbiguousDateError):
                raise
            context.skip(f"Unreadable ({str(error).rpartition(': ')[2]})", str(error).rpartition(": ")[0])
        else:
            yield from [(node.place, transcript)] if transcript else ()
            node.skip("Chats in which nothing was said", not transcript)


def _conversations(first: Node, records: Iterable[Node], source: Source) -> Iterator[Node]:
    """One node a conversation, whether they come alone, in a list or a line each, or as bare messages."""
    if not _is_part_of_a_conversation(first):
        for node in records:
            yield (
                Node({"messages": node.items()}, node.origin, context=node.context)
                if isinstance(node.value, list)
                else node
            )
        return
    is_plain = not any(format.is_item(first) for format in ITEM_FORMATS)
    for name, messages in (chat_rows.split(records, source.stem) if is_plain else {source.stem: list(records)}).items():
        yield Node(
            {"id": name, "messages": messages} if is_plain else {"messages": messages},
            source.name,
            context=first.context,
        )


def _is_part_of_a_conversation(node: Node) -> bool:
    has_text = node.has("text") and not responses.recognises(node)  # a response's "text" is a setting
    is_message = has_text or any(map(node.has, ("role", "speaker", "content")))
    return not node.has("messages") and (is_message or any(format.is_item(node) for format in ITEM_FORMATS))
