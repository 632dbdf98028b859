"""Sends what a memory system does to a running MemLens dashboard.

This file needs only the standard library, and may be copied into a project that does not have MemLens.
"""

import contextlib
import functools
import inspect
import json
import logging
import multiprocessing.util
import os
import threading
import time
import urllib.error
import urllib.request
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

log = logging.getLogger("memlens.tracer")

MOST_WAITING = 10_000
BATCH_BYTES = 2**20
PAUSE_SECONDS, RETRY_SECONDS, TIMEOUT_SECONDS, EXIT_SECONDS = 0.3, 2.0, 20.0, 2.0
Client = TypeVar("Client")
Event = dict[str, Any]


class Tracer:
    """No method raises or waits for the network, but `flush`. Past 10,000 waiting calls, the oldest are dropped."""

    def __init__(self, url: str | None = None, *, system: str | None = None, secret: str | None = None) -> None:
        self._url = (url or os.environ.get("MEMLENS_URL") or "http://127.0.0.1:8501").rstrip("/") + "/api/events"
        self._system, self._secret = system, secret or os.environ.get("MEMLENS_SECRET")
        self._waiting: deque[str] = deque(maxlen=MOST_WAITING)
        """The lines of each call, which stay together."""
        self._sending: list[str] = []
        self._lock = threading.Lock()
        self._process: int | None = None
        self._warned: set[str] = set()
        self._last_said: dict[object, list[Event]] = {}

    def wrap(self, client: Client) -> Client:
        """Traces a Mem0 client, sync or async, local or hosted. It returns the same object."""
        for name in ("add", "search", "update", "delete", "delete_all"):
            try:
                if getattr(method := getattr(client, name), "tracer", None) is not self:
                    setattr(client, name, traced := self._traced(name, method))
                    vars(traced)["tracer"] = self
            except Exception as error:
                self._warn(f"Cannot trace {name}(): {error}")
        return client

    def message(self, text: str, *, speaker: str | None = None, role: str = "user", user: str | None = None) -> None:
        self._send(lambda: [{"type": "message", "text": text, "speaker": speaker, "role": role, "user": user}])

    def add(self, id: str, text: str, *, user: str | None = None) -> None:
        self._send(lambda: [{"type": "add", "id": id, "text": text, "user": user}])

    def update(self, id: str, text: str, *, user: str | None = None) -> None:
        self._send(lambda: [{"type": "update", "id": id, "text": text, "user": user}])

    def delete(self, id: str, *, user: str | None = None) -> None:
        self._send(lambda: [{"type": "delete", "id": id, "user": user}])

    def search(self, query: str, results: Sequence[Any], *, answer: str | None = None, user: str | None = None) -> None:
        """Each result is a text, or a dictionary with any of "id", "text" and "score"."""
        self._send(lambda: [{"type": "search", "query": query, "results": results[:], "answer": answer, "user": user}])

    def flush(self, timeout: float = 10) -> bool:
        """Waits until nothing is left to send, and says whether that happened in time."""
        deadline = time.monotonic() + timeout
        while self._waiting or self._sending:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True

    # Watching Mem0

    def _traced(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def record(arguments: tuple[Any, ...], keywords: dict[str, Any], result: Any, failed: bool = False) -> None:
            self._send(lambda: self._mem0_events(name, _named(method, arguments, keywords), result, failed), "Mem0")

        @functools.wraps(method)
        def traced(*arguments: Any, **keywords: Any) -> Any:
            try:
                result = method(*arguments, **keywords)
            except Exception:
                record(arguments, keywords, None, failed=True)
                raise
            record(arguments, keywords, result)
            return result

        @functools.wraps(method)
        async def traced_async(*arguments: Any, **keywords: Any) -> Any:
            try:
                result = await method(*arguments, **keywords)
            except Exception:
                record(arguments, keywords, None, failed=True)
                raise
            record(arguments, keywords, result)
            return result

        return traced_async if inspect.iscoroutinefunction(inspect.unwrap(method)) else traced

    def _mem0_events(self, name: str, given: Mapping[str, Any], result: Any, failed: bool) -> Iterator[Event]:
        filters = given.get("filters") or {}
        scope = {name: value for part in (*filters.get("AND", ()), filters, given) for name, value in part.items()}
        owners = [scope[key] for key in ("user_id", "agent_id", "run_id") if isinstance(scope.get(key), str)]
        user = owners[0] if owners else None
        found = (
            result.get("results") or [] if isinstance(result, Mapping) else result if isinstance(result, list) else []
        )
        about = {"user": user, "id": given.get("memory_id")}
        if name == "add":
            yield from (message | {"user": user} for message in self._new_messages(given["messages"], user))
        if failed:
            yield about | {"type": "fail"}
        elif name == "add":
            yield from (about | change for change in map(_mem0_change, found) if change["text"])
        elif name == "search":
            results = [{"id": each.get("id"), "text": each.get("memory"), "score": each.get("score")} for each in found]
            yield about | {"type": "search", "query": given["query"], "results": results}
        elif name == "delete_all" and not (len(owners) == 1 and "user_id" in scope):
            self._warn("delete_all() is traced only for a whole user, since Mem0 does not say what it deleted.")
        elif name != "update":
            yield about | {"type": "delete" if name == "delete" else "clear"}
        elif text := given.get("text") or given.get("data"):
            yield about | {"type": "update", "text": text}

    def _new_messages(self, messages: Any, user: object) -> list[Event]:
        """Many agents pass the whole chat again on each turn."""
        said = [_message(each) for each in (messages if isinstance(messages, list | tuple) else [messages])]
        before = self._last_said.pop(user, [])
        self._last_said[user] = said
        if len(self._last_said) > MOST_WAITING:
            del self._last_said[next(iter(self._last_said))]
        overlap = next((n for n in range(min(len(before), len(said) - 1), 0, -1) if before[-n:] == said[:n]), 0)
        return said[overlap:]

    # Sending

    def _send(self, make: Callable[[], Iterable[Event]], system: str | None = None) -> None:
        try:
            shared = {"system": self._system or system, "at": datetime.now(UTC).astimezone().isoformat()}
            lines = "".join(
                json.dumps(shared | event | {"event_id": uuid.uuid4().hex}, default=str) + "\n" for event in make()
            )
            if self._process != os.getpid():
                self._start()
            if len(self._waiting) == MOST_WAITING:
                self._warn("Too many events are waiting, so the oldest are dropped.")
            self._waiting.append(lines)
        except Exception as error:
            self._warn(f"An event was not traced: {type(error).__name__}")

    def _start(self) -> None:
        """Also in the child of a fork, which has the parent's events and not its thread."""
        with self._lock:
            if self._process != os.getpid():
                self._process, self._sending = os.getpid(), []
                self._waiting.clear()
                threading.Thread(target=self._work, name="memlens-tracer", daemon=True).start()
                # It runs at exit, and also at the end of a multiprocessing worker, which atexit does not.
                multiprocessing.util.Finalize(None, self.flush, [EXIT_SECONDS], exitpriority=0)

    def _work(self) -> None:
        while True:
            time.sleep(PAUSE_SECONDS)
            while self._waiting and sum(map(len, self._sending)) < BATCH_BYTES:
                self._sending.append(self._waiting[0])  # never in neither list, or `flush` could end early
                self._waiting.popleft()
            if self._sending:
                self._deliver(self._sending)
                self._sending = []

    def _deliver(self, calls: list[str]) -> None:
        """Until the server has them or refuses them. One call that it refuses does not take the others with it."""
        while (status := self._post("".join(calls))) not in (200, 400, 413):
            time.sleep(RETRY_SECONDS)
        if status != 200 and len(calls) > 1:
            self._deliver(calls[: len(calls) // 2])
            self._deliver(calls[len(calls) // 2 :])

    def _post(self, body: str) -> int | None:
        try:
            request = urllib.request.Request(self._url, body.encode(), {"Content-Type": "application/x-ndjson"})
            if self._secret:
                request.add_unredirected_header("Authorization", f"Bearer {self._secret}")
            # Not through any proxy of the environment's, which would take loopback for its own.
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS):
                return 200
        except urllib.error.HTTPError as error:
            with error, contextlib.suppress(Exception):
                self._warn(f"MemLens refused events, with status {error.code}: {error.read(300).decode()}")
            return error.code
        except Exception as error:
            self._warn(f"MemLens cannot be reached ({type(error).__name__}). Events wait until it can.")
            return None

    def _warn(self, warning: str) -> None:
        if warning not in self._warned and len(self._warned) < 100:
            self._warned.add(warning)
            log.warning(warning)


def _named(method: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    given = dict(zip(inspect.signature(method).parameters, arguments, strict=False)) | keywords
    options = given.get("options")  # the hosted client's
    return (options.model_dump(exclude_none=True) if options else {}) | given


def _message(given: Any) -> Event:
    given = given if isinstance(given, Mapping) else {"content": given}
    parts = content if isinstance(content := given.get("content") or "", list) else [content]
    texts = (part.get("text") or f"[{part.get('type')}]" if isinstance(part, Mapping) else str(part) for part in parts)
    return {
        "type": "message",
        "role": given.get("role", "user"),
        "speaker": given.get("name"),
        "text": "\n".join(texts),
    }


def _mem0_change(result: Mapping[str, Any]) -> Event:
    return {
        "type": {"ADD": "add", "DELETE": "delete"}.get(result.get("event", ""), "update"),
        "id": result.get("id"),
        "text": result.get("memory") or (result.get("data") or {}).get("memory"),
        "previous": result.get("previous_memory"),
    }
