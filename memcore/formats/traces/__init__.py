"""Files of spans, from OpenTelemetry or Langfuse. They hold memory operations, dialogue, or both."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from memcore.formats import tables
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source
from memcore.formats.systems import events
from memcore.formats.systems.owners import ONLY_DIALOGUE, user_of
from memcore.formats.traces import contents, dialogue, langfuse, spans
from memcore.formats.traces.contents import Call
from memcore.formats.traces.trees import Trace
from memcore.model.conversation import Conversation, Transcript
from memcore.model.errors import InputError
from memcore.model.history import History

FORMATS = (spans.FORMAT, langfuse.FORMAT)
FILES_TO_SAMPLE = 3


def recognises(source: Source) -> bool:
    if not source.has_records:
        return tables.has_header(source, langfuse.fit)
    first = next(source.records(Context()), None)
    return first is not None and (spans.recognises(first) or langfuse.recognises(first))


def among(members: Sequence[Source]) -> list[Source]:
    """An archive's files of spans. It may hold thousands of other chats, so its first few files decide."""

    def has_spans(member: Source) -> bool:
        with suppress(InputError):
            return recognises(member)
        return False

    filled = [member for member in members if member.size]  # a bucket gets an empty file for a quiet hour
    return list(filter(recognises, filled)) if any(map(has_spans, filled[:FILES_TO_SAMPLE])) else []


def read(sources: Sequence[Source], context: Context) -> list[History]:
    """Returns a history for each user. The files are read together, since a trace may be spread over several."""
    exported: list[Node] = []

    def unread() -> Iterator[spans.Unread]:
        for record in chain.from_iterable(_records(source, context) for source in sources):
            if langfuse.recognises(record):
                exported.append(record)
            else:
                yield from spans.of(record)
        yield from langfuse.of(exported)

    traces: dict[str, Trace] = defaultdict(Trace)
    operations: list[Node] = []
    for span in contents.read(unread(), _skip if context.skips_faulty else None):
        traces[span.trace].add(span)
        operations += span.events
    operations = list(_without_duplicates(operations))
    said = _messages([call for trace in traces.values() for call in trace.calls()], operations)
    found = events.histories(sorted([*said, *operations], key=dialogue.time_of), FORMATS[bool(exported)])
    if not found:
        hint = [line for line in context.skipped if line.startswith(contents.NO_CONTENT)] or context.skipped[:1]
        raise InputError(" ".join([f"{sources[0].name}: it holds no memories and no messages.", *hint]))
    return found


def transcripts(histories: Iterable[History]) -> list[Transcript]:
    return [
        Transcript(conversation=Conversation(id=each.name, messages=tuple(each.messages)), format=each.format)
        for each in histories
        if each.messages
    ]


def _records(source: Source, context: Context) -> Iterator[Node]:
    return source.records(context) if source.has_records else tables.records(source, context, langfuse.fit)


def _skip(span: Node, error: InputError) -> None:
    span.skip(f"Unreadable spans ({str(error).rpartition(': ')[2]})")


def _messages(calls: Sequence[Call], operations: Sequence[Node]) -> Iterator[Node]:
    stores = dialogue.stores_of(calls)
    systems = dialogue.systems_of((event, user_of(event)) for event in operations)
    dialogues: dict[str | None, dialogue.Dialogue] = defaultdict(lambda: dialogue.Dialogue((), set()))
    for call in sorted({call.id: call for call in reversed(calls)}.values(), key=lambda call: call.start):
        name = stores.get(call.user, call.user)
        yield from dialogues[name].take(call, {"user": name, "system": systems.get(name, ONLY_DIALOGUE)})


def _without_duplicates(found: Iterable[Node]) -> Iterator[Node]:
    """A collector's file has a span twice if its sender tried again."""
    seen: dict[str, object] = {}
    for event in found:
        id = event.optional_text("event_id")
        if id and seen.get(id) == event.value:
            event.skip("Records of spans that were exported twice")
        else:
            seen[id or ""] = event.value
            yield event
