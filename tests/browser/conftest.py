import pytest

from tests.browser.harness import PATIENCE_SECONDS, chromium, dashboard


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with dashboard(tmp_path_factory.mktemp("server") / "traces.duckdb") as server:
        yield server


@pytest.fixture
def page(browser, server):
    """Every test also checks that no script failed, and that the page asked for nothing from another host."""
    faults = []
    with browser.new_context(base_url=server.url, viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        page = context.new_page()
        local = (server.url, "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        yield page
    assert faults == []
