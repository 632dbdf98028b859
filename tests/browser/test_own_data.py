"""Adding, viewing and deleting one's own conversation."""

import json
import re

from memcore import Workspace
from memcore.model.conversation import Gold, GoldAnswer
from tests.browser.harness import expect
from tests.helpers import talk, write_lines

MARKUP = '![x](/marker.png) <img src="/marker.png"> **Bold** :red[Red]'


def test_paste_preview_build_and_delete(page):
    page.goto("/runs")
    page.get_by_text("Paste", exact=True).click()
    page.get_by_role("textbox", name="Conversation").fill(
        json.dumps([{"role": "user", "name": "Ola", "content": "I keep bees."}])
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("OpenAI format")).to_be_visible()
    page.get_by_role("button", name="Build memory").click()
    row = page.get_by_role("row").filter(has_text="Ola: I keep bees.")
    row.get_by_text("of tokens kept").wait_for(timeout=180_000)
    row.get_by_role("link", name="Manage").click()
    page.get_by_role("textbox", name="Name").fill("Hives")
    page.keyboard.press("Enter")
    row = page.get_by_role("row").filter(has_text="Hives")
    row.get_by_role("link", name="Manage").click()
    page.get_by_role("link", name="Delete this run").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Deleted 1 run.")).to_be_visible()
    expect(row).to_have_count(0)


def test_a_generated_history_starts_to_replay_and_can_be_cancelled(page):
    page.goto("/runs")
    page.get_by_role("button", name="Generate a long history").click()
    page.get_by_role("button", name="Generate and replay").click()
    expect(page.get_by_text(re.compile(r"generated-10000-seed-0: step \d"))).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    expect(page.get_by_role("row").filter(has_text="generated-10000")).to_contain_text("cancelled after")


def test_a_bad_upload_names_the_cause(page):
    page.goto("/runs")
    file = {"name": "cut.json", "mimeType": "application/json", "buffer": b'{"messages": [{"text": "I ke'}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("cut.json, line 1, column 24: the file ends too soon")


def test_uploading_another_systems_memories_with_a_transcript_whose_dates_are_unclear(page):
    page.goto("/runs")
    files = {"chat.txt": b"01/02/24, 09:00 - Ola: I keep bees.", "kept.json": b'["Ola keeps bees.", "Ola is a pilot."]'}
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    )
    expect(page.get_by_role("alert")).to_contain_text("could be more than one day")
    page.get_by_text("Day first").click()
    expect(page.get_by_text("1 February 2024").first).to_be_visible()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("row").filter(has=page.get_by_role("link", name="kept", exact=True)).get_by_role(
        "link", name="1", exact=True
    ).click(timeout=180_000)
    expect(page.locator("a.row")).to_contain_text("pilot")


def test_a_table_with_columns_of_its_own(page):
    page.goto("/runs")
    file = {"name": "crm.csv", "mimeType": "text/csv", "buffer": b"Client,Remark\nOla,Keeps bees\nPim,Fences\n"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("Its fields are: Client, Remark")
    for label, option in (("Read it as", "Memories"), ("Memory", "Remark"), ("User", "Client")):
        page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True)).get_by_role(
            "combobox"
        ).click()
        page.get_by_role("option", name=option).click()
    expect(page.get_by_text("list of memories format · 2 runs")).to_be_visible()
    expect(page.get_by_text("Keeps bees")).to_be_visible()


def test_markup_stays_text_on_every_page(page, server):
    # Markup in a message is dropped as code, so it reaches a unit through the speaker's name.
    transcript = talk(f"{MARKUP}: I painted a barn yesterday.\n{MARKUP}", ask=[f"Who painted {MARKUP}?"], id=MARKUP)
    gold = Gold(answers=[GoldAnswer(question="q1", answer=f"Rembrandt {MARKUP}")])
    run = Workspace(server.db).replay(transcript.model_copy(update={"gold": gold}))  # the dashboard has the file too
    page.goto(f"/errors?run={run.id}&source=gold")
    page.get_by_role("button", name="Audit it").click()
    expect(page.get_by_text("Cause", exact=True).last).to_be_visible()
    pages = (
        "runs?manage={}",
        "?run={}&step=2",
        "memory?run={}&unit=u1.1",
        "ask?run={}&unit=u1.1",
        "errors?run={}&source=gold",
    )
    for address in pages:
        page.goto(f"/{address.format(run.id)}")
        expect(page.get_by_text('<img src="/marker.png">').first).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(page.locator("img[src*=marker]")).to_have_count(0)


def test_replay_counts_and_finds_old_units_of_a_large_memory(page, server, tmp_path):
    facts = [{"type": "add", "text": f"Owns painting number {n}."} for n in range(400)]
    said = [{"type": "message", "speaker": "Ola", "text": f"Remark {n}."} for n in range(70)]
    [run] = Workspace(server.db).import_files(write_lines(tmp_path / "paintings.jsonl", *facts, *said))
    page.goto(f"/?run={run.id}&step={run.steps}")
    expect(page.locator(".size")).to_have_text("Memory now: 400 units")
    page.get_by_role("searchbox").fill("number 0.")
    expect(page.locator(".memory").get_by_text("Owns painting number 0.")).to_be_visible()
    expect(page.locator(".size")).to_have_text("Memory now: 400 units")
