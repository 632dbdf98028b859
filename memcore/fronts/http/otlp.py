"""OTLP's messages over HTTP. A reply has the encoding of its request."""

from collections.abc import Sequence
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response

from memcore.model.errors import InputError

PATH = "/v1/traces"
PROTOBUF = "application/x-protobuf"


def is_binary(headers: Headers) -> bool:
    return headers.get("Content-Type", "").lower().startswith(PROTOBUF)


def decode(body: bytes) -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    try:
        return dict(MessageToDict(ExportTraceServiceRequest.FromString(body)))
    except DecodeError:
        raise InputError("The request is not an OTLP export of traces.") from None


def success(headers: Headers, rejections: Sequence[str], warnings: Sequence[str]) -> Response:
    """`rejections` has the cause for each span that was left out. An empty reply means that none was."""
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

    reply = ExportTraceServiceResponse()
    if rejections or warnings:
        reply.partial_success.rejected_spans = len(rejections)
        reply.partial_success.error_message = "\n".join([*rejections[:5], *warnings])
    if is_binary(headers):
        return Response(reply.SerializeToString(), media_type=PROTOBUF)
    return JSONResponse(MessageToDict(reply))


def failure(headers: Headers, message: str, status: int) -> Response:
    """A google.rpc.Status, whose code OTLP leaves unused."""
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTracePartialSuccess

    if not is_binary(headers):
        return JSONResponse({"message": message}, status)
    # On the wire this is a Status, since both have their text as field 2. The real class needs another package.
    return Response(ExportTracePartialSuccess(error_message=message).SerializeToString(), status, media_type=PROTOBUF)
