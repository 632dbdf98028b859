"""The real Mem0, run from the dashboard."""

import json

import pytest

from tests.browser.harness import MEMLENS, dashboard, expect
from tests.endpoint import endpoint
from tests.model_for_systems import CREDULOUS, extract

CHAT = b"Ada: I keep bees.\nAssistant: Lovely. You own a vineyard in Spain."
INVENTED = "Ada owns a vineyard in Spain."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "eager.json").write_text(json.dumps({"custom_instructions": CREDULOUS}))
    command = [*MEMLENS, "--system", "plain=mem0", "--system", "mem0,eager.json"]
    with endpoint() as model, dashboard(folder / "traces.duckdb", command, OPENAI_BASE_URL=model.url) as server:
        model.fault = extract
        yield server


@pytest.mark.slow
def test_two_configurations_of_mem0_are_compared_and_a_bad_memory_leads_to_its_call(page):
    page.goto("/runs")
    page.locator("input[type=file]").set_input_files({"name": "bees.txt", "mimeType": "text/plain", "buffer": CHAT})
    page.get_by_role("combobox", name="Memory system").click()
    expect(page.get_by_role("option")).to_have_text(["MemLens's own pipeline", "Mem0 (plain)", "Mem0 (eager)"])
    page.get_by_role("option", name="Mem0 (plain)").click()
    expect(page.get_by_role("spinbutton", name="Messages per call")).to_be_visible()
    expect(page.get_by_role("slider", name="Gate")).to_have_count(0)
    page.get_by_role("button", name="Build memory").click()
    row = page.get_by_role("row").filter(has_text="run by MemLens, a session at a time")
    row.get_by_role("link", name="0", exact=True).wait_for()  # audited, with no findings

    row.get_by_role("link", name="bees").click()
    expect(page.get_by_text("Mem0 (plain) was given 2 messages at once")).to_be_visible()
    page.get_by_role("link", name="Fork here").click()
    expect(page.get_by_text("Use another configuration or system")).to_be_visible()
    page.goto(f"{page.url}&action=system&system=mem0,other.json")  # a URL can only choose among the named ones
    expect(page.get_by_role("combobox", name="Memory system")).to_have_value("Mem0 (eager)")
    expect(page.get_by_text("Add a unit")).to_have_count(0)
    page.get_by_role("button", name="Run the fork").click()
    expect(page.get_by_text("Run through Mem0 (eager), a session at a time").last).to_be_visible()
    page.get_by_role("link", name="1 unit differs").click()
    expect(page.get_by_role("row").filter(has_text="Only after")).to_contain_text(INVENTED)

    page.get_by_role("link", name="Errors").click()
    page.get_by_role("link", name="Open the call that made it").click()
    expect(page.locator(".code mark.source")).to_have_text(INVENTED)
    message = page.get_by_role("group", name="The message").filter(has_text=CREDULOUS)
    expect(message).to_contain_text("You own a vineyard")
