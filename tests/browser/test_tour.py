"""The demo, as a new user goes through it."""

import re

import pytest

from tests.browser.harness import dashboard, expect
from tests.speedups.shared_models import not_sharing


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """This one dashboard loads its models itself, as a user's does."""
    with not_sharing(), dashboard(tmp_path_factory.mktemp("server") / "traces.duckdb") as server:
        yield server


def test_replay_steps_by_key_and_keeps_its_place_in_the_address(page):
    page.goto("/")
    expect(page.locator(".position b")).to_contain_text("Step 2 of")
    expect(page.locator(".current mark.added")).to_have_text(["I live in Bristol", "I work at Kestrel Maps."])
    page.keyboard.press("m")
    expect(page.locator(".panel")).to_contain_text("Parents")
    page.keyboard.press("u")
    expect(page.locator(".panel del")).to_have_text("Pickel")
    expect(page).to_have_url(re.compile("step=14"))
    page.reload()
    expect(page.locator(".panel ins")).to_have_text("Pickle")
    page.keyboard.press("q")
    expect(page.locator(".panel")).to_contain_text("Look-up")
    page.keyboard.press("Home")
    page.keyboard.press("Space")
    expect(page.locator(".position b")).to_contain_text("Step 3 of")


def test_replay_fits_the_window(page):
    page.goto("/?step=30")
    expect(page.locator(".current")).to_be_visible()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")


def test_a_unit_leads_to_its_history_and_back_to_the_words(page):
    page.goto("/memory")
    page.get_by_placeholder("Search").fill("tidewater")
    page.keyboard.press("Enter")
    expect(page.locator("a.row")).to_have_count(1)
    page.locator("a.row").click()
    expect(page.locator("del")).to_have_text("Kestrel Maps")
    page.locator("a.quote").first.click()
    expect(page.locator(".position b")).to_contain_text("Step 2 of")
    page.go_back()
    expect(page.get_by_text("History and sources")).to_be_visible()


def test_ask_in_the_past_and_why_not(page):
    page.goto("/ask?step=20")
    page.get_by_placeholder("Ask memory anything").fill("Where does Noor live?")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_have_text("Bristol")
    page.get_by_role("combobox", name="Why not this unit?").fill("Cardiff")
    page.get_by_role("option").first.click()
    expect(page.get_by_text("Not yet in memory")).to_be_visible()

    page.get_by_label("What should the answer be?").fill("Cardiff")
    page.get_by_role("button", name="Keep question").click()
    expect(page.locator(".judged")).to_contain_text("Said only later")
    page.goto("/ask")
    page.locator("a.row", has_text="Expected: Cardiff").click()
    page.get_by_role("link", name="Ask as of step").first.click()
    expect(page.locator(".judged")).to_contain_text("Right")
    page.get_by_role("button", name="Kept (1)").click()
    page.get_by_role("button", name="Remove 1").click()
    expect(page.get_by_role("button", name="Kept (1)")).to_have_count(0)


def test_a_stale_link_says_what_to_do(page):
    page.goto("/memory?run=gone&step=x")
    expect(page.get_by_role("alert")).to_contain_text("was deleted")


def test_from_a_finding_to_its_evidence_and_what_it_spoiled(page):
    page.goto("/errors")
    page.get_by_role("link", name="with planted faults").click()
    page.locator("a.chip", has_text="wrong date").click()
    expect(page.locator("a.row")).to_have_count(1)
    expect(page.locator(".lead mark.fault")).to_have_text("9 February 2025")
    expect(page.locator(".quote mark")).to_have_text(["I adopted a greyhound yesterday."])
    page.get_by_role("link", name="When did Noor adopt").click()
    expect(page.get_by_text("Distorted in extraction.").first).to_be_visible()

    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".current")).to_contain_text("When did Noor adopt")
    page.keyboard.press("Home")
    page.keyboard.press("n")
    expect(page.locator(".panel .finding")).to_contain_text("The merge lost “oat milk”")


def test_the_charts_and_the_checkers_own_error_rates(page):
    page.goto("/errors")
    page.get_by_role("link", name="with planted faults").click()
    expect(page.get_by_text("most severe first")).to_be_visible()
    page.get_by_text("Flow and rates").click()
    expect(page.get_by_text("Used by an answer")).to_be_visible()
    page.get_by_role("link", name="measured error rates").click()
    expect(page.get_by_role("heading", name="Blind spots")).to_be_visible()


def test_sql_from_an_example_to_a_unit(page):
    page.goto("/sql")
    page.get_by_role("textbox", name="Query").fill("DROP TABLE runs")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("only reads")
    page.get_by_role("combobox", name="Examples").click()
    page.get_by_role("option", name="Live memories that mention a word").click()
    page.get_by_role("row").filter(has_text="Tidewater").get_by_role("link", name=re.compile(r"^u\d")).first.click()
    expect(page.get_by_text("History and sources")).to_be_visible()
