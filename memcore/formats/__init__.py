"""Reads files into transcripts. The format is detected from the content, never from the file's name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from memcore.formats import tables, traces
from memcore.formats.chats import chat_layouts, chat_rows, claude_code, json_chats, plain, slack, whatsapp
from memcore.formats.context import Context
from memcore.formats.hints import NO_HINT, Hint, UnknownFieldsError
from memcore.formats.sources import Source
from memcore.model.conversation import Transcript
from memcore.model.errors import InputError

TEXT_FORMATS = (whatsapp, plain)
NAMED_BY_TITLE = ("ChatGPT", "Claude", "LibreChat")
CHATS_IN_AN_EXPORT = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
NOT_ASCII = re.compile(r"\w{0,20}[^\0-\x7f][^\s.,;:\"]{0,20}")
SUFFIXES_OF_OTHER_FILES = (".md", ".log", ".xlsx")
ADVICE = 'If its lines are memories, import it "--as memories". docs/formats.md lists what MemLens reads.'


def read_file(path: Path) -> list[Transcript]:
    return Context().run(lambda context: read_source(Source.at(path), context))


def read_source(source: Source, context: Context, hint: Hint = NO_HINT) -> list[Transcript]:
    """Returns every conversation in the source. Raises InputError if any of them is faulty."""
    transcripts: dict[str, Transcript] = {}
    uses: Counter[str] = Counter()
    for place, transcript in (_read_archive if source.is_archive else _read_file)(source, context, hint):
        uses[id := transcript.conversation.id] += 1
        if id in transcripts and transcript.format not in NAMED_BY_TITLE:
            raise InputError(f'{place}: the conversation id "{id}" is used twice')
        while id in transcripts:
            id = f"{id} ({uses[transcript.conversation.id]})"
        transcripts[id] = transcript.named(id)
    if not transcripts:
        raise InputError(" ".join([f"{source.name}: it has no messages.", *context.skipped[:1]]))
    return list(transcripts.values())


def is_dialogue(source: Source) -> bool:
    """Whether a file that is not JSON holds a chat, as a table or as text."""
    is_table = any(tables.has_header(source, layout.fit) for layout in chat_layouts.USUAL)
    return is_table or any(format.recognises(source) for format in TEXT_FORMATS)


def _read_file(source: Source, context: Context, hint: Hint) -> Iterator[tuple[str, Transcript]]:
    note_encoding(source, context)
    if not hint.fields and traces.recognises(source):
        yield from _read_traces([source], context)
    elif source.has_records:
        yield from json_chats.read(source, context, hint)
    else:
        yield from ((source.name, transcript) for transcript in _read_text(source, context, hint))


def _read_traces(sources: Sequence[Source], context: Context) -> Iterator[tuple[str, Transcript]]:
    histories = traces.read(sources, context)
    operations = sum(len(history.entries) - len(history.messages) for history in histories)
    context.skip('Memory operations, which "memlens import" reads', sources[0].name, operations)
    yield from ((sources[0].name, transcript) for transcript in traces.transcripts(histories))


def note_encoding(source: Source, context: Context) -> None:
    if not source.is_utf8:
        word = NOT_ASCII.search(source.opening)
        context.note(f"{source.name} was read as {source.encoding}" + (f', as in "{word[0]}".' if word else "."))


def _read_text(source: Source, context: Context, hint: Hint) -> Iterable[Transcript]:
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
    source.text()  # raises a more exact error if the file is empty, too large, or not text at all
    raise InputError(f'{source.name}: this is not JSON, a table, or lines of "Name: text". {ADVICE}')


def _read_archive(source: Source, context: Context, hint: Hint) -> Iterator[tuple[str, Transcript]]:
    with source.members(context) as members:
        if any(map(slack.DAY_FILE.fullmatch, members)):
            yield from json_chats.read_each(slack.channels(members, context), source.stem, context)
            return
        if not hint.fields and (of_spans := traces.among(list(members.values()))):
            context.skip("Files of the export that hold no spans", source.name, len(members) - len(of_spans))
            yield from _read_traces(of_spans, context)
            return
        chats = [member for path, member in members.items() if CHATS_IN_AN_EXPORT.fullmatch(path)]
        chats = chats or [member for member in members.values() if whatsapp.recognises(member)]
        chats = chats or [member for path, member in members.items() if _may_be_a_chat(path, member)]
        context.skip("Files of the export that hold no chats", source.name, len(members) - len(chats) if chats else 0)
        for member in chats or members.values():
            yield from _read_file(member, context, hint)


def _may_be_a_chat(path: str, member: Source) -> bool:
    """Lets an archive hold a README or a program's log beside the chats without causing an error."""
    if claude_code.SIDE_FILE.fullmatch(path):
        return False
    return not path.lower().endswith(SUFFIXES_OF_OTHER_FILES) or is_dialogue(member)
