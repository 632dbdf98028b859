"""What it costs to watch a job: the same replay and audit with Runs open in Chromium, and with the page closed.

    python -m benchmarks.watching [--messages 100] [--rounds 3]

It prints the medians of the job's seconds, and of the CPU seconds that the server and the browser used meanwhile.
"""

import json
import statistics
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil
from filelock import BaseFileLock, Timeout
from playwright.sync_api import Page

from benchmarks.paint import new_page
from memcore.lab.generating import generate
from memcore.store.database import Database
from memcore.store.jobs import worker_lock
from tests.browser.harness import Server, dashboard

POLL_SECONDS = 0.05


def cpu_seconds() -> dict[str, float]:
    used = {"server_cpu_seconds": 0.0, "browser_cpu_seconds": 0.0}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            part = "server" if "memlens" in process.name() else "browser"
            used[f"{part}_cpu_seconds"] += sum(process.cpu_times()[:4])  # with its children that have ended
    return used


def is_held(lock: BaseFileLock) -> bool:
    with suppress(Timeout), lock.acquire(timeout=0):
        return False
    return True


def time_job(page: Page, server: Server, name: str, chat: bytes, *, is_watched: bool) -> dict[str, float]:
    """The job waits for the worker's lock, so it starts only once the page has settled or been closed."""
    with (lock := worker_lock(Database(server.db))):
        page.goto(f"{server.url}/runs")
        page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": chat})
        page.get_by_role("button", name="Build memory").click()
        page.get_by_role("button", name="Cancel").wait_for()
        if not is_watched:
            page.goto("about:blank")
        page.wait_for_timeout(2000)
    time.sleep(2 * POLL_SECONDS)
    while not is_held(lock):
        time.sleep(POLL_SECONDS)
    start, before = time.monotonic(), cpu_seconds()
    with lock.acquire(poll_interval=POLL_SECONDS):
        seconds, after = time.monotonic() - start, cpu_seconds()
    return {"seconds": seconds} | {part: after[part] - before[part] for part in after}


@click.command()
@click.option("--messages", default=100)
@click.option("--rounds", default=3)
def main(messages: int, rounds: int) -> None:
    said = generate(10_000, 0).conversation.messages[:messages]
    chat = "\n".join(f"{message.speaker}: {message.text}" for message in said).encode()
    results: dict[str, list[dict[str, float]]] = {"unwatched": [], "watched": []}
    with tempfile.TemporaryDirectory() as folder, dashboard(Path(folder, "t.duckdb")) as server, new_page() as page:
        page.set_default_timeout(300_000)
        time_job(page, server, "loads-the-models.txt", chat, is_watched=False)
        for number in range(rounds):
            for way, times in results.items():
                times.append(time_job(page, server, f"{way}-{number}.txt", chat, is_watched=way == "watched"))
    for way, times in results.items():
        medians = {name: round(statistics.median(each[name] for each in times), 1) for name in times[0]}
        click.echo(json.dumps({"page": way} | medians))


if __name__ == "__main__":
    main()
