"""A large model, from the dashboard."""

from tests.browser.harness import expect
from tests.endpoint import endpoint, says


def test_from_the_connection_test_to_a_failure_its_call_a_retry_and_a_judge(page, server):
    with endpoint() as model:
        page.goto("/runs")
        page.locator("input[type=file]").set_input_files(
            {"name": "bees.txt", "mimeType": "text/plain", "buffer": b"Ola: I keep bees."}
        )
        page.get_by_text("Large model", exact=True).click()
        for name, value in (("Address", model.url), ("Key", "sk-not-a-real-key"), ("Model", "small")):
            page.get_by_role("textbox", name=name, exact=True).fill(value)
            page.keyboard.press("Enter")
        for name, value in (("Context, in tokens", "8192"), ("Reply limit, in tokens", "6000")):
            page.get_by_role("spinbutton", name=name).fill(value)
            page.keyboard.press("Enter")
        page.get_by_role("combobox", name="Reasoning effort").press_sequentially("low")
        page.get_by_role("option", name="low", exact=True).click()
        expect(page.get_by_text("It will take roughly")).to_be_visible()
        page.get_by_role("button", name="Test the connection").click()
        expect(page.get_by_text("The model answers.")).to_be_visible()

        model.fault = lambda *_: says("<b>No</b> JSON here")
        page.get_by_role("button", name="Build memory").click()
        page.get_by_role("link", name="Failed").click(timeout=90_000)
        page.get_by_role("link", name="See why the calls failed").click()
        expect(page.get_by_text("<b>No</b> JSON here")).to_be_visible()

        model.fault = lambda *_: None
        page.go_back()
        page.get_by_role("button", name="Retry the steps that failed").click()
        expect(page.get_by_role("row").filter(has_text="bees")).not_to_contain_text("Failed")
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
        page.get_by_role("row").filter(has_text="bees").get_by_role("link", name="0", exact=True).click()
        page.get_by_text("Judges", exact=True).click()
        page.get_by_text("Have a large model judge this run").click()
        expect(page.get_by_role("spinbutton", name="Context, in tokens")).to_have_value("8192")
        assert {(body["max_tokens"], body["reasoning_effort"]) for body in model.requests} == {(6000, "low")}
        page.get_by_role("spinbutton", name="Reply limit, in tokens").fill("")
        page.keyboard.press("Enter")
        model.fault = lambda *_: says({"verdicts": [{"id": 1, "verdict": "fabricated", "reason": "I doubt it."}]})
        judge = page.get_by_role("button", name="Judge", exact=True)
        expect(judge).to_be_enabled()
        judge.press("Enter")  # a click can miss it while its section is still sliding open
        expect(page.get_by_text("I doubt it.")).to_be_visible()
    assert model.requests[-1]["max_tokens"] == 4096
    assert model.keys == {"Bearer sk-not-a-real-key"}
    assert b"sk-not-a-real-key" not in server.db.read_bytes()
