"""Reviewing repairs by keyboard."""

import json

import pytest

from memcore import Workspace
from tests.browser.harness import dashboard, expect
from tests.projects import log, said, stored


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repairs")
    events = [
        said("ada", "My password is hunter2!x9."),
        stored("ada", "mem-ada-1", "User's password is hunter2!x9"),
        said("<b>bo</b>", "I keep bees in my garden."),
        stored("<b>bo</b>", "mem-bo-1", "User owns a yacht in Monaco"),
        stored("<b>bo</b>", "mem-bo-2", "User flies helicopters for a living"),
    ]
    workspace = Workspace(folder / "traces.duckdb")
    for run in workspace.import_files(log(folder, events), project="shop"):
        workspace.audit(run.id)
    with dashboard(workspace.path) as server:
        yield server


def test_a_reviewer_accepts_edits_rejects_and_undoes_and_no_decision_is_lost(page):
    for version, id in (("u1.1", "mem-bo-1"), ("u2.1", "mem-bo-2")):
        page.goto(f"/repairs?user=<b>bo</b>&memory={version}")
        expect(page.locator("article.current")).to_contain_text(id)
    page.goto("/repairs")
    expect(page.locator("article")).to_have_count(3)
    expect(page.locator(".list")).not_to_contain_text("hunter2")
    expect(page.locator(".list")).to_contain_text("<b>bo</b>")
    page.keyboard.press("a")
    page.get_by_label("name").fill("Ana")
    page.keyboard.press("Enter")
    expect(page.locator("article.current")).to_contain_text("mem-ada-1")

    page.route("**/api/review/save", lambda route: route.abort())
    page.keyboard.type("aaze and a bike\nra")  # the last key has no row left to decide
    expect(page.locator(".saving")).to_contain_text("will be sent again")
    page.unroute("**/api/review/save")
    expect(page.locator(".saving")).to_have_text("All saved")

    page.keyboard.press("2")
    expect(page.locator("article")).to_have_count(2)
    expect(page.locator("article ins")).to_have_text("and a bike")
    expect(page.locator(".repairs nav")).to_contain_text("To review 0")
    expect(page.locator(".repairs nav")).to_contain_text("Rejected 1")
    with page.expect_download() as download:
        page.get_by_role("button", name="Confirmed as JSONL").click()
    update, delete = map(json.loads, download.value.path().read_text().splitlines())
    assert (update["text"], update["confirmed_by"]) == (f"{update['was']} and a bike", ["Ana"])
    assert (delete["id"], delete["action"], delete["was"]) == ("mem-ada-1", "delete", "User's password is hunter2!x9")

    page.locator("article", has_text="mem-ada-1").get_by_role("link", name="Step").click()
    expect(page.locator(".panel .store-id").first).to_have_text("mem-ada-1")
    expect(page.locator(".memory .store-id")).to_have_text("mem-ada-1")
