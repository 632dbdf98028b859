"""What it costs to run Mem0 through MemLens, beside calling Mem0 directly.

python -m benchmarks.driving [--messages N]

Each side is a whole process, imports included, with the same messages and Mem0's default configuration. The model is a
server on loopback, first with about the delays of a fast hosted model, then with none, which leaves only our overhead.
It prints a line for each case, and exits with 1 if a ratio is over its limit. Run nothing else meanwhile.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.fixtures import MEMLENS
from memcore import Workspace
from tests.endpoint import endpoint
from tests.model_for_systems import extract

MOST_OVER_DIRECT, MOST_FOR_TEN_TIMES = 1.3, 12
LATENCIES = ((0.5, 0.05), (0.0, 0.0))
"""The seconds that a chat call takes, and those that an embedding call takes."""
SESSION = 10
DIMENSIONS = 1536
"""As in Mem0's default embedding model."""
VERBS = ("own", "like", "collect", "repair", "paint", "sell", "borrow", "need")
THINGS = ("boats", "clocks", "maps", "bicycles", "radios", "lamps", "kites", "chairs", "drums", "stamps")


def conversation(length: int) -> dict[str, object]:
    """The user's messages each state one new fact."""
    chance, messages = random.Random(0), []
    for number in range(length):
        fact = f"I {chance.choice(VERBS)} {number + 2} {chance.choice(THINGS)}. What do you make of that?"
        role, text = ("assistant", "That sounds like a fine hobby. Tell me more.") if number % 2 else ("user", fact)
        messages.append({"role": role, "text": text, "session": str(number // SESSION)})
    return {"messages": messages}


def timed(command: list[object], environment: dict[str, str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr)
    return time.perf_counter() - start, done.stdout


def slow_model(seconds: float) -> Callable[..., object]:
    def reply(*request: object) -> object:
        time.sleep(seconds)
        return extract(*request)

    return reply


def measure(length: int, chat_seconds: float, embed_seconds: float) -> tuple[float, float]:
    """The seconds that Mem0 takes directly, and through MemLens."""
    with tempfile.TemporaryDirectory() as folder, endpoint() as server:
        server.delay, server.fault = embed_seconds, slow_model(chat_seconds - embed_seconds)
        server.dimensions = DIMENSIONS
        (file := Path(folder, "chat.json")).write_text(json.dumps(conversation(length)))
        environment = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none", "OPENROUTER_API_KEY": ""}
        environment |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
        direct, added = timed([sys.executable, "-m", "benchmarks.direct_mem0", file, folder, DIMENSIONS], environment)
        calls, database = len(server.requests), Path(folder, "runs.duckdb")
        driven, _ = timed([MEMLENS, "replay", file, "--db", database, "--system", "mem0", "--no-audit"], environment)
        [run] = (workspace := Workspace(database)).runs()
        if (len(workspace.units(run.id)), len(server.requests)) != (int(added), 2 * calls):
            raise click.ClickException("The two sides did not make the same memories and calls.")
    return direct, driven


@click.command()
@click.option("--messages", default=80, show_default=True, help="The shorter length. The longer is ten times this.")
def main(messages: int) -> None:
    measure(SESSION, 0, 0)  # so that neither side reads its imports from a cold disk
    within = []
    for chat, embed in LATENCIES:
        case, times = {"chat_seconds": chat, "embed_seconds": embed}, []
        for length in (messages, 10 * messages):
            direct, driven = measure(length, chat, embed)
            times.append(driven)
            within.append(driven / direct <= MOST_OVER_DIRECT)
            figures = {"direct": round(direct, 1), "driven": round(driven, 1), "ratio": round(driven / direct, 2)}
            click.echo(json.dumps(case | {"messages": length} | figures | {"limit": MOST_OVER_DIRECT}))
        within.append((growth := times[1] / times[0]) <= MOST_FOR_TEN_TIMES)
        click.echo(json.dumps(case | {"for_ten_times_the_messages": round(growth, 2), "limit": MOST_FOR_TEN_TIMES}))
    sys.exit(not all(within))


if __name__ == "__main__":
    main()
