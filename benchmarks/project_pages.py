"""How long a project's pages take to paint with 10,000 users, against the demo project.

    python -m benchmarks.importing FOLDER
    python -m benchmarks.project_pages FOLDER/crowd-10000.duckdb

It works on a copy, to which it adds stand-in findings if there are none. Each project has its own file and server.
A "first" visit follows a change to the file, so no figure is cached. A "repeat" follows the same visit.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from benchmarks import crowd, paint
from memcore import Workspace
from memcore.lab.demo import project as demo_project
from memcore.model.links import link
from memcore.services.projects.project import open_project
from memcore.services.workspace import database_of
from memcore.store.files import COARSEST_CLOCK_SECONDS
from tests.browser.harness import dashboard

VISITS = 3


def views(project: str, word: str) -> dict[str, tuple[str, str]]:
    """The address of each view, and a selector for the last thing that it draws."""
    return {
        "overview": (link("overview", project=project), ".worst"),
        "runs": (link("runs", project=project), "tbody tr"),
        "search": (link("overview", project=project, search=word), "a.row"),
        "findings": (link("overview", project=project, view="findings", severity="false"), ".listed"),
    }


def measure(page: Page, file: Path, project: str, word: str) -> dict[str, dict[str, float]]:
    """The median seconds for each view and kind of visit."""
    results = {}
    with dashboard(file) as server:
        for name, (address, selector) in views(project, word).items():
            url = server.url + address.removeprefix(".")
            paint.first_paint(page, url, selector)  # the server imports the page's modules
            firsts, repeats = [], []
            for _ in range(VISITS):
                changed = time.time() - COARSEST_CLOCK_SECONDS
                os.utime(file, (changed, changed))
                firsts.append(paint.first_paint(page, url, selector))
                repeats.append(paint.first_paint(page, url, selector))
            results[name] = {"first": statistics.median(firsts), "repeat": statistics.median(repeats)}
    return results


def main(source: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, paint.new_page() as page:
        small_file, large_file = Path(folder, "demo.duckdb"), Path(folder, "crowd.duckdb")
        demo_project.install(Workspace(small_file))
        database_of(Workspace(source)).copy_quickly(large_file)
        if not open_project(workspace := Workspace(large_file), crowd.PROJECT).health().flagged:
            crowd.pretend_to_audit(database_of(workspace))
        small = measure(page, small_file, demo_project.NAME, "the")
        large = measure(page, large_file, crowd.PROJECT, "kayak")
    for view, visits in small.items():
        for visit, demo_seconds in visits.items():
            seconds = large[view][visit]
            figures = {"demo_seconds": demo_seconds, "crowd_seconds": seconds, "ratio": seconds / demo_seconds}
            print(json.dumps({"view": view, "visit": visit} | {name: round(x, 2) for name, x in figures.items()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
