"""The time from a verdict's key to the next item, with 10,000 queued, beside an empty Streamlit rerun.

python -m benchmarks.labelling
"""

import json
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.paint import PRESSES, empty_rerun, measure, new_page
from memcore import Settings, Workspace
from memcore.analysis.review import queueing
from memcore.fronts.http.access import COOKIE, Access
from memcore.model.labels import Sampling
from memcore.services.workspace import open_trace
from memcore.store import labels
from tests.browser.harness import dashboard
from tests.helpers import talk

ITEMS = 10_000


def main(db: Path) -> None:
    workspace = Workspace(db)
    transcript = talk(*(f"Ola: I planted {n} tulips in plot {n * 7}." for n in range(ITEMS)))
    trace = open_trace(workspace, workspace.replay(transcript, Settings(synthesis=False)).id)
    units = [item for item in labels.items(trace.database, trace.run.id) if item.kind == "unit"]
    queue = queueing.create(trace, units, Sampling(order="random"), name="All", author="Ana")
    with new_page() as page:
        with dashboard(db) as server:
            page.context.add_cookies([{"name": COOKIE, "value": Access().cookie_for("Ana"), "url": server.url}])
            label = measure(page, f"{server.url}/annotate", ".item:has(.subject)", key="1")
            expect(page.get_by_role("status")).to_have_text("All saved")
        counts = {"queued": queue.population, "pressed": PRESSES, "stored": len(workspace.labels())}
        print(json.dumps(counts | {"next_item": label, "empty_rerun": empty_rerun(page)}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "traces.duckdb"))
