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
from memcore.services.importing.waiting import LONGEST_WAIT_SECONDS
from tests.intake import live_memories, notes, receiving, trace_of
from tests.spans import CONVENTIONS, WEATHER_DIALOGUE, chat, turn, weather_chat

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


def stored(text, store="ada"):
    records = json.dumps([{"id": text, "content": text}])
    named = {"gen_ai.provider.name": "notes", "gen_ai.memory.store.id": store, "gen_ai.memory.records": records}
    return {"gen_ai.operation.name": "create_memory"} | named


def dialogue(workspace, name="ada"):
    return [(each.role, each.text) for each in trace_of(workspace, name).conversation().messages if each.role != "log"]


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_chat_with_a_tool_loop_is_stored_once(url, workspace, convention):
    assert not export(url, weather_chat(convention)).error_message
    assert dialogue(workspace) == WEATHER_DIALOGUE


@pytest.mark.parametrize("project", ["", "?project=shop"])
def test_spans_that_arrive_one_by_one_give_a_run_that_can_be_checked(url, workspace, project):
    first = [("user", "Hello"), ("assistant", "Hi.")]
    second = [*first, ("user", "I live in Hull."), ("assistant", "Noted.")]
    extraction = chat([("user", "Extract facts, such as: the user owns a parrot."), ("assistant", "Done")])
    spans = [
        *turn("ada", chat(first)),
        *turn("ada", (stored("The user lives in Hull."), extraction), chat(second), stored("The user owns a parrot.")),
    ]
    for each in spans * 2:
        export(url + project, [each])
    [run] = workspace.runs()
    assert (run.origin.system, dialogue(workspace)) == ("notes", second)
    workspace.audit(run.id)
    texts = {unit.id: unit.text for unit in workspace.units(run.id)}
    flagged = {texts[each.version] for each in workspace.findings(run.id) if each.version}
    assert flagged == {"The user owns a parrot."}


def test_a_store_that_is_not_named_after_its_user_lasts_a_restart(workspace):
    said = [("user", "I live in Hull."), ("assistant", "Ok."), ("user", "yes"), ("assistant", "Ok.")]
    for spans in (turn("ada", chat(said[:2]), stored("Lives in Hull", "store-7")), turn("ada", chat(said))):
        with receiving(workspace) as url:
            export(f"{url}/v1/traces", spans)
    assert len(workspace.runs()) == 1 and dialogue(workspace, "store-7") == said


def test_a_trace_whose_root_never_comes_is_stored_after_a_wait(workspace):
    now, said = [0], [("user", "I live in Hull."), ("assistant", "Ok.")]
    with receiving(workspace, lambda: now[0]) as url:
        export(f"{url}/v1/traces", [*turn("ada", chat(said) | {"enduser.id": "ada"})[:-1], create("a")])
        assert not workspace.runs()
        now[0] = LONGEST_WAIT_SECONDS
        export(f"{url}/v1/traces", [])
        assert dialogue(workspace) == said and trace_of(workspace, "ada").units()[0].version.step == 2


@pytest.mark.parametrize("is_tracer_first", [True, False])
def test_messages_that_the_tracer_also_sends_are_not_doubled(url, workspace, is_tracer_first):
    said = [("user", "yes"), ("assistant", "Sure?"), ("user", "yes"), ("assistant", "Done.")]
    for end in (2, 4):
        sent = [{"type": "message", "role": role, "text": text} for role, text in said[end - 2 : end]]
        events = [each | {"system": "Mem0", "user": "ada"} for each in (*sent, {"type": "add", "text": "Agrees"})]
        if not is_tracer_first:
            export(url, turn("ada", chat(said[:end])))
        httpx.post(url.replace("v1/traces", "api/events"), json=events, trust_env=False).raise_for_status()
        if is_tracer_first:
            export(url, turn("ada", chat(said[:end])))
    assert dialogue(workspace) == said and workspace.runs()[0].origin.system == "Mem0"


def test_the_sender_hears_of_chats_that_lack_something(url, workspace):
    said = [("user", "Hello"), ("assistant", "Hi.")]
    cut = chat(said) | {"gen_ai.input.messages": '[{"role": "us'}
    extraction = chat([("user", "Input: Hello"), ("assistant", '{"facts": []}')])
    partial = export(url, turn(None, {"gen_ai.operation.name": "chat"}, cut, chat(said), extraction))
    assert partial.rejected_spans == 1 and dialogue(workspace, "default") == said
    assert all(hint in partial.error_message for hint in ("not JSON", "capture of content", '"user.id"'))
