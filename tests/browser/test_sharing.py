"""Sign-in and the read-only mode. Every server here listens on loopback."""

import sys
import time

import httpx
import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from memcore import Workspace
from memcore.analysis.review import queueing
from memcore.fronts.http.access import COOKIE, Access
from memcore.fronts.http.gate import REVIEWER, Gate
from memcore.model.labels import Sampling
from memcore.services.review.reviews import Review
from memcore.services.workspace import open_trace
from tests.browser.harness import MEMLENS, PATIENCE_SECONDS, dashboard, expect, free_port
from tests.browser.provider import openid_provider
from tests.helpers import ROOT, memlens

SECRET = "correct horse battery"
STREAMLIT_RUN = [sys.executable, "-m", "streamlit", "run"]
ADDRESSES = ("/", "/memory?unit=u1.1", "/modules/desk.js", "/media/x.csv", "/_stcore/metrics", "/api/review/verdicts")


def visitor(access, url="http://127.0.0.1", address="127.0.0.1", signed_out=None):
    """Calls the gate in this process. No socket is opened."""

    async def behind_the_gate(scope, receive, send):
        await PlainTextResponse(dict(scope["headers"])[REVIEWER.lower().encode()])(scope, receive, send)

    return TestClient(Gate(behind_the_gate, access, signed_out), url, client=(address, 5000), follow_redirects=False)


def assert_shut(server):
    for address in ADDRESSES:
        assert httpx.get(server.url + address, trust_env=False, timeout=PATIENCE_SECONDS).status_code == 401
    with pytest.raises(InvalidStatus):
        connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", proxy=None)


def test_with_no_sign_in_only_this_machine_gets_in():
    assert visitor(Access()).get("/", headers={REVIEWER: "Boss"}).text == ""
    assert visitor(Access(), address="192.0.2.7").get("/").status_code == 403
    for header in (
        {"Host": "elsewhere.example"},
        {"X-Forwarded-For": "192.0.2.7"},
        {"Origin": "http://elsewhere.example"},
    ):
        assert visitor(Access()).post("/", headers=header).status_code == 403
    assert "needs sign-in" in memlens("--host", "192.0.2.7").stderr
    assert "at least 12" in memlens(MEMLENS_SECRET="short").stderr


def test_the_secret():
    client = visitor(Access(SECRET), "http://team.example", "192.0.2.7")
    assert client.get("/", headers={"Cookie": f"{COOKIE}={Access().cookie_for('Ana')}"}).status_code == 401
    entered = client.post("/signin", data={"name": "Ana", "secret": SECRET, "next": "//elsewhere.example"})
    assert (entered.headers["Location"], client.get("/").text) == ("/", "Ana")
    for _ in range(10):
        assert "not the secret" in client.post("/signin", data={"name": "Bo", "secret": "guess"}).text
    assert "Wait a minute" in client.post("/signin", data={"name": "Bo", "secret": SECRET}).text


def test_a_session_ends_on_signing_out_or_after_twelve_hours(tmp_path, monkeypatch):
    access, file = Access(SECRET), tmp_path / "signed-out"
    client = visitor(access, signed_out=file)
    ended, other = ({"Cookie": f"{COOKIE}={access.cookie_for('Ana')}"} for _ in range(2))
    client.get("/signout", headers=ended)
    assert client.post("/signout", headers=ended | {"Origin": "http://elsewhere.example"}).status_code == 403
    assert client.get("/", headers=ended).text == "Ana"
    client.post("/signout", headers=ended)
    for server in (client, visitor(access, signed_out=file)):
        assert [server.get("/", headers=each).status_code for each in (ended, other)] == [401, 200]
    later = time.time() + 12 * 3600 + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert client.get("/", headers=other).status_code == 401


def test_a_deep_link_needs_the_secret_and_read_only_changes_nothing(browser, tmp_path):
    settings = {"MEMLENS_SECRET": SECRET, "MEMLENS_READ_ONLY": "1"}
    with (
        dashboard(tmp_path / "t.duckdb", [*STREAMLIT_RUN, "app.py"], ROOT, **settings) as server,
        browser.new_context() as context,
    ):
        page = context.new_page()
        assert_shut(server)
        page.goto(f"{server.url}/memory?unit=u1.1")
        page.get_by_label("Your name").fill("Ana")
        page.get_by_label("secret").fill(SECRET)
        page.keyboard.press("Enter")
        expect(page.get_by_text("History and sources")).to_be_visible()
        expect(page.get_by_role("button", name="Label")).to_have_count(0)
        run = page.locator("[data-run]").first.get_attribute("data-run")
        body = {"run": run, "author": "Ana", "labels": [{"id": "a", "address": "unit:u1.1", "verdict": "correct"}]}
        assert "read-only" in page.request.post(f"{server.url}/api/review/save", data=body).text()
        page.goto(f"{server.url}/runs")
        expect(page.get_by_text("This MemLens is read-only.")).to_be_visible()

        trace = open_trace(Workspace(server.db), run)
        queue = queueing.create(trace, Review(trace).items(["unit"]), Sampling(), name="All", author="Bo")
        (other := context.new_page()).goto(f"{server.url}/annotate?run={run}&view=queues&remove={queue.id}")
        expect(other.get_by_text("a queue cannot be removed here")).to_be_visible()

        cookie = {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in context.cookies())}
        with connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", proxy=None, additional_headers=cookie) as socket:
            page.get_by_role("button", name="Sign out").click()
            for tab in (page, other):
                expect(tab.get_by_text("You have signed out.")).to_be_visible()
            socket.send(b"")
            with pytest.raises(ConnectionClosed, match="1008"):
                socket.recv(timeout=10)


def test_a_page_that_is_run_by_itself_shows_nothing(browser, tmp_path):
    with (
        dashboard(tmp_path / "t.duckdb", [*STREAMLIT_RUN, "pages/runs.py"], ROOT) as server,
        browser.new_page() as page,
    ):
        page.goto(server.url)
        expect(page.get_by_text("Start MemLens with")).to_be_visible()


def test_oidc(browser, tmp_path):
    port = free_port()
    with openid_provider() as provider:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit" / "secrets.toml").write_text(f"""
            [auth]
            redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
            cookie_secret = "{SECRET * 3}"
            client_id = "memlens"
            client_secret = "anything"
            server_metadata_url = "{provider.url}/.well-known/openid-configuration"
        """)
        with dashboard(tmp_path / "t.duckdb", MEMLENS, port=port, MEMLENS_ALLOW="@team.example") as server:
            assert_shut(server)
            for email, sees in (("eve@other.example", "is not among those"), ("ana@team.example", "Memory now")):
                with browser.new_page() as page:
                    provider.email = email
                    page.goto(server.url)
                    expect(page.get_by_text(sees)).to_be_visible()
                    cookies = {each["name"]: each["value"] for each in page.context.cookies()}
                    assert page.request.get(f"{server.url}/auth/logout").url.endswith("/signin")
                    assert "_streamlit_user" in {each["name"] for each in page.context.cookies()}
                    page.get_by_role("button", name="Sign out").click()
                    expect(page.get_by_text("You have signed out.")).to_be_visible()
                    assert "_streamlit_user" not in {each["name"] for each in page.context.cookies()}
                    assert httpx.get(server.url, cookies=cookies, trust_env=False).status_code == 401
