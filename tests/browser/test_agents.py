"""MCP with the SDK's own client, over both transports, and the dashboard beside it."""

import asyncio
import itertools
import os
import random
import re
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

import httpx2
import pytest
from filelock import FileLock
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from memcore import Workspace
from memcore.services.workspace import open_trace
from tests.browser.harness import dashboard, expect
from tests.helpers import MEMLENS

SECRET = "correct horse battery"


def in_a_loop(test):
    """On another thread, since Playwright keeps a loop of its own on this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, test).result()


def over_stdio(db, *options, pid_file=os.devnull):
    command = ["-c", 'echo $$ > "$0"; exec "$@"', str(pid_file), MEMLENS, "mcp", "--db", str(db), *options]
    return Client(StdioServerParameters(command="sh", args=command, env=dict(os.environ)))


@asynccontextmanager
async def over_http(url, **headers):
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def a_day_of_use(client, space):
    destroys = {tool.name: tool.annotations.destructive_hint for tool in (await client.list_tools()).tools}
    assert all(destroys[name] for name in ("forget", "consolidate", "end_session", "start_session", "remember"))
    assert destroys["recall"] is False
    assert (await call(client, "start_session"))["context"] == ""
    await call(client, "remember", text="I live in Leeds.", speaker="Ola")
    [change] = (await call(client, "remember", text="I moved to Hull.", speaker="Ola"))["changes"]
    assert (change["action"], change["was"]) == ("updated", ["Ola lives in Leeds."])
    best = (await call(client, "recall", query="Where do I live?"))["units"][0]
    assert best["sources"][0]["words"] == "I moved to Hull."
    assert len((await call(client, "why", unit=best["unit"]))["history"]) == 2
    await call(client, "end_session")
    assert "Hull" in (await call(client, "start_session"))["context"]
    assert (await call(client, "list_findings"))["findings"] == []
    assert [run["space"] for run in (await call(client, "list_runs"))["result"]] == [space]

    assert "speaker" in await refusal(client, "remember", text="I keep bees.")
    assert "2025-03-14T09:30:00" in await refusal(client, "remember", text="I keep bees.", speaker="Ola", time="soon")
    assert "exactly one" in await refusal(client, "forget")
    assert "no argument space_name" in await refusal(client, "forget", everything=True, space_name="another")
    assert "only the space" in await refusal(client, "recall", query="bees", space="another")
    await call(client, "forget", everything=True)
    assert (await call(client, "recall", query="Where do I live?"))["units"] == []


@pytest.mark.usefixtures("own_models")
def test_stdio(tmp_path):
    async def test():
        async with over_stdio(tmp_path / "new" / "t.duckdb", "--space", "ola") as client:
            await a_day_of_use(client, "ola")

    in_a_loop(test())


@pytest.mark.usefixtures("own_models")
def test_the_handshake_needs_no_model(tmp_path):
    script = "import memcore, sys; from memcore.fronts.http import tools; tools.server(memcore.Workspace()); "
    loaded = subprocess.check_output([sys.executable, "-c", script + "print(*sys.modules)"], text=True).split()
    assert {"torch", "transformers", "faiss"}.isdisjoint(loaded)


def test_http(server):
    async def test():
        async with over_http(f"{server.url}/mcp?space=ola") as client:
            await a_day_of_use(client, "ola")

    in_a_loop(test())
    for header in ({"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}):
        assert httpx2.post(f"{server.url}/mcp", json={}, headers=header, trust_env=False).status_code == 403


def test_http_needs_the_secret(tmp_path):
    async def test(url):
        async with over_http(url, Authorization=f"Bearer {SECRET}") as client:
            assert (await client.list_tools()).tools

    with dashboard(tmp_path / "t.duckdb", MEMLENS_SECRET=SECRET) as server:
        for headers in ({}, {"Authorization": "Bearer a guess"}):
            assert httpx2.post(f"{server.url}/mcp", json={}, headers=headers, trust_env=False).status_code == 401
        in_a_loop(test(f"{server.url}/mcp"))


@pytest.mark.slow
def test_two_servers_and_the_dashboard_share_a_file_through_kills(page, server, tmp_path):
    kills, chance, numbers, acknowledged = int(os.environ.get("KILLS", 2)), random.Random(7), itertools.count(1), []

    async def remember(client, speaker):
        await call(client, "remember", text=(text := f"I own {next(numbers)} canoes."), speaker=speaker, space="both")
        acknowledged.append(text)

    async def until_killed(speaker):
        pid_file = tmp_path / speaker
        for _ in range(kills):
            async with over_stdio(server.db, pid_file=pid_file) as client:
                await remember(client, speaker)
                kill = (os.kill, int(pid_file.read_text()), signal.SIGKILL)
                asyncio.get_running_loop().call_later(chance.uniform(0.3, 1.5), *kill)
                with suppress(MCPError):
                    while True:
                        await remember(client, speaker)

    async def test():
        async with over_stdio(server.db) as steady:
            await call(steady, "remember", text="I teach Latin.", speaker="Ines", space="both")
            victim = asyncio.create_task(until_killed("Ola"))
            while not victim.done():
                await remember(steady, "Ines")
                await asyncio.sleep(0.2)
            await victim
            assert "Ola owns" in (await call(steady, "recall", query="What does Ola own?", space="both"))["context"]
        async with over_http(f"{server.url}/mcp") as third:
            assert "Latin" in (await call(third, "recall", query="What does Ines teach?", space="both"))["context"]

    page.goto("/runs")
    in_a_loop(test())
    workspace = Workspace(server.db)
    stored = Counter(m.text for m in open_trace(workspace, workspace.space("both").run).conversation().messages)
    assert set(acknowledged) <= stored.keys() and set(stored.values()) == {1}
    expect(page.get_by_role("link", name="both", exact=True)).to_be_visible()


# Holds back the next message to the server, which is a tick of the page's timer, until the address changes.
LATE_TICK = """{
  const { send } = WebSocket.prototype, { pushState } = history;
  WebSocket.prototype.send = function (message) {
    if (!window.holdsNext) return send.call(this, message);
    window.holdsNext = false;
    window.held = send.bind(this, message.slice());
  };
  history.pushState = (...given) => {
    pushState.apply(history, given);
    if (window.held) setTimeout(window.held, 30);
    window.held = null;
  };
}"""


def test_talking_to_a_space_loses_nothing_and_shows_its_units_form(page, server):
    def say(*texts):
        for text in texts:
            page.get_by_role("textbox", name="Your message").fill(text)
            page.keyboard.press("Enter")

    page.add_init_script(LATE_TICK)
    page.goto("/runs")
    page.get_by_role("button", name="Talk to a live memory").click()
    page.evaluate("window.holdsNext = true")
    page.wait_for_function("!!window.held")
    page.get_by_test_id("stForm").get_by_role("button", name="Open", exact=True).click()
    say(too_long := "a" * 20_001)
    expect(page.locator(".refused")).to_contain_text("at most 20,000 characters")

    workspace, told = Workspace(server.db), ["I live in Leeds.", "I keep bees, did I tell you?", "I play the oboe."]
    with FileLock(f"{server.db}.spaces.lock"):  # the server waits for it, as it would for a model
        say(*told)
        expect(page.locator(".pending")).to_have_count(3)
        page.reload()  # which sends them all, and then sends them again
        expect(page.locator(".pending")).to_have_count(3)
    page.locator(".refused").get_by_role("button", name="Edit").click()
    expect(page.get_by_role("textbox", name="Your message")).to_have_value(too_long)
    say("where do I live")
    expect(page.locator(".receipt")).to_contain_text("Asked: where do I live → Leeds")
    script = open_trace(workspace, workspace.space().run).script()
    assert [item.text for item in script.values() if item.text] == [*told, "where does User live"]
    expect(page.get_by_text("User lives in Leeds.").first).to_be_visible()
    workspace.space().remember("I moved to Hull.", "User")
    expect(page.get_by_text("I moved to Hull.").first).to_be_visible()

    page.goto(f"/memory?run={workspace.space().run}&search=Leeds")
    page.get_by_role("link", name="User lives in Leeds.").click()
    expect(page).to_have_url(re.compile("unit=u1.1"))
    page.goto(f"/memory?run={workspace.space().run}&unit=u1.2")
    expect(page.get_by_text("Importance", exact=True)).to_be_visible()
    for button, then in (("Pin", "Unpin"), ("Forget", "Restore"), ("Restore", "Forget")):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("button", name=then)).to_be_visible()
