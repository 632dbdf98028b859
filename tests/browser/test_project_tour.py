"""The demo project, as a new user goes through it."""

from tests.browser.harness import expect


def test_the_tour_goes_from_overview_to_a_repair(page):
    stops = iter(range(1, 7))

    def go_on():
        # The bar may be drawn after the page, and until then Next leads to the stop that is already shown.
        expect(page.locator(".stop .place")).to_have_text(f"{next(stops)} of 7")
        page.get_by_role("link", name="Next", exact=True).click()

    page.goto("/sql")
    page.locator(".tours summary").click()
    page.get_by_role("button", name="A whole project").click()
    expect(page.locator(".stop .note")).to_contain_text("invented")
    go_on()
    expect(page.locator("b.overall")).to_have_text("Worse")
    expect(page.locator("tr", has_text="Said only by the assistant")).to_be_visible()
    for words in ("thanked the assistant", "takes magnesium", "Keep up your", "Porta Palazzo", "Cycles to work"):
        go_on()
        expect(page.get_by_text(words).first).to_be_visible()
    expect(page.locator(".stop .place")).to_have_text("7 of 7")
