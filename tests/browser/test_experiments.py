"""From the form, through the arms' figures, to the call that made a bad memory."""

import pytest

from memcore import Workspace
from tests.browser.harness import dashboard, expect
from tests.endpoint import endpoint, says
from tests.helpers import ROOT, memlens, rows, write_lines
from tests.projects import log, said, stored

NOTEBOOK = f"{ROOT / 'tests' / 'notebook.py'}:Editable"
INVENTION = "The user owns a red sailing boat."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    records = [said("ada", "I live in Hull."), said("ada", "I keep <b>bees</b>."), stored("ada", "a1", "Keeps bees")]
    Workspace(db := folder / "traces.duckdb").import_files(log(folder, records), project="shop")
    plain, liar = f"plain={NOTEBOOK}", f"{NOTEBOOK},{write_lines(folder / 'liar.json', {'model': 'm'})}"

    def reply(task, data, body):
        text = body["messages"][-1]["content"]
        return says({"facts": [INVENTION if "bees" in text else text]})

    with endpoint() as model:
        model.fault = reply
        # The arms are made here, where the judge is loaded already. The form will put them in the other order.
        arms = ("--system", liar, "--system", plain, "--batch", 1)
        rows(memlens("experiment", "--db", db, *arms, OPENAI_BASE_URL=model.url))
    with dashboard(db, MEMLENS_SYSTEMS=f"{plain}\n{liar}") as server:
        yield server


def test_an_experiment_leads_to_the_call_that_made_a_bad_memory(page):
    page.goto("/overview?project=shop")
    page.get_by_role("link", name="Experiments").click()
    expect(page.locator(".standing")).to_contain_text("Better")
    page.get_by_role("button", name="New experiment").click()
    page.get_by_role("spinbutton", name="Messages at a time").fill("1")
    page.get_by_role("combobox", name="Arms").click()
    for label in ("plain", "liar"):
        page.get_by_role("option", name=label).click()
    page.keyboard.press("Tab")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".standing")).to_contain_text("Worse")

    page.get_by_text("Messages", exact=True).click()
    expect(page.locator(".heard")).to_have_count(2)
    page.get_by_text("Arms differ").click()
    expect(page.locator(".heard")).to_have_count(1)
    expect(page.locator(".heard")).to_contain_text("<b>bees</b>")
    page.locator("td:has(.faulty)").last.get_by_role("link", name="call").click()
    expect(page.locator(".heard")).to_have_count(0)
    expect(page.get_by_text(INVENTION).first).to_be_visible()
