"""From a key press to the paint, for a Replay step and for a Streamlit app that does nothing but rerun.

python -m benchmarks.paint traces.duckdb

It steps through the database's newest run, far enough to need several windows of steps from the server.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from tests.browser.harness import chromium, dashboard

PRESSES = 200
PAUSE_MILLISECONDS = 100
EMPTY_APP = """
import streamlit as st
st.session_state.n = st.session_state.get("n", 0) + st.button("Next", shortcut="Right")
st.text(st.session_state.n)
"""
WATCH = """element => {
    let pressed;
    window.addEventListener("keydown", press => pressed = press.timeStamp, {once: true, capture: true});
    window.painted = new Promise((resolve, reject) => {
        const observer = new MutationObserver(() => {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
        });
        observer.observe(element, {childList: true, characterData: true, subtree: true});
        setTimeout(() => reject("The key changed nothing."), 10_000);
    });
}"""


def measure(page: Page, url: str, selector: str, key: str = "ArrowRight") -> dict[str, int]:
    page.goto(url)
    times = []
    for _ in range(PRESSES):
        page.wait_for_timeout(PAUSE_MILLISECONDS)
        page.locator(selector).evaluate(WATCH)
        page.keyboard.press(key)
        times.append(page.evaluate("window.painted"))
    return {"median_ms": round(statistics.median(times)), "p95_ms": round(statistics.quantiles(times, n=20)[-1])}


def empty_rerun(page: Page) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        (app := Path(folder, "empty.py")).write_text(EMPTY_APP)
        quiet = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        with dashboard(app, [sys.executable, "-m", "streamlit", "run", app, *quiet]) as server:
            return measure(page, server.url, "[data-testid=stText]")


def main(db: Path) -> None:
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        with dashboard(db) as server:
            step = measure(page, server.url, ".turns:has(.current)")
        print(json.dumps({"replay_step": step, "empty_rerun": empty_rerun(page)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
