"""The real Mem0 and the real OpenTelemetry SDK report to a real dashboard."""

import asyncio
import gzip
import json
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

from memcore import Tracer, Workspace
from memcore.services.workspace import open_trace
from tests.browser.harness import dashboard, expect, free_port
from tests.endpoint import endpoint, says

SECRET = "correct horse battery"


@pytest.fixture
def mem0_config(tmp_path, monkeypatch):
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)
    with endpoint() as model:
        model.fault = lambda *_: says({"memory": [{"text": "Ada lives in Hull"}]})
        openai = {"api_key": "none", "openai_base_url": model.url}
        yield {
            "llm": {"provider": "openai", "config": openai},
            "embedder": {"provider": "openai", "config": openai},
            "vector_store": {
                "provider": "qdrant",
                "config": {"path": str(tmp_path / "vectors"), "embedding_model_dims": 64},
            },
            "history_db_path": str(tmp_path / "history.db"),
        }


def memory_of(workspace, name):
    [run] = [run for run in workspace.runs() if run.conversation == name]
    return run, [(unit.text, unit.status) for unit in workspace.units(run.id)]


def test_a_wrapped_mem0_shows_in_the_open_dashboard(page, server, mem0_config, workspace, tmp_path):
    from mem0 import Memory

    page.goto("/runs")
    expect(page.get_by_role("row").first).to_be_visible()
    memory = (tracer := Tracer(server.url)).wrap(Memory.from_config(mem0_config))
    [added] = memory.add([{"role": "user", "content": "Hi! I live in Hull."}], user_id="ada")["results"]
    page.get_by_role("link", name="ada", exact=True).click()
    expect(page.locator(".current mark.inferred")).to_have_text("I live in Hull.")

    memory.search("Where does Ada live?", filters={"user_id": "ada"})
    expect(page.locator(".panel")).to_contain_text("Mem0 records neither how it searched")
    memory.update(added["id"], "Ada lives in Leeds")
    expect(page.locator(".panel ins")).to_have_text("Leeds")
    memory.delete(added["id"])
    expect(page.locator(".size")).to_have_text("Memory now: 0 units")
    with pytest.raises(ValueError, match="not found"):
        memory.delete(added["id"])
    assert tracer.flush()

    expected = [("Ada lives in Hull", "superseded"), ("Ada lives in Leeds", "pruned")]
    assert memory_of(Workspace(server.db), "ada")[1] == expected
    before = (history := tmp_path / "history.db").read_bytes()
    workspace.import_files(history)
    assert (memory_of(workspace, "history")[1], history.read_bytes()) == (expected, before)


def test_async_mem0_that_is_given_the_whole_chat_each_time(server, mem0_config):
    from mem0 import AsyncMemory

    tracer = Tracer(server.url)
    chat = [{"role": "user", "content": text} for text in ("I live in Hull.", "It rains.")]

    async def agent():
        memory = tracer.wrap(AsyncMemory.from_config(mem0_config))
        for turns in (1, 2):
            await memory.add(chat[:turns], user_id="bo")
        await memory.delete_all(user_id="bo")

    with ThreadPoolExecutor() as pool:  # Playwright has a loop running on this thread
        pool.submit(asyncio.run, agent()).result()
    assert tracer.flush()
    run, units = memory_of(served := Workspace(server.db), "bo")
    assert units == [("Ada lives in Hull", "pruned")]
    assert [message.text for message in open_trace(served, run.id).conversation().messages if message.text] == [
        each["content"] for each in chat
    ]


def test_mem0s_reset_clears_every_user(server, mem0_config):
    from mem0 import Memory

    memory = (tracer := Tracer(server.url, system="Reset")).wrap(Memory.from_config(mem0_config))
    for user in ("eve", "flo"):
        memory.add("I live in Hull.", user_id=user)
    memory.reset()
    assert tracer.flush()
    for user in ("eve", "flo"):
        assert memory_of(Workspace(server.db), user)[1] == [("Ada lives in Hull", "pruned")]


def test_the_opentelemetry_sdk(server, workspace, tmp_path):
    provider = TracerProvider(resource=Resource({"service.name": "Shop"}))
    with (tmp_path / "spans.json").open("w") as file:
        for exporter in (
            OTLPSpanExporter(f"{server.url}/v1/traces", compression=Compression.Gzip),
            ConsoleSpanExporter(out=file),
        ):
            provider.add_span_processor(SimpleSpanProcessor(exporter))
        for operation, text in (("create_memory", "Wears size 8"), ("update_memory", "Wears size 9"), ("chat", "")):
            attributes = {"gen_ai.operation.name": operation, "gen_ai.memory.store.id": "cy"}
            attributes["gen_ai.memory.records"] = json.dumps([{"id": "size", "content": text}])
            provider.get_tracer("test").start_span(operation, attributes=attributes).end()
        provider.shutdown()
    workspace.import_files(tmp_path / "spans.json")
    for place in (Workspace(server.db), workspace):
        run, units = memory_of(place, "cy")
        assert (run.system, units) == ("Shop", [("Wears size 8", "superseded"), ("Wears size 9", "live")])


def test_the_tracer_waits_for_a_server_and_the_routes_have_limits(workspace):
    tracer = Tracer(f"http://127.0.0.1:{(port := free_port())}", system="Mine", secret=SECRET)
    tracer.add("a", "Keeps hens", user="di")
    tracer.search("Anything?", None)
    tracer.message("Refused, for its role", role="wizard", user="di")
    tracer.update("a", "Keeps ducks")
    assert not tracer.flush(0.5)
    with dashboard(workspace.path, port=port, MEMLENS_SECRET=SECRET) as server:
        assert tracer.flush(60)
        for path in ("/api/events", "/v1/traces"):
            with httpx.Client(base_url=server.url, trust_env=False) as client:
                assert client.post(path, content="{}").status_code == 401
                assert path == "/api/events" or "Sign in" in client.post(path, content="{}").json()["message"]
                client.headers["Authorization"] = f"Bearer {SECRET}"
                assert client.post(path, content="{").status_code == 400
                assert (
                    client.post(
                        path, content=gzip.compress(b" " * 2**27), headers={"Content-Encoding": "gzip"}
                    ).status_code
                    == 413
                )
    assert memory_of(workspace, "di")[1] == [("Keeps hens", "superseded"), ("Keeps ducks", "live")]


def test_the_tracer_imports_only_the_standard_library():
    program = """
        import sys; before = set(sys.modules); from memcore import Tracer
        print(*{name.split(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names - {"__mp_main__"})
    """
    assert subprocess.check_output([sys.executable, "-c", textwrap.dedent(program)], text=True).split() == ["memcore"]
