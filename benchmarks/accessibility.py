"""Runs axe-core on every page, in the light and the dark theme, and lists what it calls serious or critical.

    python -m benchmarks.accessibility [DATABASE]

It opens each page with a copy of DATABASE or, by default, the demos, whose tours' stops it opens too.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

from memcore import Workspace
from memcore.fronts.dashboard.shell import PAGES
from memcore.model.links import link
from memcore.services import bookmarks
from tests.browser.harness import chromium, dashboard, expect

INNER_VIEWS = {
    "overview": ("users", "patterns", "findings", "blame"),
    "ask": ("blame",),
    "errors": ("flow", "judges", "trust"),
    "annotate": ("queues", "agreement"),
    "compare": ("sweep", "projects", "experiments"),
}
VIEWS = [
    link(name, view=view) for group in PAGES.values() for name in group for view in (None, *INNER_VIEWS.get(name, ()))
]
STILL_MILLISECONDS = 700


def faults(page):
    expect(page.get_by_role("navigation", name="Pages")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    page.wait_for_timeout(STILL_MILLISECONDS)  # text that is fading in has too little contrast
    for violation in Axe().run(page).response["violations"]:
        if violation["impact"] in ("serious", "critical"):
            for node in violation["nodes"]:
                yield " ".join(
                    [f"{violation['id']}:", *node["html"][:160].split(), *node["failureSummary"][25:200].split()]
                )


def tour_stops(db):
    for first in ("tour1", "project_tour1"):
        for mark in bookmarks.apply(Workspace(db), bookmarks.Request(action="list", mark=first)):
            yield f"{mark.address}&mark={mark.id}"


def views(db):
    yield from VIEWS
    yield from tour_stops(db)  # by now the server has installed the demos


def main():
    count = 0
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "traces.duckdb"
        if sys.argv[1:]:
            shutil.copy(sys.argv[1], db)
        with dashboard(db) as server, chromium() as browser:
            for theme, width, height in (("light", 1280, 720), ("dark", 1440, 900)):
                size = {"width": width, "height": height}
                page = browser.new_context(base_url=server.url, color_scheme=theme, viewport=size).new_page()
                for view in views(db):
                    page.goto(view)
                    for fault in faults(page):
                        count += 1
                        print(theme, view, fault, flush=True)
    print(f"{count} serious faults")
    sys.exit(bool(count))


if __name__ == "__main__":
    main()
