"""The OpenTelemetry SDK's spans, and what OTLP asks of their receiver."""

import gzip
import json

import httpx
import pytest
from google.protobuf.json_format import MessageToJson, Parse
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SpanExportResult

from memcore.model.history import UNRECORDED
from tests.intake import live_memories, notes, receiving, trace_of

ENCODINGS = JSON, PROTOBUF = "application/json", "application/x-protobuf"
TRACER = TracerProvider().get_tracer("test")


def span(operation, store="ada", **attributes):
    attributes = {f"gen_ai.memory.{name.replace('_', '.')}": value for name, value in attributes.items()}
    attributes |= {"gen_ai.operation.name": operation} | ({"gen_ai.memory.store.id": store} if store else {})
    (made := TRACER.start_span(operation, attributes=attributes)).end()
    return made


def create(*ids, **more):
    return span("create_memory", records=json.dumps([{"id": id, "content": id} for id in ids]), **more)


@pytest.fixture
def url(workspace):
    with receiving(workspace) as url:
        yield f"{url}/v1/traces"


def post(url, body, encoding, **headers):
    reply = httpx.post(url, content=body, headers={"Content-Type": encoding} | headers, trust_env=False, timeout=120)
    assert reply.headers["Content-Type"] == encoding
    kind = ExportTraceServiceResponse if reply.is_success else Status
    return reply.status_code, kind.FromString(reply.content) if encoding == PROTOBUF else Parse(reply.text, kind())


def export(url, spans, encoding=PROTOBUF):
    request = encode_spans(spans)
    status, reply = post(url, request.SerializeToString() if encoding == PROTOBUF else MessageToJson(request), encoding)
    assert status == 200
    return reply.partial_success


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_faulty_spans_are_rejected_alone(url, workspace, encoding):
    sound = [create("a"), create("a", store="bo")]
    faulty = [
        span("create_memory", records='[{"id": "cut'),
        create("fine", "long" * 100_000),
        span("create_memory", record_count=-1),
        span("create_memory", record_count=10**9),
        span("delete_memory", store=None, record_id="a"),
    ]
    partial = export(url, [*sound, *faulty, create("b")], encoding)
    assert partial.rejected_spans == len(faulty) and "not JSON" in partial.error_message
    assert live_memories(workspace) == {"ada": ["a", "b"], "bo": ["a"]}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_error_is_a_status(url, encoding):
    status, reply = post(url, b"{\xff", encoding)
    assert status == 400 and "The request" in reply.message
    status, reply = post(url, gzip.compress(b"{}")[:-4], encoding, **{"Content-Encoding": "gzip"})
    assert status == 400 and "whole" in reply.message


@pytest.mark.parametrize(("body", "encoding"), [("{}", JSON), ('{"resourceSpans": []}', JSON), ("", PROTOBUF)])
def test_an_empty_export_succeeds(url, body, encoding):
    assert post(url, body, encoding) == (200, ExportTraceServiceResponse())


def test_an_export_with_only_unknown_fields_gets_a_warning(url):
    assert "resourceSpans" in post(url, '{"resource_spans": []}', JSON)[1].partial_success.error_message


def test_a_full_batch_of_long_prompts(url, workspace):
    spans = [*(span("chat", prompt="word " * 8000) for _ in range(511)), create("a")]
    assert OTLPSpanExporter(url, timeout=120).export(spans) == SpanExportResult.SUCCESS
    assert not export(url, [*spans[:-1], create("b")], JSON).rejected_spans
    assert live_memories(workspace) == {"ada": ["a", "b"]}


def test_the_count_of_records(url, workspace):
    spans = [
        span("create_memory", "none", record_count=0),
        span("upsert_memory", "none", records="[]"),
        span("create_memory", "three", record_count=3),
        create("a", store="cut", record_count=2),
        span("search_memory", "three", record_count=2),
    ]
    export(url, spans)
    assert live_memories(workspace) == {"three": [UNRECORDED] * 3, "cut": ["a", UNRECORDED]}
    [search] = trace_of(workspace, "three").answers().values()
    assert search.reason == "Its search gave 2 results."


@pytest.mark.parametrize(
    ("operation", "attributes", "left", "noted"),
    [
        ("delete_memory", {}, [], []),
        ("delete_memory", {"record_count": 2}, [], []),
        ("delete_memory", {"record_count": 0}, ["a", "b"], []),
        ("delete_memory", {"record_count": 1, "record_id": "a"}, ["b"], []),
        ("delete_memory", {"record_count": 1}, ["a", "b"], ["The system deleted 1 record that it did not name."]),
        ("delete_memory", {"query_text": "b"}, ["a", "b"], ["The system deleted records that it did not name."]),
        ("update_memory", {"record_count": 2}, ["a", "b"], ["The system updated 2 records that it did not name."]),
    ],
)
def test_a_change_that_names_no_record(url, workspace, operation, attributes, left, noted):
    export(url, [create("a", "b"), span(operation, **attributes)])
    assert (live_memories(workspace), notes(workspace, "ada")) == ({"ada": left}, noted)


def test_a_file_with_a_batch_that_was_sent_twice(workspace, tmp_path):
    batch = MessageToJson(encode_spans([span("create_memory", record_count=2)]), indent=None)
    (file := tmp_path / "spans.jsonl").write_text(f"{batch}\n{batch}")
    [run] = workspace.import_files(file)
    assert live_memories(workspace) == {"ada": [UNRECORDED] * 2} and "twice: 2" in run.origin.skipped[0]


def test_spans_name_a_project_and_tags(url, workspace):
    resource = Resource({"service.version": "2.0", "memlens.tag.arm": "a"})

    def made(user, **more):
        attributes = dict(create("a", store=user).attributes) | more
        (each := TracerProvider(resource=resource).get_tracer("test").start_span("add", attributes=attributes)).end()
        return each

    spans = [
        made("ada", metadata='{"arm": "b", "plan": "free"}'),
        made("bo", metadata="cut off", **{"memlens.project": "desk"}),
        made("cy", **{"memlens.project": "long" * 100}),
    ]
    assert export(f"{url}?project=shop", spans).rejected_spans == 1
    assert {run.conversation: run.project for run in workspace.runs()} == {"ada": "shop", "bo": "desk"}
    tags = trace_of(workspace, "ada").units()[0].version.tags
    assert dict(tags) == {"service.version": "2.0", "arm": "a", "plan": "free"}
