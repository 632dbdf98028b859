"""Runs: many users in a project, jobs that end at a bad moment, and erasing."""

import json
import sys
from contextlib import contextmanager

import pytest

from memcore.store import jobs
from memcore.store.database import Database
from tests.browser.harness import dashboard, expect
from tests.helpers import ROOT
from tests.projects import stored


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    command = [sys.executable, "-m", "streamlit", "run", "tests/browser/racing_app.py"]
    with dashboard(folder / "traces.duckdb", command, ROOT, RACE=str(folder / "race")) as server:
        yield server


def upload(page, events):
    lines = "".join(json.dumps(event) + "\n" for event in events).encode()
    page.locator("input[type=file]").set_input_files({"name": "log.jsonl", "mimeType": "text/plain", "buffer": lines})


def import_without_audit(page, users):
    expect(page.get_by_placeholder(f"All {users}")).to_be_visible()
    page.get_by_text("Look for errors afterwards").click()
    page.get_by_role("button", name="Import").click()


def test_a_project_is_uploaded_extended_sorted_and_loses_a_user(page):
    page.goto("/runs")
    upload(page, [stored(f"user-{n:03}", f"a{n}", "Keeps bees") for n in range(210)])
    page.get_by_role("combobox", name="Project", exact=True).fill("hives")
    page.keyboard.press("Enter")
    import_without_audit(page, 210)
    expect(page.get_by_text("210 users in hives: 210 new.")).to_be_visible()

    page.goto("/runs?project=hives")
    upload(page, [stored(user, f"b-{user}", "Keeps hens") for user in ("user-001", "newcomer")])
    import_without_audit(page, 2)
    expect(page.get_by_text("2 users in hives: 1 new, 1 extended.")).to_be_visible()
    page.get_by_role("link", name="Live units").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("user-001")

    page.get_by_role("row").nth(1).get_by_role("link", name="Manage").click()
    page.get_by_role("link", name="Erase this user").click()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("210 runs, newest first")).to_be_visible()

    page.goto("/memory")
    page.get_by_role("button", name="Find").click()
    page.get_by_label("Search all the runs").fill("user-00")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="user-00")).to_have_count(9)
    page.get_by_role("link", name="user-000").click()
    expect(page.get_by_text("Keeps bees")).to_be_visible()
    assert "/memory?run=" in page.url


@contextmanager
def another_server_at_work(server):
    """Jobs wait for it. At the block's end it has done them, so they end with no model loaded."""
    with jobs.worker_lock(database := Database(server.db)):
        yield
        for job in jobs.unended(database):
            jobs.remove(database, job)


def row_of(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("link", name=name, exact=True))


def preview(page, user):
    upload(page, [stored(user, f"{user}-1", f"Keeps bees for {user}")])
    expect(page.get_by_text(f"Keeps bees for {user}")).to_be_visible()
    return page.get_by_role("button", name="Import")


def click_as_a_job_ends(page, server, button):
    expect(button).to_be_enabled()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    server.db.with_name("race").touch()
    button.click()


def test_a_job_that_ends_loses_neither_a_click_nor_typing(page, server):
    page.goto("/runs?project=default")
    with another_server_at_work(server):
        preview(page, "first").click()
        expect(page.get_by_text("first: waiting for another")).to_be_visible()
        click_as_a_job_ends(page, server, preview(page, "second"))
        expect(page.get_by_text("second: waiting for another")).to_be_visible()
        expect(row_of(page, "first")).to_contain_text("audit cancelled")

        row_of(page, "first").get_by_role("link", name="Audit").click()
        click_as_a_job_ends(page, server, page.get_by_role("button", name="Audit it"))
        expect(page.get_by_text("first: waiting for another")).to_be_visible()

        page.go_back()
        expect(row_of(page, "first")).to_contain_text("waiting")
        (search := page.get_by_placeholder("Search the runs")).fill("fir")
        place = search.bounding_box()
    expect(page.get_by_text("first: done")).to_be_visible()
    page.wait_for_timeout(700)  # a redraw would have come by now
    assert search.bounding_box() == place
    page.keyboard.type("st\n")
    expect(search).to_have_value("first")
    expect(row_of(page, "first")).not_to_contain_text("waiting")


def test_the_keyboard_goes_round_a_dialog_and_a_popover_and_a_paste_is_kept(page):
    page.goto("/runs?project=default")
    (manage := page.get_by_role("link", name="Manage").first).press("Enter")
    page.get_by_role("link", name="Delete this run").press("Tab")
    expect(page.get_by_role("dialog").get_by_role("button", name="Close")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("link", name="Delete this run")).to_be_focused()
    page.keyboard.press("Escape")
    expect(manage).to_be_focused()

    (opener := page.get_by_role("button", name="Talk to a live memory")).press("Enter")
    (last := page.get_by_role("dialog").get_by_role("button", name="Open")).press("Tab")
    expect(opener).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(last).to_be_focused()
    page.keyboard.press("Escape")

    page.get_by_text("Paste", exact=True).click()
    (paste := page.get_by_role("textbox", name="Conversation")).fill("Ines: I keep bees.")
    page.get_by_text("Upload", exact=True).click()
    expect(paste).to_have_count(0)
    page.get_by_text("Paste", exact=True).click()
    expect(paste).to_have_value("Ines: I keep bees.")
