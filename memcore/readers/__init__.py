"""Files to transcripts. The format is told from the content, never from the file's name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from memcore.model.conversation import Transcript
from memcore.model.errors import AmbiguousDateError, InputError
from memcore.readers import (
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
    plain,
    responses,
    sharegpt,
    slack,
    spreadsheet,
    whatsapp,
)
from memcore.readers.context import Context
from memcore.readers.document import Node
from memcore.readers.sources import Source

# The most particular first: an OpenAI list has "messages", as a native file does.
JSON_FORMATS = (
    *(chatgpt, claude, librechat, halumem, locomo, longmemeval, sharegpt, slack),
    *(claude_code, codex, langchain, gemini, responses, openai, native),
)
ITEM_FORMATS = (claude_code, codex, langchain, gemini, responses)
"""Those whose files may be a bare list of items that do not look like messages."""
TEXT_FORMATS = (spreadsheet, whatsapp, plain)
NAMED_BY_TITLE = ("ChatGPT", "Claude", "LibreChat")
CHATS_IN_AN_EXPORT = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
KNOWN = "docs/formats.md lists what MemLens reads."


def read_file(path: Path) -> list[Transcript]:
    return Context().run(lambda context: read_source(Source.at(path), context))


def read_source(source: Source, context: Context) -> list[Transcript]:
    """Every conversation in it, or an InputError if any of them is faulty."""
    transcripts: dict[str, Transcript] = {}
    uses: Counter[str] = Counter()
    for place, transcript in _archive(source, context) if source.is_archive else _file(source, context):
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
    raise node.error(f'found no "messages". Another system\'s memories go to "memlens import". {KNOWN}')


def read_messages(node: Node, default_id: str) -> Transcript:
    if (transcript := read_conversation(node, default_id)) is None:
        raise node.error("the conversation has no messages")
    return transcript


def is_dialogue(source: Source) -> bool:
    """For a file that is not JSON."""
    return any(format.recognises(source) for format in TEXT_FORMATS)


def _file(source: Source, context: Context) -> Iterator[tuple[str, Transcript]]:
    if source.is_json:
        yield from _each(_conversations(source, context), source.stem, context)
    elif format := next((format for format in TEXT_FORMATS if format.recognises(source)), None):
        yield from ((source.name, transcript) for transcript in format.read(source, context))
    else:
        source.text()  # says so if it is empty, too large, or not text at all
        raise InputError(f'{source.name}: this is not JSON, CSV with a speaker and a text, or "Name: text". {KNOWN}')


def _archive(source: Source, context: Context) -> Iterator[tuple[str, Transcript]]:
    with source.members(context) as members:
        if any(map(slack.DAY_FILE.fullmatch, members)):
            yield from _each(slack.channels(members, context), source.stem, context)
            return
        chats = [member for path, member in members.items() if CHATS_IN_AN_EXPORT.fullmatch(path)]
        chats = chats or [member for member in members.values() if whatsapp.recognises(member)]
        chats = chats or [member for path, member in members.items() if not claude_code.SIDE_FILE.fullmatch(path)]
        context.skip("Files of the export that hold no chats", source.name, len(members) - len(chats) if chats else 0)
        for member in chats or members.values():
            yield from _file(member, context)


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


def _conversations(source: Source, context: Context) -> Iterator[Node]:
    """One node a conversation, whether they come alone, in a list or a line each, or as bare messages."""
    records = source.records(context)
    if (first := next(records, None)) is None:
        raise InputError(f"{source.name}: the list is empty")
    if _is_part_of_a_conversation(first):
        yield Node({"messages": [first, *records]}, source.name, context=context)
        return
    for node in chain([first], records):
        yield Node({"messages": node.items()}, node.origin, context=context) if isinstance(node.value, list) else node


def _is_part_of_a_conversation(node: Node) -> bool:
    has_text = node.has("text") and not responses.recognises(node)  # a response's "text" is a setting
    is_message = has_text or any(map(node.has, ("role", "speaker", "content")))
    return not node.has("messages") and (is_message or any(format.is_item(node) for format in ITEM_FORMATS))
