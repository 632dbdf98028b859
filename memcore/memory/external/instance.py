"""One user's memory in a running system: an object in a child process, with a folder and an endpoint of its own."""

import atexit
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from memcore.inference.llm.recorder import Recorder
from memcore.inference.llm.relay_server import RelayServer
from memcore.memory.external.process import Process
from memcore.model.conversation import Message
from memcore.model.errors import InputError, StepError
from memcore.model.history import Result
from memcore.model.systems import System
from memcore.model.text import well_formed

SAVE_EVERY_SECONDS = 2.0
MOST_IDLE = 2
REPAIRING = "MEMLENS_REPAIRING"
"""Set in the environment of a system that is to open the real store that its configuration names."""


@dataclass(frozen=True)
class _Child:
    process: Process
    server: RelayServer
    is_repairing: bool

    def end(self) -> None:
        self.process.end()
        self.server.close()


_idle: list[_Child] = []
"""Importing a system takes seconds, so its process serves one user after another."""
_lock = threading.Lock()


class Instance:
    def __init__(self, process: Process) -> None:
        self._process = process
        self.methods = process.methods
        self.memories: dict[str, str] = {}
        """The text of each memory by its id, as of the last `refresh`."""

    def add(self, messages: Sequence[Message]) -> None:
        self._process.call("add", [message.model_dump(mode="json") for message in messages])

    def refresh(self, *, thorough: bool = True) -> dict[str, str | None]:
        """Returns the new text of each memory that changed, or None for one that is gone."""
        changes = self._process.call("changes", thorough)
        changes = {well_formed(id): text and well_formed(text) for id, text in changes.items()}
        for id, text in changes.items():
            if text is None:
                del self.memories[id]
            else:
                self.memories[id] = text
        return dict(changes)

    def search(self, query: str) -> list[Result]:
        found: list[Mapping[str, Any]] = self._process.call("search", query)
        return [
            Result(id=well_formed(each["id"]), text=well_formed(each["text"]), score=each["score"]) for each in found
        ]

    def answer(self, question: str) -> str:
        return well_formed(self._process.call("answer", question))

    def rewrite(self, id: str, text: str | None) -> None:
        """Updates a memory or, given no text, deletes it."""
        self._process.call(*(("delete", id) if text is None else ("update", id, text)))


def methods_of(system: System, *, is_repairing: bool = False) -> frozenset[str]:
    """The system's optional methods. Raises InputError if its code cannot be loaded."""
    _put_back(child := _take(system, is_repairing))
    return child.process.methods


@contextmanager
def opened(system: System, user: str, recorder: Recorder, *, is_repairing: bool = False) -> Iterator[Instance]:
    child, folder, done = _take(system, is_repairing), tempfile.mkdtemp(prefix="memlens-system-"), threading.Event()
    child.server.recorder = recorder
    saver = threading.Thread(target=_keep_saving, args=[recorder, done], name="memlens-calls", daemon=True)
    saver.start()
    try:
        try:
            child.process.call("open", user, folder, system.whole_config())
        except StepError as error:
            raise InputError(f"{system.title} did not start. Is its configuration right? {error}") from None
        yield Instance(child.process)
    finally:
        done.set()
        with suppress(StepError):
            child.process.call("close")
        child.server.recorder = None
        _put_back(child)
        shutil.rmtree(folder, ignore_errors=True)
        saver.join()
        recorder.save()


def _keep_saving(recorder: Recorder, done: threading.Event) -> None:
    """Replies are paid for, so they are stored even while a step goes on for minutes."""
    while not done.wait(SAVE_EVERY_SECONDS):
        recorder.save(is_final=False)


def _take(system: System, is_repairing: bool) -> _Child:
    def code(each: System) -> object:
        return each.name, each.python, each.source

    with _lock:
        for child in _idle:
            if (code(child.process.system), child.is_repairing) == (
                code(system),
                is_repairing,
            ) and child.process.is_alive:
                _idle.remove(child)
                child.process.system = system
                return child
    server = RelayServer()
    try:
        environment = server.environment() | {REPAIRING: "1" if is_repairing else ""}
        return _Child(Process(system, environment, server.is_in_use), server, is_repairing)
    except BaseException:
        server.close()
        raise


def _put_back(child: _Child) -> None:
    with _lock:
        _idle.append(child)
        surplus = [each for each in _idle if not each.process.is_alive or each in _idle[:-MOST_IDLE]]
        _idle[:] = [each for each in _idle if each not in surplus]
    for each in surplus:
        each.end()


@atexit.register
def end_idle() -> None:
    while _idle:
        _idle.pop().end()
