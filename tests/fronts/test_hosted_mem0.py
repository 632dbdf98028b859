"""Mem0's own hosted client, talking to a stand-in for its service."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from starlette.responses import JSONResponse
from starlette.routing import Route

from memcore import Tracer, tracer
from tests.intake import live_memories, notes, receiving, serving, trace_of

QUEUED = {"message": "Queued.", "status": "PENDING", "event_id": "e1"}
EVERYTHING = dict.fromkeys(("user_id", "agent_id", "app_id", "run_id"), "*")
STORED = {"ada": ["hens", "van"], "bo": ["boat"]}


async def service(request):
    """Each message becomes a memory, whose id is its text."""
    path = request.url.path
    if path == "/v3/memories/add/":
        texts = [message["content"] for message in (await request.json())["messages"]]
        added = [{"id": text, "event": "ADD", "data": {"memory": text}} for text in texts]
        return JSONResponse(QUEUED if texts == ["later"] else {"results": added})
    listed = [{"id": text, "memory": text, "user_id": user} for user, texts in STORED.items() for text in texts]
    if path == "/v3/memories/":
        page = int(request.query_params["page"])
        return JSONResponse({"count": 3, "next": "more" if page == 1 else None, "results": listed[2 * page - 2 :][:2]})
    results = listed if path.endswith("/search/") else [{"type": "user", "name": "ada"}]
    return JSONResponse({"results": results, "org_id": "o", "project_id": "p"})


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    with serving([Route("/{path:path}", service, methods=["GET", "POST", "PUT", "DELETE"])]) as url:
        yield url


@pytest.fixture
def tracing(workspace):
    with receiving(workspace) as url:
        yield Tracer(url)


@pytest.fixture
def client(host, tracing):
    from mem0 import MemoryClient

    client = tracing.wrap(MemoryClient("none", host))
    client.add("hens", user_id="ada", app_id="farm", timestamp=1710493200)
    client.add("van", filters={"user_id": "ada"})
    client.add("boat", user_id="bo", app_id="farm")
    return client


@pytest.mark.parametrize(
    ("call", "arguments", "ada", "bo"),
    [
        ("delete_all", {"user_id": "ada"}, [], ["boat"]),
        ("delete_all", {"filters": {"AND": [{"user_id": "ada"}]}}, [], ["boat"]),
        ("delete_all", {"user_id": "ada", "app_id": "farm"}, ["van"], ["boat"]),
        ("delete_all", {"user_id": "ada", "metadata": {"kind": "pet"}}, ["hens", "van"], ["boat"]),
        ("delete_all", {"app_id": "farm"}, ["van"], []),
        ("delete_all", {"app_id": "*"}, ["van"], []),
        ("delete_all", {"user_id": "*"}, [], []),
        ("delete_all", EVERYTHING, [], []),
        ("delete_users", {"user_id": "bo"}, ["hens", "van"], []),
        ("reset", {}, [], []),
        ("batch_delete", {"memories": [{"memory_id": "hens"}, {"memory_id": "boat"}]}, ["van"], []),
        (
            "batch_update",
            {"memories": [{"memory_id": "boat", "text": "ship"}, {"memory_id": "van", "metadata": {"a": 1}}]},
            ["hens", "van"],
            ["ship"],
        ),
    ],
)
def test_changes_to_many_memories(client, tracing, workspace, call, arguments, ada, bo):
    getattr(client, call)(**arguments)
    assert tracing.flush(60)
    assert live_memories(workspace) == {"ada": ada, "bo": bo}


def test_deleting_every_users_memories_spares_an_agents(client, tracing, workspace):
    client.add("tools", agent_id="helper")
    client.delete_all(user_id="*")
    assert tracing.flush(60)
    assert live_memories(workspace) == {"ada": [], "bo": [], "helper": ["tools"]}


def test_the_time_is_kept_and_what_cannot_be_seen_is_noted(client, tracing, workspace, caplog):
    client.add("later", user_id="ada")
    client.delete_all(user_id="ada", app_id="farm")
    client.delete("van", delete_linked=True)
    assert tracing.flush(60)
    assert trace_of(workspace, "ada").day(1) == date(2024, 3, 15)
    assert notes(workspace, "ada") == [tracer.QUEUED, tracer.PARTLY_TRACED, tracer.LINKED]
    assert tracer.QUEUED in caplog.text


@pytest.mark.parametrize(
    "filters",
    [
        {"OR": [{"user_id": "ada"}, {"user_id": "bo"}]},
        {"AND": [{"OR": [{"user_id": {"in": ["ada", "bo"]}}]}, {"app_id": "*"}]},
        {"user_id": "*"},
    ],
)
def test_a_search_of_several_users(client, tracing, workspace, filters):
    client.search("What do they own?", filters=filters)
    assert tracing.flush(60)
    assert live_memories(workspace) == STORED
    for user, texts in STORED.items():
        assert [search.context.split() for search in trace_of(workspace, user).answers().values()] == [texts]


def test_the_async_client(host, tracing, workspace):
    from mem0 import AsyncMemoryClient

    async def agent():
        async with tracing.wrap(AsyncMemoryClient("none", host)) as client:
            await client.add("hens", user_id="ada")
            await client.batch_update([{"memory_id": "hens", "text": "ducks"}])
            await client.reset()

    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running on this thread
        pool.submit(asyncio.run, agent()).result()
    assert tracing.flush(60)
    assert [(unit.text, unit.status) for unit in trace_of(workspace, "ada").units()] == [
        ("hens", "superseded"),
        ("ducks", "pruned"),
    ]


def test_a_missing_page_and_a_queued_call_are_named(host, workspace, tmp_path):
    from mem0 import MemoryClient

    client, files = MemoryClient("none", host), [tmp_path / f"{name}.json" for name in ("one", "two", "log")]
    contents = [client.get_all(filters={"user_id": "*"}, page=page) for page in (1, 2)]
    contents.append({"filters": {"user_id": "cy"}, "messages": "later", "result": client.add("later", user_id="cy")})
    for file, content in zip(files, contents, strict=True):
        file.write_text(json.dumps(content))
    assert "get_all" not in str(workspace.import_files(*files[:2])[0].origin.skipped)
    assert live_memories(workspace) == STORED
    files[0].write_text(json.dumps(contents[0] | {"results": contents[0]["results"][:1]}))
    assert "pages of get_all that were not given: 2" in workspace.import_files(files[0])[0].origin.skipped[0]
    [run] = workspace.import_files(files[2])
    assert run.conversation == "cy" and "only queued" in run.origin.skipped[0]
