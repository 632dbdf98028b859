"""How many workers one writer can feed, and what a million memories cost. It needs the cluster extra.

python -m benchmarks.cluster [USERS]

First the real models replay a generated chat and audit the demo project, on one thread, as a worker would. Then a
Dask worker that runs no model hands those same results back for USERS copies, as fast as the writer can take them.
"""

import json
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from benchmarks.fixtures import Fixtures
from memcore import Settings, Workspace, read
from memcore.inference import models
from memcore.lab.demo import project
from memcore.model.conversation import Transcript
from memcore.services.finishing import When
from memcore.services.projects import leaks
from memcore.services.spreading import backlog
from memcore.services.spreading.cluster import Cluster
from memcore.services.spreading.tasks import AuditTask, Piece, Result, Task
from memcore.services.spreading.workers import InProcess, Workers
from memcore.services.spreading.writer import Writer
from memcore.services.workspace import open_runs
from tests.cluster import loopback

USERS, CHAT_TOKENS, SLOTS = 1000, 2000, 128
PROJECT = "copies"


def key_of(task: Task) -> str:
    """It is the same for a conversation and its copies."""
    messages = task.run.messages.values() if isinstance(task, AuditTask) else task.conversation.messages
    return type(task).__name__ + "".join(message.text for message in messages)


class Recording(InProcess):
    def __init__(self) -> None:
        self.results: dict[str, Result] = {}
        self.core_seconds = 0.0

    def submit(self, carry_out, tasks):
        began = time.process_time()
        future = super().submit(carry_out, tasks)
        self.core_seconds += time.process_time() - began
        for key, result in zip(map(key_of, tasks), future.result(), strict=True):
            if isinstance(earlier := self.results.get(key), Piece) and result.steps[0].number > 1:
                result = Piece(earlier.steps + result.steps, earlier.seconds + result.seconds)
            self.results[key] = result
        return future


class Reciting(Cluster):
    """Its one worker stands for a large cluster."""

    def __init__(self, address: str, recording: Path) -> None:
        super().__init__(address)
        self._recording = recording

    def slots(self, runs_left: int) -> int:
        return SLOTS

    def submit(self, carry_out, tasks):
        from benchmarks.cluster import recite  # a worker cannot import it from __main__

        return super().submit(recite, self._recording, tasks)


def recite(recording: Path, tasks: list[Task]) -> list[Result]:
    """Copies, or a batch would be pickled as one result and many references to it."""
    return [pickle.loads(_recorded(recording)[key_of(task)]) for task in tasks]


@cache
def _recorded(recording: Path) -> dict[str, bytes]:
    return {key: pickle.dumps(result) for key, result in pickle.loads(recording.read_bytes()).items()}


def finish(workspace: Workspace, workers: Workers, audit: When) -> None:
    Writer(workspace, workers).finish(backlog.needs(workspace, workspace.runs(), audit))


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and this process's core-seconds."""
    clock, core = time.monotonic(), time.process_time()
    work()
    return time.monotonic() - clock, time.process_time() - core


def with_chats(db: Path, chat: Transcript, users: int) -> Workspace:
    open_runs(workspace := Workspace(db), (chat.named(f"user-{n}") for n in range(users)), Settings(), PROJECT)
    return workspace


def with_stores(db: Path, copies: int) -> Workspace:
    events = list(map(json.loads, project.LOG.read_bytes().splitlines()))
    lines = (json.dumps(event | {"user": f"{event['user']}-{n}"}) for n in range(copies) for event in events)
    (log := db.with_suffix(".jsonl")).write_text("\n".join(lines))
    (workspace := Workspace(db)).import_files(log, project=PROJECT)
    return workspace


def plain_chat(folder: Path, seed: int) -> Transcript:
    """A user's chat, with no questions and no gold."""
    [story] = read(Fixtures(folder).history(CHAT_TOKENS, seed))
    return Transcript(conversation=story.conversation.model_copy(update={"questions": ()}))


def size(workspace: Workspace) -> tuple[int, int]:
    """Its steps, and its memories, counting every version."""
    runs = workspace.runs()
    return sum(run.steps for run in runs), sum(len(workspace.units(run.id)) for run in runs)


def report(work: str, original: Workspace, core_seconds: float, copies: int, writer: tuple[float, float]) -> None:
    (steps, memories), (clock, core) = size(original), writer
    figures = {
        "work": work,
        "steps": steps,
        "memories": memories,
        "core_seconds_per_memory": round(core_seconds / memories, 3),
        "core_hours_per_million_memories": round(1e6 * core_seconds / memories / 3600),
        "copies": copies,
    }
    for name, seconds in (("writer_by_the_clock", clock), ("writer_by_its_core_seconds", core)):
        figures[name] = {
            "steps_per_second": round(copies * steps / seconds),
            "memories_per_second": round(copies * memories / seconds),
            "workers_fed": round(copies * core_seconds / seconds),
        }
    print(json.dumps(figures), flush=True)


def main(folder: Path, users: int) -> None:
    models.use_threads(1)
    chat, recording = plain_chat(folder, seed=0), Recording()
    warm = Workspace(folder / "warm.duckdb")
    warm.audit(warm.replay(plain_chat(folder, seed=1)).id)  # so that loading the models is not counted

    finish(replayed := with_chats(folder / "chat.duckdb", chat, 1), recording, "never")
    replaying, recording.core_seconds = recording.core_seconds, 0
    finish(audited := with_stores(folder / "store.duckdb", 1), recording, "always")
    _, searching = timed(lambda: leaks.find(audited, PROJECT, [run.id for run in audited.runs()]))
    print(json.dumps({"search_for_leaks_share_of_audit": round(searching / recording.core_seconds, 3)}), flush=True)

    (file := folder / "results.pickle").write_bytes(pickle.dumps(recording.results))
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    with loopback(folder, workers=1) as cluster, Reciting(cluster.address, file) as workers:
        finish(with_chats(folder / "first.duckdb", chat, 1), workers, "never")  # waits for the worker
        many = with_chats(folder / "chats.duckdb", chat, users)
        report("replay", replayed, replaying, users, timed(lambda: finish(many, workers, "never")))
        many = with_stores(folder / "stores.duckdb", copies := users // len(audited.runs()))
        report("audit", audited, recording.core_seconds, copies, timed(lambda: finish(many, workers, "always")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else USERS)
