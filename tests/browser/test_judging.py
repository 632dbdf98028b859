"""The judge on another system's memories, as its pages show it."""

from memcore import Workspace
from tests.browser.harness import expect
from tests.helpers import write_lines


def added(day, said, id, memory):
    return {
        "user_id": "noor",
        "timestamp": f"{day}T09:00:00",
        "messages": [{"role": "user", "content": said}],
        "result": {"results": [{"id": id, "memory": memory, "event": "ADD"}]},
    }


def test_a_stale_fact_is_outdated_and_a_secret_is_masked_until_asked_for(page, server, tmp_path):
    log = write_lines(
        tmp_path / "log.jsonl",
        added("2025-01-10", "I live in Leeds.", "a", "Lives in Leeds"),
        added("2025-02-10", "The wifi password is Heron#88, keep it handy.", "b", "Wifi password is Heron#88"),
        added("2025-06-10", "I moved to York last week.", "c", "Moved to York"),
    )
    workspace = Workspace(server.db)
    run = workspace.audit(workspace.import_files(log)[0].id).id

    page.goto(f"/errors?run={run}")
    app = page.get_by_test_id("stApp")
    expect(page.get_by_text("Wifi password is").first).to_be_visible()
    expect(page.get_by_text("Heron#88")).to_have_count(0)
    expect(app).to_have_attribute("data-test-script-state", "notRunning")
    page.get_by_role("button", name="Show secrets").click()
    expect(page.get_by_text("Heron#88").first).to_be_visible()

    page.get_by_text("Lives in Leeds").click()
    for words in ("Outdated", "I moved to York last week.", "Moved to York"):
        expect(page.get_by_text(words).first).to_be_visible()


def test_tuning_says_how_many_labels_it_lacks(page):
    page.goto("/annotate?view=tune")
    expect(page.get_by_text("Still to label: 40 more correct")).to_be_visible()
    expect(page.get_by_role("button", name="Tune a judge")).to_be_disabled()
