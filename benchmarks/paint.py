"""Timing in the browser, beside a Streamlit app that does nothing but rerun."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page

from tests.browser.harness import Server, chromium, dashboard

SCREEN = {"width": 1440, "height": 900}
PRESSES = 200
PATIENCE_SECONDS = 60
PAUSE_MILLISECONDS = 100
EMPTY_APP = """
import streamlit as st
st.session_state.n = st.session_state.get("n", 0) + st.button("Next", shortcut="Right")
st.text(st.session_state.n)
"""
EMPTY_TEXT = "[data-testid=stText]"
FINISHED = "[data-test-script-state=notRunning]"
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


@contextmanager
def new_page() -> Iterator[Page]:
    with chromium() as browser, browser.new_page(viewport=SCREEN) as page:
        yield page


def measure(page: Page, url: str, selector: str, key: str = "ArrowRight") -> dict[str, int]:
    page.goto(url)
    times = []
    for _ in range(PRESSES):
        page.wait_for_timeout(PAUSE_MILLISECONDS)
        page.locator(selector).evaluate(WATCH)
        page.keyboard.press(key)
        times.append(page.evaluate("window.painted"))
    return {"median_ms": round(statistics.median(times)), "p95_ms": round(statistics.quantiles(times, n=20)[-1])}


def first_paint(page: Page, url: str, selector: str) -> float:
    """Seconds until the page has all its content."""
    page.goto("about:blank")
    start = time.monotonic()
    page.goto(url)
    for wanted in (selector, FINISHED):
        while not page.locator(wanted).count():  # Playwright's own waiting looks only twice a second
            if time.monotonic() - start > PATIENCE_SECONDS:
                raise TimeoutError(f"{url} never showed {wanted}.")
            time.sleep(0.03)
    page.evaluate("() => new Promise(requestAnimationFrame)")
    return time.monotonic() - start


@contextmanager
def empty_app() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        (app := Path(folder, "empty.py")).write_text(EMPTY_APP)
        quiet = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        with dashboard(app, [sys.executable, "-m", "streamlit", "run", app, *quiet]) as server:
            yield server


def empty_rerun(page: Page) -> dict[str, int]:
    with empty_app() as server:
        return measure(page, server.url, EMPTY_TEXT)
