"""The program that a memory system runs in. It takes a request on each line of its input, and answers each with a line.

It may run in another interpreter, so it imports only the standard library.
"""

from __future__ import annotations

import importlib.util
import json
import os
import queue
import sys
import threading
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

NEEDED, OPTIONAL = ("add", "memories", "search"), ("answer", "update", "delete", "changed")


class Host:
    """Each public method is a request."""

    def __init__(self) -> None:
        self._class: Any = None
        self._system: Any = None
        self._reported: dict[str, str] = {}

    def load(self, file: str, name: str) -> list[str]:
        """Returns the optional methods that the class has."""
        sys.path.insert(0, str(Path(file).parent))
        spec = importlib.util.spec_from_file_location("memory_system", file)
        if not spec or not spec.loader:
            raise ImportError(f"{file} is not a Python file")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        self._class = getattr(module, name)
        if missing := [method for method in NEEDED if not hasattr(self._class, method)]:
            raise TypeError(f"{name} has no method {missing[0]}()")
        return [method for method in OPTIONAL if hasattr(self._class, method)]

    def open(self, user: str, folder: str, config: dict[str, Any]) -> None:
        self._system, self._reported = self._class(user, Path(folder), config), {}

    def close(self) -> None:
        system, self._system = self._system, None
        if hasattr(system, "close"):
            system.close()

    def add(self, messages: list[dict[str, Any]]) -> None:
        self._system.add(messages)

    def changes(self, thorough: bool) -> dict[str, str | None]:
        """The text of each memory that changed since the last report, or None if it is gone.

        Listing every memory after every call takes quadratic time, so a system may have a `changed` method.
        """
        if not thorough and hasattr(self._system, "changed"):
            now = {str(each["id"]): each["text"] for each in self._system.changed()}
        else:
            now = dict.fromkeys(self._reported) | _by_id(self._system.memories())
        changed = {id: text for id, text in now.items() if self._reported.get(id) != text}
        for id, text in changed.items():
            if text is None:
                del self._reported[id]
            else:
                self._reported[id] = text
        return changed

    def search(self, query: str) -> list[dict[str, Any]]:
        found = list(self._system.search(query))
        return [{"id": _id(each), "text": _text(each), "score": _score(each)} for each in found]

    def answer(self, question: str) -> str:
        return str(self._system.answer(question) or "")

    def update(self, id: str, text: str) -> None:
        self._system.update(id, text)

    def delete(self, id: str) -> None:
        self._system.delete(id)


def _by_id(memories: Iterable[Any]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for memory in memories:
        if (id := _id(memory)) in texts:
            raise ValueError(f'memories() gave the id "{id}" twice')
        texts[id] = _text(memory)
    return texts


def _id(memory: Any) -> str:
    if not isinstance(memory, dict) or memory.get("id") is None:
        raise TypeError('each memory must be a dictionary with an "id" and a "text"')
    return str(memory["id"])


def _text(memory: dict[str, Any]) -> str:
    if not isinstance(text := memory.get("text"), str):
        raise TypeError(f'the "text" of a memory must be a string, not {type(text).__name__}')
    return text


def _score(result: dict[str, Any]) -> float | None:
    return None if result.get("score") is None else float(result["score"])


def _take_over_streams() -> tuple[IO[str], IO[str]]:
    """Keeps the input and the output for the protocol, apart from what the system reads or prints."""
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _read(requests: IO[str], waiting: queue.SimpleQueue[str]) -> None:
    """Ends the process when MemLens ends, even if the system is stuck."""
    for line in requests:
        waiting.put(line)
    os._exit(0)


def main() -> None:
    sys.path[:] = [each for each in sys.path if each != str(Path(__file__).parent)]
    (requests, replies), host = _take_over_streams(), Host()
    waiting: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(requests, waiting), daemon=True).start()
    while True:
        method, *arguments = json.loads(waiting.get())
        try:
            reply = json.dumps({"result": getattr(host, method)(*arguments)})
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            place = "" if last.filename == __file__ else f" ({Path(last.filename).name}, line {last.lineno})"
            reply = json.dumps({"error": f"{type(error).__name__}: {error}"[:1000] + place})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
