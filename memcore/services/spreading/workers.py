"""Where tasks run. This file has the interface and the two local kinds; `cluster` has the third."""

import logging
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

MOST_PROCESSES = 8
BYTES_PER_PROCESS = 4 * 2**30
"""A worker with every English model loaded takes 3 GB."""


class WorkerDied(Exception):
    """A task was lost with its worker. The other tasks are not affected, and more may be submitted."""


class Workers(Executor):
    def slots(self, runs_left: int) -> int:
        """How many tasks should be in flight now."""
        raise NotImplementedError


class InProcess(Workers):
    """Runs each task as it is submitted."""

    def slots(self, runs_left: int) -> int:
        return 1

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = Future[Any]()
        future.set_result(fn(*args, **kwargs))
        return future


class Processes(Workers):
    """The rules run on one core, and a small model gains less from a second core than a second process does.

    Each process has a pipe and a thread of its own. In a ProcessPoolExecutor, one death ends every process, and hangs
    the pool if a result was half sent.
    """

    def __init__(self, count: int) -> None:
        self._count = self._busy = count
        self._threads, self._own = ThreadPoolExecutor(count), threading.local()
        self._started: list[BaseProcess] = []
        self._lock, self._is_shut_down = threading.Lock(), False

    def slots(self, runs_left: int) -> int:
        self._busy = max(1, min(self._count, runs_left))  # the last runs take over the cores of those that are done
        return self._count

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._call, (max(1, cores() // self._busy), partial(fn, *args, **kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Tasks are pure, so those that are still running are simply killed."""
        with self._lock:
            self._is_shut_down = True
        for process in self._started:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:
            process.join()

    def _call(self, request: object) -> Any:
        pipe = self._own.pipe = getattr(self._own, "pipe", None) or self._start()
        try:
            pipe.send(request)
            result, error = pipe.recv()
        except (EOFError, OSError):
            self._own.pipe = None
            raise WorkerDied from None
        if error:
            raise error
        return result

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with self._lock, theirs:
            if self._is_shut_down:
                raise WorkerDied
            (process := context.Process(target=_serve, args=(theirs,), daemon=True)).start()
            self._started.append(process)
        return ours


def attempt(call: Callable[[], object]) -> tuple[object, Exception | None]:
    """The result or the error, for sending back. Pickling drops a traceback, so that goes in a note."""
    try:
        return call(), None
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return None, error


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def most_processes() -> int:
    """How many workers this machine has the cores and the memory for."""
    most = min(cores(), MOST_PROCESSES)
    with suppress(AttributeError, ValueError):  # Windows
        most = min(most, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // BYTES_PER_PROCESS)
    return max(1, most)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from memcore.inference import hub
    from memcore.inference.models import use_threads

    hub.log.addHandler(logging.StreamHandler())  # a first download takes minutes, and must not look like a hang
    hub.log.setLevel(logging.INFO)
    with suppress(EOFError, OSError):
        while True:
            threads, call = pipe.recv()
            use_threads(threads)
            pipe.send(attempt(call))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
