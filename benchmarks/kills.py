"""Five reviewers and a command-line replay write at once, while the server is killed again and again.

python -m benchmarks.kills 100

The reviewers speak to the server as the desk does, and send a label again until it is acknowledged.
"""

import json
import random
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from memcore import Workspace
from memcore.fronts.http.access import COOKIE, Access
from memcore.lab import demo
from memcore.services.workspace import database_of
from memcore.store import labels
from tests.browser.harness import MEMLENS, dashboard, free_port

REVIEWERS = ("Ana", "Bo", "Cy", "Di", "Ed")


def review(
    name: str, port: int, run: str, addresses: list[str], acknowledged: list[str], stop: threading.Event
) -> None:
    with httpx.Client(
        base_url=f"http://127.0.0.1:{port}", cookies={COOKIE: Access().cookie_for(name)}, trust_env=False
    ) as client:
        label = None
        while not stop.is_set():
            label = label or {"id": uuid.uuid4().hex, "address": random.choice(addresses), "verdict": "unsure"}
            try:
                reply = client.post("/api/review/save", json={"run": run, "author": name, "labels": [label]})
            except httpx.TransportError:
                time.sleep(0.05)
                continue
            assert reply.json()["refused"] == {}
            acknowledged.append(label["id"])
            label = None


def replay(file: Path, db: Path, length: int, stop: threading.Event) -> int:
    """Replays a long conversation again and again, under new settings each time. Returns the number of replays."""
    messages = [{"speaker": f"Guest{n}", "text": f"I planted {n} tulips in plot {n * 7}."} for n in range(length)]
    file.write_text(json.dumps({"messages": messages}))
    done = 0
    while not stop.is_set():
        arguments = ["replay", file, "--db", db, "--no-audit", "--budget", str(500 + done)]
        subprocess.run([*MEMLENS, *arguments], check=True, capture_output=True)
        done += 1
    return done


def measure(kills: int, folder: Path, length: int = 1000) -> dict[str, int]:
    """`length` is the number of messages in each replay."""
    workspace, port, stop = Workspace(folder / "traces.duckdb"), free_port(), threading.Event()
    run = demo.CLEAN.install(database_of(workspace))
    addresses = [item.address for item in labels.items(database_of(workspace), run)]
    acknowledged: list[str] = []
    with ThreadPoolExecutor(len(REVIEWERS) + 1) as pool:
        workers = [pool.submit(review, name, port, run, addresses, acknowledged, stop) for name in REVIEWERS]
        workers.append(pool.submit(replay, folder / "long.json", workspace.path, length, stop))
        try:
            for _ in range(kills):
                with dashboard(workspace.path, port=port):
                    enough = len(acknowledged) + random.randint(1, 6)
                    while len(acknowledged) < enough and not any(worker.done() for worker in workers):
                        time.sleep(0.01)
                    time.sleep(random.uniform(0, 0.2))
        finally:
            stop.set()
        *_, replays = (worker.result() for worker in workers)
    stored = [label.id for label in workspace.labels()]
    return {
        "kills": kills,
        "acknowledged": len(acknowledged),
        "lost": len(set(acknowledged) - set(stored)),
        "doubled": len(stored) - len(set(stored)),
        "replays": replays,
        "unfinished_replays": sum(not each.finished for each in workspace.runs()),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(int(sys.argv[1]), Path(scratch))))
