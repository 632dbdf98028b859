"""Finishing several runs at once, each in a process of its own.

The rules run on one core, and a small model gains less from a second core than a second process does.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcore.model.errors import MemLensError
from memcore.model.run import Run
from memcore.services import finishing
from memcore.services.finishing import reporting_to
from memcore.services.workspace import Workspace

FEWEST_STEPS = 300
"""Less work than this is not worth loading the models again."""
MOST_WORKERS = 8
BYTES_PER_WORKER = 4 * 2**30
"""Twice what a worker needs, to leave room for other programs."""


@dataclass(frozen=True)
class _Shared:
    """Counters that the workers share. Each is a multiprocessing.Value."""

    steps_done: Any
    runs_left: Any


_shared: _Shared


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers_for(runs: Sequence[Run]) -> int:
    left = [run.total_steps - run.steps for run in runs]
    if sum(left) - max(left, default=0) < FEWEST_STEPS:
        return 1
    most = min(len(left), cores(), MOST_WORKERS)
    with suppress(AttributeError, ValueError):  # Windows
        most = min(most, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // BYTES_PER_WORKER)
    return max(1, most)


def finish(db: Path, runs: Sequence[Run], workers: int, audit: bool, report: Callable[[int], object]) -> None:
    """`report` is told how many steps have been made. On an error, what is stored so far stays."""
    context = multiprocessing.get_context("spawn")
    shared = _Shared(context.Value("q", 0), context.Value("q", len(runs)))
    longest_first = sorted(runs, key=lambda run: run.steps - run.total_steps)
    with ProcessPoolExecutor(workers, context, _start_worker, (shared,)) as pool:
        pending = {pool.submit(_finish, db, run, workers, audit) for run in longest_first}
        try:
            while pending:
                done, pending = wait(pending, timeout=0.5, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
                report(shared.steps_done.value)
        except BrokenProcessPool:
            raise MemLensError("A worker was killed, perhaps for lack of memory. Go on with --jobs 1.") from None
        finally:
            for worker in multiprocessing.active_children() if pending else ():
                worker.terminate()


def _start_worker(shared: _Shared) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _finish(db: Path, run: Run, workers: int, audit: bool) -> None:
    from memcore.inference.models import use_threads

    def share_cores(_: object = None) -> None:
        """The last runs take over the cores of those that are done."""
        use_threads(max(1, cores() // min(workers, _shared.runs_left.value)))

    def count(so_far: Run) -> None:
        nonlocal run
        with _shared.steps_done.get_lock():
            _shared.steps_done.value += so_far.steps - run.steps
        run = so_far
        share_cores()

    finishing.finish(
        Workspace(db), run.id, reporting_to(count), reporting_to(share_cores), audit="if missing" if audit else "never"
    )
    with _shared.runs_left.get_lock():
        _shared.runs_left.value -= 1
