"""From a fault to its fix, and the views that help to show it to others."""

import re

from memcore.lab import demo
from memcore.store.database import Database
from tests.browser.harness import expect


def faulty(server):
    return demo.FAULTY.install(Database(server.db))


def test_the_tour_and_a_bookmark_of_ones_own(page):
    page.goto("/?step=30")
    page.get_by_label("Bookmarks").click()
    page.get_by_label("Note").fill("<b>The piano</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".tray li")).to_have_count(11)
    page.locator(".tours summary").click()
    page.get_by_role("button", name="One conversation").click()
    for number in range(1, 11):
        expect(page.locator(".place")).to_have_text(f"{number} of 11")
        expect(page.get_by_role("alert").filter(has=page.locator(".error"))).to_have_count(0)
        page.keyboard.press("PageDown")
    expect(page.locator(".note")).to_have_text("<b>The piano</b>")
    expect(page.locator(".position b")).to_contain_text("Step 30 of")

    page.get_by_role("link", name="Errors", exact=True).click()
    expect(page.get_by_text("Against gold")).to_be_visible()
    page.get_by_role("link", name="Memory", exact=True).click()
    expect(page.get_by_text("As of step 30")).to_be_visible()
    expect(page.locator(".place")).to_have_text("11 of 11")
    page.get_by_role("button", name="Finish").click()
    expect(page.locator(".stop")).to_be_hidden()


def test_from_a_wrong_answer_to_a_comparison_that_shows_it_mended(page, server):
    page.goto(f"/errors?run={faulty(server)}")
    page.get_by_text("Against gold").click()  # 1
    page.get_by_role("link", name="Omission").last.click()
    expect(page.locator("tr", has_text="In which city")).to_contain_text("Omission")
    page.get_by_role("link", name="All findings").click()
    page.locator("a.row", has_text="In which city").click()  # 2
    expect(page.get_by_text("Gated out.")).to_be_visible()
    page.get_by_role("link", name="Try this fix").click()  # 3
    page.get_by_role("button", name="Run the fork").click()  # 4
    expect(page.locator(".card.mended")).to_contain_text("Sunderland", timeout=300_000)
    expect(page.locator(".count-broken b")).to_have_text("0")

    # The same fix, reached from a typed question. That fork exists by now, so it is not made again.
    page.goto(f"/ask?run={faulty(server)}&q=Where is Halcyon Glass based?&expected=Sunderland")
    page.locator(".judged").get_by_role("link", name="Store these words").click()
    page.get_by_role("button", name="Run the fork").click()
    expect(page.locator(".card.kept.mended")).to_contain_text("Where is Halcyon Glass based?")

    page.get_by_role("link", name="Replay", exact=True).first.click()
    expect(page.locator(".turn.current")).to_be_visible()
    page.keyboard.press("End")
    forked_at = page.locator(".banner").get_by_role("link", name=re.compile("^step"))
    forked_at.click()
    expect(page.locator(".position b")).to_contain_text(f"{forked_at.inner_text().capitalize()} of")


def test_a_later_page_of_each_list_opens(page, server):
    page.goto(f"/errors?run={faulty(server)}&page=2")
    expect(page.get_by_role("link", name="Annotate these")).to_be_visible()
    page.locator("a.row").last.click()
    expect(page).to_have_url(re.compile("finding="))
    page.goto(f"/memory?run={faulty(server)}&page=2&status=all")
    page.locator("a.row").last.click()
    expect(page).to_have_url(re.compile("unit="))


def test_a_click_on_the_map_opens_a_unit_and_a_lasso_filters(page, server):
    page.goto(f"/memory?run={faulty(server)}&as=map&search=marathon")
    dot = page.locator(".scatterlayer .point").last.bounding_box()
    x, y = dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2
    page.mouse.move(x, y)
    expect(page.locator(".hovertext")).to_contain_text("marathon")
    page.mouse.click(x, y)
    expect(page.locator(".card p.lead").first).to_contain_text("Noor runs a marathon")

    expect(page.get_by_text("Chosen")).to_be_visible()
    page.get_by_role("button", name="Lasso Select").click()
    page.mouse.move(x - 25, y - 25)
    page.mouse.down()
    for corner in ((x + 25, y - 25), (x + 25, y + 25), (x - 25, y + 25)):
        page.mouse.move(*corner, steps=4)
    page.mouse.up()
    expect(page.get_by_text("1 unit, in the lasso")).to_be_visible()
    expect(page.get_by_role("link", name="Annotate these")).to_have_attribute("href", re.compile("picked="))


def test_the_report_downloads_and_opens_offline(page, server, browser, tmp_path):
    page.goto(f"/runs?share={faulty(server)}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    with browser.new_context(offline=True) as context:
        (offline := context.new_page()).goto(file.as_uri())
        expect(offline.get_by_text("The merge lost “oat milk”")).to_be_visible()
