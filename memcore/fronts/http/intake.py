"""The routes by which a running system reports: MemLens's own events, and OTLP."""

import atexit
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import GZIP_MARK, Source
from memcore.formats.systems.events import in_project
from memcore.formats.systems.owners import system_of, user_of
from memcore.formats.traces import contents, spans
from memcore.formats.traces.contents import Span
from memcore.formats.traces.messages import Said
from memcore.fronts.http import otlp
from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import refusal, status_of
from memcore.fronts.http.bodies import TooLarge, read_unpacked
from memcore.model.errors import InputError, MemLensError
from memcore.model.projects import checked_name
from memcore.services.workspace import open_receiver

if TYPE_CHECKING:
    from memcore.services.importing.live import Receiver
    from memcore.services.importing.waiting import WaitingSpans

MAX_EVENT_BYTES = 8 * 2**20
MAX_OTLP_BYTES = 64 * 2**20
"""The limit that OTLP recommends. Most of a batch is unrelated spans, with whole prompts in them."""
MAX_EVENTS, MAX_USERS = 20_000, 1000
ORIGIN = "The request"
_FIRST_USE = threading.Lock()
"""Two first requests at once must not each get their own place for spans to wait."""


@cache
def receiver() -> "Receiver":
    return open_receiver(served_workspace())


@cache
def waiting() -> "WaitingSpans":
    from memcore.services.importing.waiting import WaitingSpans

    held = WaitingSpans(receiver())
    atexit.register(held.flush)
    return held


async def events(request: Request) -> Response:
    try:
        body = await read_unpacked(request, MAX_EVENT_BYTES)
        return await run_in_threadpool(_store_events, body, _project_of(request))
    except MemLensError as error:
        return refusal(error)


async def traces(request: Request) -> Response:
    try:
        body = await read_unpacked(request, MAX_OTLP_BYTES)
        return await run_in_threadpool(_store_spans, body, request.headers, _project_of(request))
    except MemLensError as error:
        return otlp.failure(request.headers, str(error), status_of(error))


def _project_of(request: Request) -> str | None:
    return checked_name(name) if (name := request.query_params.get("project")) else None


def _store_events(body: bytes, project: str | None) -> Response:
    context = Context()
    found = _limited(in_project(event, project) for event in _records(body, context))
    stored = receiver().receive(found, "events") if found else 0
    skipped = context.skipped if stored == len(found) else ()  # a repeat is not read, so its fields seem unused
    return JSONResponse({"stored": stored} | ({"skipped": skipped} if skipped else {}))


def _store_spans(body: bytes, headers: Headers, project: str | None) -> Response:
    rejected: dict[str, str] = {}

    def reject(span: Node, error: InputError) -> None:
        rejected.setdefault(span.place, str(error))

    context = Context()
    records = [Node(otlp.decode(body), ORIGIN, context=context)] if otlp.is_binary(headers) else _records(body, context)
    records = list(records)
    unread = (span for record in filter(spans.recognises, records) for span in spans.of(record))
    found = _limited_spans(contents.read(unread, reject))
    with _FIRST_USE:
        held = waiting()
    warnings = held.receive(found, project, reject)
    warnings += [line for line in context.skipped if line.startswith(contents.NO_CONTENT)]
    # A receiver must ignore fields that it does not know, but it may warn of them.
    if any(record.fields() and not spans.recognises(record) for record in records):
        warnings.append('The request has no "resourceSpans".')
    return otlp.success(headers, list(rejected.values()), warnings)


def _records(body: bytes, context: Context) -> Iterable[Node]:
    """Refuses gzip and Parquet, whose compression would get round the limit on a body's size."""
    if body.startswith(GZIP_MARK) or (source := Source.of(body, ORIGIN)).is_parquet:
        raise InputError(f'{ORIGIN}: this is not JSON. If it is gzipped, send "Content-Encoding: gzip".')
    return source.records(context)


def _limited(given: Iterable[Node]) -> list[Node]:
    _limit(len(found := list(islice(given, MAX_EVENTS + 1))), users=0)
    _limit(len(found), len({(system_of(event), user_of(event)) for event in found}))
    return found


def _limited_spans(given: Iterable[Span]) -> list[Span]:
    """A message counts as one event, however many of a user's calls repeat it."""
    found, count = list[Span](), 0
    said: dict[str | None, Counter[Said]] = defaultdict(Counter)
    for span in given:
        found.append(span)
        count += len(span.events)
        if span.call:
            known = said[span.names.get("user")]
            for message, times in Counter([*span.call.prompt, *span.call.reply]).items():
                count += max(0, times - known[message])
                known[message] = max(times, known[message])
        _limit(count, len(said))
    _limited(event for span in found for event in span.events)
    return found


def _limit(events: int, users: int) -> None:
    if events > MAX_EVENTS:
        raise TooLarge(f"A request may have {MAX_EVENTS:,} events at most.")
    if users > MAX_USERS:
        raise TooLarge(f"A request may be about {MAX_USERS:,} users at most.")


ROUTES = [Route("/api/events", events, methods=["POST"]), Route(otlp.PATH, traces, methods=["POST"])]
