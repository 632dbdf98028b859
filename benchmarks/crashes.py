"""Each write that replaces a file is killed at many points, and run on a disk with more and more room.

sudo mount -t tmpfs -o size=64m tmpfs /mnt/small
python -m benchmarks.crashes /mnt/small [POINTS]

The folder must be an empty, small disk of its own, since it is filled. After each try the state must be the old one or
the new one, and the new one if the write said that it worked. What was erased must have left the disk by the next open.
"""

import json
import logging
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

from memcore import MemLensError, Workspace
from memcore.fronts.cli.options import write_file
from memcore.lab import demo
from memcore.services.workspace import database_of
from memcore.store import files

DB, OTHER, SECRET = "traces.duckdb", "other", "Zyxwvut"
REFUSED = 7
LARGEST_DISK = 2**28
ROOM_NEEDED = 2**24
Write = Callable[[Path], object]
PROCESSES = multiprocessing.get_context("forkserver")


def delete_run(folder: Path) -> None:
    Workspace(folder / DB).delete_conversation("chat")


def erase_person(folder: Path) -> None:
    Workspace(folder / DB).space("chat").erase_person(SECRET)


def erase_space(folder: Path) -> None:
    Workspace(folder / DB).space("chat").erase()


def back_up(folder: Path) -> None:
    Workspace(folder / DB).back_up(folder / f"{OTHER}.duckdb")


def recover(folder: Path) -> None:
    Workspace(folder / DB).runs()


def overwrite_file(folder: Path) -> None:
    write_file(folder / f"{OTHER}.txt", b"new" * 2**21, overwrite=True)


ERASURES = (delete_run, erase_person, erase_space)
WRITES = (*ERASURES, back_up, recover, overwrite_file)


def prepare(folder: Path, write: Write) -> None:
    workspace = Workspace(folder / DB)
    demo.CLEAN.install(database_of(workspace))
    for text in (f"My friend {SECRET} keeps bees.", "I teach Latin."):
        workspace.space("chat").remember(text, "Ola")
    (folder / f"{OTHER}.txt").write_bytes(b"old")
    if write is recover:
        strand_rows(workspace.path)


def strand_rows(db: Path) -> None:
    """Leaves the file as release 0.1.0 did after rewriting it on a nearly full disk."""
    new = files.beside(db, ".rewrite")
    with duckdb.connect() as connection:
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
        connection.execute(f"ATTACH '{db}' AS old; ATTACH '{new}' AS new; COPY FROM DATABASE old TO new")
    new.replace(db)


def state(folder: Path) -> object:
    """The contents of the files, as the next program to open them would find them."""
    found: dict[str, object] = {"text": (folder / f"{OTHER}.txt").read_bytes()}
    for path in folder.glob("*.duckdb"):
        workspace = Workspace(path)
        found[path.name] = {run.id: (run.steps, [u.text for u in workspace.units(run.id)]) for run in workspace.runs()}
    return found


def attempt(write: Write, folder: Path, sabotage: Callable[[], object] | None = None) -> int | None:
    """Runs the write in a new process, and returns the exit status."""
    process = PROCESSES.Process(target=_attempt, args=(write, folder, sabotage))
    process.start()
    process.join()
    return process.exitcode


def _attempt(write: Write, folder: Path, sabotage: Callable[[], object] | None) -> None:
    logging.disable()
    if sabotage:
        sabotage()
    try:
        write(folder)
    except MemLensError:
        sys.exit(REFUSED)


def kill_after(seconds: float) -> None:
    (timer := threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGKILL])).daemon = True
    timer.start()


def outcome(write: Write, folder: Path, status: int | None, old: object, new: object) -> str:
    found = state(folder)
    if status not in (0, REFUSED, -signal.SIGKILL):
        return "traceback"
    if found != new:
        return "old" if found == old and status else "lost"
    has_text = any(SECRET.encode() in file.read_bytes() for file in folder.iterdir())
    return "not erased" if write in ERASURES and has_text else "new"


def measure(write: Write, disk: Path, points: int) -> dict[str, object]:
    def restore() -> Path:
        shutil.rmtree(disk / "data", ignore_errors=True)
        return Path(shutil.copytree(original, disk / "data"))

    with tempfile.TemporaryDirectory() as original:
        prepare(Path(original), write)
        old, folder = state(restore()), restore()
        start = time.monotonic()
        assert attempt(write, folder) == 0
        seconds, new = time.monotonic() - start, state(folder)
        killed, full = Counter[str](), Counter[str]()
        for share in ((point + 0.5) / points for point in range(points)):
            status = attempt(write, restore(), partial(kill_after, share * seconds))
            killed[outcome(write, folder, status, old, new)] += 1
            restore()
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - int(share**3 * ROOM_NEEDED)))
            status = attempt(write, folder)
            (disk / "filler").unlink()
            full[outcome(write, folder, status, old, new) + ", refused" * bool(status)] += 1
    shutil.rmtree(folder)
    return {"write": write.__name__, "killed": killed, "disk_full": full}


def main(disk: Path, points: int) -> None:
    if any(disk.iterdir()) or shutil.disk_usage(disk).total > LARGEST_DISK:
        sys.exit(f"{disk} must be an empty disk of at most {LARGEST_DISK // 2**20} MB.")
    logging.disable()
    PROCESSES.set_forkserver_preload(["memcore.services.workspace", "memcore.services.spaces.space", "pyarrow"])
    assert attempt(bool, disk) == 0  # starts the server, which would count toward the first write's time
    for write in WRITES:
        print(json.dumps(measure(write, disk, points)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 40)
