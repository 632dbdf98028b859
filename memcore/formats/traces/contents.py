"""Reads what each span holds: a memory operation, a call to a chat model, or only its place in a trace."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memcore.formats.builder import MAX_NAME_CHARACTERS
from memcore.formats.document import Node
from memcore.formats.systems import events
from memcore.formats.traces import memories, messages, spans
from memcore.formats.traces.messages import Said
from memcore.formats.traces.spans import Fields, RawSpan, Unread
from memcore.model.errors import InputError
from memcore.model.history import in_order
from memcore.model.record import digest
from memcore.model.text import well_formed

NAMES = {
    "user": ("user.id", "enduser.id", "langfuse.user.id", "traceloop.association.properties.user_id"),
    "session": ("gen_ai.conversation.id", "session.id", "langfuse.session.id"),
}
"""The attributes that one span may give for the others in its trace."""
TOOLS = {"execute_tool", "tool"}
NO_CONTENT = "Chat spans without messages (turn on the capture of content in their instrumentation)"
Reject = Callable[[Node, InputError], None]


@dataclass(frozen=True)
class Call:
    """A call to a chat model."""

    node: Node
    id: str
    prompt: Sequence[Said]
    reply: Sequence[Said]
    start: datetime
    end: datetime
    metadata: Fields
    user: str | None = None
    session: str | None = None
    project: str | None = None
    store: str | None = None
    """The memory store that its trace wrote to."""


@dataclass(frozen=True)
class Span:
    trace: str
    id: str
    parent: str | None
    names: dict[str, str]
    is_opaque: bool = False
    """Whether the calls under it have a program's prompts: it is a memory operation, a tool, or itself a call."""
    events: Sequence[Node] = ()
    call: Call | None = None
    start: float = 0


def read(unread: Iterable[Unread], reject: Reject | None = None) -> Iterator[Span]:
    """If `reject` is given, a faulty span is passed to it and left out, instead of raising an error."""
    for place, as_raw in unread:
        raw = None
        try:
            span = _with_content(_link(raw := as_raw()), raw)
            if reject:
                events.histories(span.events, spans.FORMAT)  # so that a fault shows now, and not when it is stored
        except InputError as error:
            if not reject:
                raise
            reject(place, error)
            if raw:
                yield _link(raw)  # the spans under it still need their parent
        else:
            yield span


def _link(raw: RawSpan) -> Span:
    is_opaque = memories.recognises(raw.attributes) or not TOOLS.isdisjoint(messages.kinds_of(raw.attributes))
    trace, id = (spans.plain_id(each) or uuid.uuid4().hex for each in (raw.trace, raw.id))
    return Span(trace, id, spans.plain_id(raw.parent), {}, is_opaque)


def _with_content(span: Span, raw: RawSpan) -> Span:
    place = raw.attributes
    attributes = Node(place.value, place.origin, place.path)  # with no context, or the preview would list them all
    names = {what: name for what, keys in NAMES.items() if (name := _name(attributes, keys))}
    is_memory = memories.recognises(attributes)
    if not is_memory and not messages.is_chat(attributes):
        place.skip("Spans that are neither a chat nor a memory operation")
        return replace(span, names=names)
    if project := events.project_of(place.holding({"project": place.value.get(spans.PROJECT)})):
        names["project"] = project
    span = replace(span, names=names)
    if is_memory:
        return replace(span, start=in_order(_start(raw)), events=memories.as_events(raw))
    if not (prompt := messages.prompt(attributes)):
        place.skip(NO_CONTENT)
        return span
    start, reply = _start(raw), [] if raw.has_failed else messages.reply(attributes)
    end = max(start, _moment(place, raw.end) or start)
    id = digest(span.trace, span.id) if raw.id else digest(str(start), repr(prompt))
    call = Call(place.holding({}), id, prompt, reply, start, end, spans.metadata(attributes))
    return replace(span, start=in_order(start), call=call, is_opaque=True)


def _name(attributes: Node, keys: Sequence[str]) -> str | None:
    """What cannot be a name is passed over, since it is no reason to lose a memory."""
    given = (attributes[key] for key in keys if isinstance(attributes.value.get(key), str | int))
    names = (well_formed(str(each.value)).strip() for each in given)
    return next((name for name in names if 0 < len(name) <= MAX_NAME_CHARACTERS), None)


def _start(raw: RawSpan) -> datetime:
    if not (start := _moment(raw.attributes, raw.start)):
        raise raw.attributes.error("the span has no start time")
    return start


def _moment(place: Node, text: str | None) -> datetime | None:
    moment = place.holding(text or "").moment()
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC)
