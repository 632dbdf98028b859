"""From the bare address, through a project's figures, to the step behind one."""

import re

import pytest

from memcore import Workspace
from memcore.lab.demo import project as demo_project
from tests.browser.harness import dashboard, expect
from tests.projects import log, stored

MARKUP = "<b>Ada</b> ![](/x.png)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    demo_project.install(workspace := Workspace(folder / "traces.duckdb"))
    workspace.import_files(
        log(folder, [stored(MARKUP, "a-1", "Keeps bees") | {"metadata": {MARKUP: "1"}}]), project="p"
    )
    with dashboard(workspace.path) as server:
        yield server


def test_a_project_opens_on_overview_and_its_figures_lead_to_steps(page):
    page.goto("/")
    expect(page.locator(".headline")).to_contain_text("Not checked yet")
    expect(page.get_by_role("button", name="Audit 1 user")).to_be_visible()
    expect(page.locator(".worst")).to_contain_text(MARKUP)
    page.get_by_role("textbox", name="Search").fill("a-1")
    page.keyboard.press("Enter")
    expect(page.locator("a.row")).to_contain_text("Keeps bees")

    page.get_by_text("It told me…").click()
    page.get_by_label("What did the assistant say?").fill("How are your hives? ![](/x.png)")
    page.get_by_role("button", name="Find the memories").click()
    suspect = page.locator(".st-key-suspect-1")
    expect(suspect).to_contain_text("Keeps bees", timeout=60_000)
    expect(suspect).to_contain_text(MARKUP)
    suspect.get_by_role("button", name="Queue its deletion").click()
    expect(suspect).to_contain_text("Queued to be deleted, by Anonymous")
    suspect.get_by_role("button", name="Undo").click()
    expect(suspect).not_to_contain_text("Queued")
    suspect.get_by_role("button", name="Try without it").click()
    expect(suspect.locator(".card").last).to_contain_text("The search returns nothing", timeout=60_000)

    page.goto(f"/overview?project={demo_project.NAME}")
    release = page.locator(".named a.column").last
    flagged = int(re.search(r"(\d+) of \d+ memories flagged", release.get_attribute("title"))[1])
    release.click()
    expect(page.locator(".listed:not(:has-text('Searched for'))")).to_have_count(flagged)
    page.locator("a.filter").click()
    expect(page.locator("a.filter")).to_have_count(0)

    page.get_by_text("Patterns", exact=True).click()
    pattern = page.locator("tbody tr").first
    memories = int(pattern.locator("td").last.inner_text())
    pattern.locator("a.unit").click()
    expect(page.locator(".listed")).to_have_count(memories)
    text = page.locator(".listed b").first.inner_text()
    page.locator(".listed a.unit").first.click()
    expect(page).to_have_url(re.compile(r"/\?run=\w+&step=\d+"))
    expect(page.locator(".listed")).to_have_count(0)
    expect(page.get_by_text(text).first).to_be_visible()


SLOW_LINK = """const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) { setTimeout((copy) => send.call(this, copy), 600, data.slice()); };"""


def test_on_a_slow_link_a_second_input_keeps_the_first_and_back_still_goes_back(page):
    page.add_init_script(SLOW_LINK)
    page.goto(f"/overview?project={demo_project.NAME}&view=users")
    page.get_by_role("textbox", name="User").fill("ben")
    page.get_by_role("textbox", name="Search").press("Enter", delay=200)  # leaving the first field sends it
    page.get_by_role("textbox", name="Search").fill("magnesium")
    page.keyboard.press("Enter")
    expect(page.locator("a.row").first).to_contain_text("magnesium")
    expect(page).to_have_url(re.compile("name=ben.*search=magnesium"))
    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(1)
