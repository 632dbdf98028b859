"""The routes by which a running system reports: MemLens's own events, and OTLP."""

from collections.abc import Iterable, Iterator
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
from memcore.formats.systems import otel
from memcore.formats.systems.events import project_of
from memcore.formats.systems.owners import system_of, user_of
from memcore.fronts.http import otlp
from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import refusal, status_of
from memcore.fronts.http.bodies import TooLarge, read_unpacked
from memcore.model.errors import InputError, MemLensError
from memcore.model.projects import checked_name
from memcore.services.workspace import open_receiver

if TYPE_CHECKING:
    from memcore.services.importing.live import Receiver

MAX_EVENT_BYTES = 8 * 2**20
MAX_OTLP_BYTES = 64 * 2**20
"""The limit that OTLP recommends. Most of a batch is unrelated spans, with whole prompts in them."""
MAX_EVENTS, MAX_USERS = 20_000, 1000
ORIGIN = "The request"


@cache
def receiver() -> "Receiver":
    return open_receiver(served_workspace())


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


def _in_project(found: Iterable[Node], project: str | None) -> Iterator[Node]:
    """The address's project is for the events that name none."""
    for event in found:
        yield event.holding(event.value | {"project": project}) if project and not project_of(event) else event


def _store_events(body: bytes, project: str | None) -> Response:
    found = _limited(_in_project(_records(body, context := Context()), project))
    stored = receiver().receive(found, "events") if found else 0
    skipped = context.skipped if stored == len(found) else ()  # a repeat is not read, so its fields seem unused
    return JSONResponse({"stored": stored} | ({"skipped": skipped} if skipped else {}))


def _store_spans(body: bytes, headers: Headers, project: str | None) -> Response:
    rejected: dict[str, str] = {}

    def reject(span: Node, error: InputError) -> None:
        rejected.setdefault(span.place, str(error))

    is_binary = otlp.is_binary(headers)
    records = [Node(otlp.decode(body), ORIGIN)] if is_binary else list(_records(body, Context()))
    if found := _limited(otel.as_events(filter(otel.recognises, records), reject)):
        receiver().receive(otel.by_time(_in_project(found, project)), otel.FORMAT, reject)
    # A receiver must ignore fields that it does not know, but it may warn of them.
    is_unknown = any(record.fields() and not otel.recognises(record) for record in records)
    return otlp.success(headers, list(rejected.values()), 'The request has no "resourceSpans".' if is_unknown else "")


def _records(body: bytes, context: Context) -> Iterable[Node]:
    """Refuses gzip and Parquet, whose compression would get round the limit on a body's size."""
    if body.startswith(GZIP_MARK) or (source := Source.of(body, ORIGIN)).is_parquet:
        raise InputError(f'{ORIGIN}: this is not JSON. If it is gzipped, send "Content-Encoding: gzip".')
    return source.records(context)


def _limited(given: Iterable[Node]) -> list[Node]:
    if len(found := list(islice(given, MAX_EVENTS + 1))) > MAX_EVENTS:
        raise TooLarge(f"A request may have {MAX_EVENTS:,} events at most.")
    if len({(system_of(event), user_of(event)) for event in found}) > MAX_USERS:
        raise TooLarge(f"A request may be about {MAX_USERS:,} users at most.")
    return found


ROUTES = [Route("/api/events", events, methods=["POST"]), Route(otlp.PATH, traces, methods=["POST"])]
