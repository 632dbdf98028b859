"""Many users on Runs: adding them to a project, finding one, and erasing one."""

import json

from tests.browser.harness import expect
from tests.projects import stored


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
