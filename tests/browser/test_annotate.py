"""Labelling, as a team does it."""

import json
import re

import pytest

from benchmarks import kills
from memcore import Workspace
from memcore.analysis.review import exchange, queueing
from memcore.formats.sources import Source
from memcore.lab import demo
from memcore.model.labels import Sampling
from memcore.services.workspace import database_of, open_trace
from memcore.store import labels
from tests.browser.harness import dashboard, expect, free_port
from tests.helpers import label, talk
from tests.projects import log, said, stored

SELECT = """(node, words) => {
    const text = [...node.childNodes].map(each => each.firstChild ?? each).find(each => each.data.includes(words));
    const start = text.data.indexOf(words);
    getSelection().setBaseAndExtent(text, start, text, start + words.length);
    node.dispatchEvent(new MouseEvent("mouseup", {bubbles: true}));
}"""


@pytest.fixture
def served(server):
    return Workspace(server.db)


def sign_in(page, name, address="/annotate"):
    page.goto(address)
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")


def type_keys(page, keys):
    expect(page.locator(".subject")).to_be_visible()
    page.keyboard.type(keys)
    expect(page.get_by_role("status")).to_have_text("All saved")


def queue_of(workspace, run, kind="unit"):
    trace = open_trace(workspace, run)
    items = [item for item in labels.items(trace.database, run) if item.kind == kind]
    queue = queueing.create(trace, items, Sampling(), name="All", author="Ana")
    return f"/annotate?run={run}&queue={queue.id}", items


def select(locator, words):
    locator.evaluate(SELECT, words)
    expect(locator.locator("mark.chosen").last).to_have_text(words)


def test_two_reviewers_label_disagree_settle_and_export(page, browser, server):
    sign_in(page, "Ana")
    page.get_by_text("Random sample", exact=True).click()
    for name, value in (("At most", "4"), ("Reviewers per item", "2")):
        page.get_by_label(name).fill(value)
        page.keyboard.press("Enter")
    page.get_by_text("Blind", exact=True).click()
    expect(page.get_by_text(re.compile(": 4 of"))).to_be_visible()
    page.get_by_role("button", name="Start labelling").click()
    type_keys(page, "1122")
    expect(page.get_by_text("There is nothing left for you here.")).to_be_visible()

    with browser.new_context(base_url=server.url) as context:
        sign_in(other := context.new_page(), "Bo")
        expect(other.locator(".opinions")).to_have_text(re.compile("Blind"))
        type_keys(other, "1")
        expect(other.locator(".last")).to_contain_text("Ana:")
        type_keys(other, "1z2nNever said\n22")

    page.get_by_role("link", name="See the agreement").click()
    expect(page.locator(".card", has_text="Cohen's kappa")).to_contain_text("0.50")
    page.get_by_role("link", name="Settle them by keyboard").click()
    expect(page.locator(".opinions")).to_contain_text("Bo:")
    type_keys(page, "u")
    expect(page.locator(".count")).to_contain_text("0 settled")
    page.get_by_role("link", name="See the agreement").click()
    expect(page.locator(".card.doubtful")).to_contain_text("Left open by Ana")
    page.get_by_role("button", name="Settle", exact=True).click()
    expect(page.locator("dialog .subject")).to_be_visible()
    page.keyboard.press("1")
    expect(page.locator(".card", has_text="Decide again")).to_contain_text("Settled by Ana")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    files = []
    for name in ("Labels as CSV", "Settled labels as gold"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        files.append(download.value.path().read_bytes())
    exported = exchange.read(Source.of(files[0], "labels.csv"))
    assert [label.verdict[0] for label in exported if label.author == "Bo"] == list("ccwhhh")
    assert [label.note for label in exported if label.note] == ["Never said"]
    assert json.loads(files[1])["gold_memories"]


def test_fast_typing_puts_every_label_on_its_own_item(page, served):
    run = served.replay(talk(*(f"Guest{n}: I planted {n} tulips." for n in range(90)), id="tulips")).id
    address, items = queue_of(served, run)
    sign_in(page, "Cy", address)
    expect(page.locator(".subject")).to_be_visible()
    held = []
    page.route("**/api/review/deal", lambda route: held.append(route), times=1)  # so that the items at hand run out
    page.keyboard.type((keys := "123" * 30)[:35], delay=30)
    held[0].continue_()
    page.keyboard.type(keys[35:], delay=30)
    expect(page.locator(".count")).to_contain_text("90 ")
    expect(page.get_by_role("status")).to_have_text("All saved")
    verdicts = {"1": "correct", "2": "hallucination", "3": "partial"}
    assert [(label.ref, label.verdict) for label in served.labels(run)] == [
        (item.ref, verdicts[key]) for item, key in zip(items, keys, strict=True)
    ]


def test_selected_words_are_counted_in_code_points(page, served):
    text = "🎉🎉\r\n我养了一只猫。I named 🐈 Mochi. Thanks!"
    run = served.replay(talk(f"Li: {text}", id="cats")).id
    sign_in(page, "Di", queue_of(served, run)[0])
    select(page.locator(".subject"), "一只猫")
    for key in ("m", "ArrowDown", *["ArrowRight"] * 20, "ArrowLeft", "Enter", "Escape"):
        page.keyboard.press(key)
    select(page.locator("[data-message]"), "Thanks")
    page.keyboard.press("o")
    expect(page.locator(".subject mark")).to_have_text("Thanks")
    type_keys(page, "2tpets, zh\n4")
    omission, wrong = served.labels(run)
    assert (omission.verdict, [text[slice(*words)] for words in omission.words]) == ("omission", ["Thanks"])
    assert (wrong.fault, wrong.tags, wrong.text[slice(*wrong.words[0])]) == ("fabricated", ("pets", "zh"), "一只猫")
    assert [text[span.start : span.end] for span in wrong.evidence] == ["Mochi"]


def test_undo_and_skips_outlast_a_reload_and_a_label_can_be_changed_or_withdrawn(page, served):
    run = served.replay(talk(*(f"Guest{n}: I sowed {n} beans." for n in range(4)), id="beans")).id
    address, items = queue_of(served, run)
    sign_in(page, "Gil", address)
    type_keys(page, "s12")
    page.reload()
    expect(page.locator(".subject")).to_have_text(items[3].text)
    page.keyboard.press("z")
    expect(page.locator(".subject")).to_have_text(items[2].text)
    type_keys(page, "3b")
    expect(page.locator(".subject")).to_have_text(items[0].text)

    page.get_by_role("radio", name="My labels").click()
    page.locator("tr", has_text=items[1].text).get_by_role("button", name="Change").click()
    expect(page.locator("dialog .subject")).to_be_visible()
    page.keyboard.press("2")
    expect(page.locator("tr", has_text=items[1].text)).to_contain_text("Gil: hallucination")
    page.locator("tr", has_text=items[2].text).get_by_role("button", name="Withdraw").click()
    page.get_by_role("button", name="Really withdraw?").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    assert [each.verdict[0] for each in served.labels(run)] == list("chwphw")


def test_keys_typed_while_the_gold_is_fetched_go_to_the_gold(page, served):
    run = demo.FAULTY.install(database_of(served))
    sign_in(page, "Flo", queue_of(served, run, "answer")[0])
    type_keys(page, "gnNot so\n21")
    expect(page.locator(".last")).to_contain_text("Flo: correct")
    given = [(label.kind, label.verdict, label.note) for label in served.labels() if label.author == "Flo"]
    assert given == [("gold", "wrong", "Not so"), ("answer", "correct", "")]


def test_a_label_given_in_place_shows_wherever_its_item_does(page, served):
    run = served.replay(talk("Ola: I keep bees.", ask=["What does Ola keep?"], id="bees")).id
    page.goto(f"/?run={run}")
    page.get_by_role("button", name="Label", exact=True).click()
    page.get_by_label("Your name").fill(name := "<b>Ed</b>")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Label", exact=True).click()
    expect(page.locator("dialog .subject")).to_have_text("Ola keeps bees.")
    page.keyboard.press("6")
    expect(page.locator(".memory .verdict")).to_contain_text(f"{name}: wrong person")
    expect(page.locator("dialog")).to_have_count(0)
    for address in ("memory", "ask"):
        page.goto(f"/{address}?run={run}&step=2")
        expect(page.locator(".verdict").first).to_contain_text("wrong person")

    page.goto(f"/runs?delete={run}")
    expect(page.get_by_role("button", name="Delete for good")).to_be_disabled()


def test_labels_given_while_the_server_is_down_are_kept(browser, workspace):
    address, _ = queue_of(workspace, demo.CLEAN.install(database_of(workspace)))
    with browser.new_page(base_url=f"http://127.0.0.1:{(port := free_port())}") as page:
        with dashboard(workspace.path, port=port):
            sign_in(page, "Ana", address)
            type_keys(page, "1")
        page.keyboard.type("23")
        expect(page.get_by_role("status")).to_contain_text("Your labels are kept here")
        page.goto("about:blank")
        with dashboard(workspace.path, port=port):
            page.goto(address)
            type_keys(page, "1")
    assert [label.verdict for label in workspace.labels()] == ["correct", "hallucination", "partial", "correct"]
    assert len({label.item for label in workspace.labels()}) == 4


@pytest.mark.slow
def test_no_acknowledged_label_is_lost_in_a_kill(tmp_path):
    result = kills.measure(3, tmp_path, length=60)
    assert result["acknowledged"] >= 3 and result["replays"]
    assert result["lost"] == result["doubled"] == result["unfinished_replays"] == 0


def test_a_named_queue_is_labelled_across_a_projects_users(page, served, tmp_path):
    users = {"<b>ada</b>": "bees", "bo": "goats", "cy": "hens"}
    events = [
        event
        for user, animals in users.items()
        for event in (said(user, f"I keep {animals}."), stored(user, animals, f"Keeps {animals}"))
    ]
    runs = {run.conversation: run for run in served.import_files(log(tmp_path, events), project="farm")}
    sign_in(page, "Ana", "/annotate?view=queues&over=project&project=farm")
    page.get_by_label("Name", exact=True).fill("Spring check")
    page.get_by_role("button", name="Start labelling").click()
    expect(page.locator(".subject")).to_be_visible()
    first = page.locator(".desk .user").inner_text()
    expect(page.locator(".subject")).to_have_text(f"Keeps {users[first]}")
    type_keys(page, "2zl11")
    given = [each for each in served.labels() if each.conversation in users]
    assert [(each.conversation, each.fault) for each in given if each.fault] == [(first, "leaked")]

    label(open_trace(served, runs[first].id), "Bo", "unit:u1.1", "correct")
    page.get_by_role("link", name="See the agreement").click()
    expect(page.locator(".card.doubtful")).to_contain_text(first)
    page.get_by_role("link", name="Settle them by keyboard").click()
    type_keys(page, "2")
    page.get_by_role("link", name="See the agreement").click()
    expect(page.locator(".card", has_text="Unsafe, false or outdated")).to_contain_text("33.3%")
    page.get_by_role("radio", name="Queues").click()
    expect(page.locator("tr", has_text="Spring check")).to_contain_text("3 of 3 finished")
