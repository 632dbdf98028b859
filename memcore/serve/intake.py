"""The routes by which a running system reports: MemLens's own events, and OTLP."""

import zlib
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from memcore.model.errors import InputError, MemLensError
from memcore.readers.context import Context
from memcore.readers.document import Node
from memcore.readers.sources import Source
from memcore.readers.systems import otel
from memcore.serve.access import served_workspace
from memcore.serve.api import refusal
from memcore.serve.bodies import TooLarge, read_body
from memcore.workspace import database_of

if TYPE_CHECKING:
    from memcore.importing.live import Receiver

MAX_BYTES = 8 * 2**20
MAX_EVENTS, MAX_USERS = 20_000, 500
PROTOBUF = "application/x-protobuf"


@cache
def receiver() -> "Receiver":
    from memcore.importing.live import Receiver

    return Receiver(database_of(served_workspace()))


def events(body: bytes, content_type: str) -> Response:
    return JSONResponse({"stored": _receive(_records(body), "events")})


def traces(body: bytes, content_type: str) -> Response:
    """An empty reply, in the request's encoding, is OTLP's word for success."""
    is_binary = content_type.startswith(PROTOBUF)
    _receive(otel.as_events(_from_protobuf(body) if is_binary else _records(body)), otel.FORMAT)
    return Response(media_type=PROTOBUF) if is_binary else JSONResponse({})


def _receive(found: list[Node], format: str) -> int:
    if len(found) > MAX_EVENTS:
        raise TooLarge(f"A request may have {MAX_EVENTS:,} events at most.")
    if len({(event.optional_text("system"), event.optional_text("user")) for event in found}) > MAX_USERS:
        raise TooLarge(f"A request may be about {MAX_USERS} users at most.")
    return receiver().receive(found, format) if found else 0


def _records(body: bytes) -> list[Node]:
    return list(Source.of(body, "The request").records(Context()))


def _from_protobuf(body: bytes) -> list[Node]:
    from google.protobuf.json_format import MessageToDict
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    try:
        request = MessageToDict(ExportTraceServiceRequest.FromString(body))
    except DecodeError:
        raise InputError("The request is not an OTLP export of traces.") from None
    return [Node(request, "The request")] if request else []


def _inflated(body: bytes) -> bytes:
    try:
        whole = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, MAX_BYTES + 1)
    except zlib.error:
        raise InputError("The request is not compressed with gzip or deflate.") from None
    if len(whole) > MAX_BYTES:
        raise TooLarge(f"The request unpacks to more than the limit of {MAX_BYTES:,} bytes.")
    return whole


def _route(path: str, handle: Callable[[bytes, str], Response]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            body = await read_body(request, MAX_BYTES)
            body = body if request.headers.get("Content-Encoding", "identity") == "identity" else _inflated(body)
            return await run_in_threadpool(handle, body, request.headers.get("Content-Type", ""))
        except MemLensError as error:
            return refusal(error)

    return Route(path, endpoint, methods=["POST"])


ROUTES = [_route("/api/events", events), _route("/v1/traces", traces)]
