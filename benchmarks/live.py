"""What a live event costs in a large project, with a page open: `python -m benchmarks.live CROWD.duckdb`.

The database has the project of benchmarks.crowd, and is left unchanged. Each figure is the median time of a request to
a real server, in milliseconds, while Chromium shows Overview.
"""

import json
import shutil
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Iterable
from pathlib import Path

import httpx

from benchmarks.crowd import PROJECT
from tests.browser.harness import chromium, dashboard, expect

REQUESTS, USERS_AT_ONCE, LONG_RUN = 15, 30, 5000
PAUSE_SECONDS = 0.3
"""As long as the tracer waits between requests."""


def events(users: Iterable[str]) -> list[dict[str, str]]:
    """For each user, a message and its memory, which make one step."""
    return [
        {"user": user, "event_id": uuid.uuid4().hex} | event
        for user in users
        for event in (
            {"type": "message", "role": "user", "text": "I bought a green kayak."},
            {"type": "add", "id": uuid.uuid4().hex, "text": "User bought a green kayak"},
        )
    ]


def measure(db: Path) -> dict[str, float]:
    with dashboard(db) as server, chromium() as browser, httpx.Client(trust_env=False, timeout=600) as client:

        def post(users: list[str]) -> float:
            body, start = events(users), time.perf_counter()
            client.post(f"{server.url}/api/events", params={"project": PROJECT}, json=body).raise_for_status()
            return time.perf_counter() - start

        def median(users: list[str]) -> float:
            times = []
            for _ in range(REQUESTS):
                page.wait_for_timeout(1000 * PAUSE_SECONDS)
                times.append(post(users))
            return round(1000 * statistics.median(times), 1)

        post(many := [f"user-{number}" for number in range(USERS_AT_ONCE)])
        page = browser.new_page()
        page.goto(f"{server.url}/overview?project={PROJECT}")
        expect(page.get_by_text("unchecked").first).to_be_visible()
        figures = {"one_user": median(many[:1]), "thirty_users": median(many), "new_run": median(["new"])}
        post(["long"] * LONG_RUN)
        return figures | {"long_run": median(["long"])}


def main(crowd: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        empty = measure(Path(folder, "empty.duckdb"))
        print(json.dumps({"database": "empty"} | empty), flush=True)
        full = measure(Path(shutil.copy(crowd, Path(folder, "crowd.duckdb"))))
        print(json.dumps({"database": "crowd"} | full))
    ratios = {name: full[name] / empty[name] for name in ("one_user", "thirty_users")}
    ratios["long_run"] = max(each["long_run"] / each["new_run"] for each in (empty, full))
    print(json.dumps({"ratios": {name: round(ratio, 2) for name, ratio in ratios.items()}}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
