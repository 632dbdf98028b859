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
Metadata = Mapping[str, Any] | None

OWNERS = ("user_id", "agent_id", "run_id", "app_id")
"""The ids that Mem0 files a memory under. The first one that a memory has is the name of its run."""
ANY = "*"
MOST_KNOWN = 100_000
QUEUED = "Mem0 queued this add(), so the memories that it makes are not traced."
PARTLY_TRACED = "Mem0 does not say what it deleted, so memories that this tracer did not see added may be gone too."
LINKED = "Mem0 also deleted the older memories that are linked to this one, and does not say which."


class Tracer:
    """No method raises, and only `flush` waits for the network. If over 10,000 calls queue up, the oldest are lost."""

    def __init__(
        self,
        url: str | None = None,
        *,
        system: str | None = None,
        secret: str | None = None,
        project: str | None = None,
        tags: Metadata = None,
    ) -> None:
        """`tags` go with every event, except where a call's `metadata` has the same name."""
        self._project, self._tags = project or os.environ.get("MEMLENS_PROJECT"), _as_dict(tags)
        self._url = (url or os.environ.get("MEMLENS_URL") or "http://127.0.0.1:8501").rstrip("/") + "/api/events"
        self._system, self._secret = system, secret or os.environ.get("MEMLENS_SECRET")
        self._waiting: deque[str] = deque(maxlen=MOST_WAITING)
        """One entry for each traced call, holding its JSON lines, so that they are sent together."""
        self._sending: list[str] = []
        self._lock = threading.Lock()
        self._process: int | None = None
        self._warned: set[str] = set()
        self._mem0 = _Mem0(self._warn)

    def wrap(self, client: Client) -> Client:
        """Traces a Mem0 client, sync or async, local or hosted. It returns the same object."""
        names = ["add", "search", "update", "delete", "delete_all"]
        names += [name for name in ("batch_update", "batch_delete") if hasattr(client, name)]
        # The hosted client's reset() calls its delete_users(), and would be traced twice.
        names += [name for name in ("delete_users", "reset") if hasattr(client, name)][:1]
        for name in names:
            try:
                if getattr(method := getattr(client, name), "tracer", None) is not self:
                    setattr(client, name, traced := self._traced(name, method))
                    vars(traced)["tracer"] = self
            except Exception as error:
                self._warn(f"Cannot trace {name}(): {error}")
        return client

    def message(
        self,
        text: str,
        *,
        speaker: str | None = None,
        role: str = "user",
        user: str | None = None,
        metadata: Metadata = None,
    ) -> None:
        self._send_one("message", text=text, speaker=speaker, role=role, user=user, metadata=metadata)

    def add(self, id: str, text: str, *, user: str | None = None, metadata: Metadata = None) -> None:
        self._send_one("add", id=id, text=text, user=user, metadata=metadata)

    def update(self, id: str, text: str, *, user: str | None = None, metadata: Metadata = None) -> None:
        self._send_one("update", id=id, text=text, user=user, metadata=metadata)

    def delete(self, id: str, *, user: str | None = None, metadata: Metadata = None) -> None:
        self._send_one("delete", id=id, user=user, metadata=metadata)

    def search(
        self,
        query: str,
        results: Sequence[Any],
        *,
        answer: str | None = None,
        user: str | None = None,
        metadata: Metadata = None,
    ) -> None:
        """Each result is a text, or a dictionary with any of "id", "text" and "score"."""
        event = {"type": "search", "query": query, "answer": answer, "user": user, "metadata": metadata}
        self._send(lambda: [event | {"results": results[:]}])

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
            self._send(lambda: self._mem0.events(name, _named(method, arguments, keywords), result, failed), "Mem0")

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

    # Sending

    def _send_one(self, kind: str, **fields: Any) -> None:
        self._send(lambda: [{"type": kind} | fields])

    def _completed(self, event: Event) -> Event:
        """Gives the event its id, its project and its tags."""
        more = {"project": self._project, "metadata": self._tags | _as_dict(event.pop("metadata", None))}
        return event | {"event_id": uuid.uuid4().hex} | {name: value for name, value in more.items() if value}

    def _send(self, make: Callable[[], Iterable[Event]], system: str | None = None) -> None:
        try:
            shared = {"system": self._system or system, "at": datetime.now(UTC).astimezone().isoformat()}
            lines = "".join(json.dumps(self._completed(shared | event), default=str) + "\n" for event in make())
            if self._process != os.getpid():
                self._start()
            if len(self._waiting) == MOST_WAITING:
                self._warn("Too many events are waiting, so the oldest are dropped.")
            self._waiting.append(lines)
        except Exception as error:
            self._warn(f"An event was not traced: {type(error).__name__}")

    def _start(self) -> None:
        """Starts the sending thread. A forked child must do so too: it inherits the queue but not the thread."""
        with self._lock:
            if self._process != os.getpid():
                self._process, self._sending = os.getpid(), []
                self._waiting.clear()
                threading.Thread(target=self._work, name="memlens-tracer", daemon=True).start()
                # Unlike atexit, Finalize also runs at the end of a multiprocessing worker.
                multiprocessing.util.Finalize(None, self.flush, [EXIT_SECONDS], exitpriority=0)

    def _work(self) -> None:
        while True:
            time.sleep(PAUSE_SECONDS)
            while self._waiting and sum(map(len, self._sending)) < BATCH_BYTES:
                self._sending.append(self._waiting[0])  # append before popping, or `flush` could end early
                self._waiting.popleft()
            if self._sending:
                self._deliver(self._sending)
                self._sending = []

    def _deliver(self, calls: list[str]) -> None:
        """Retries until the server accepts or refuses. A refused batch is split, so only the bad call is lost."""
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
            # Ignore the environment's proxy, which would read a loopback address as its own machine.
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


class _Mem0:
    """Turns calls of a Mem0 client into events."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._last_said: dict[str | None, list[Event]] = {}
        self._scopes: dict[str, dict[str, Any]] = {}
        """The ids and metadata that each memory was added with, by memory id."""

    def events(self, name: str, given: Mapping[str, Any], result: Any, failed: bool) -> Iterator[Event]:
        """`given` has the call's arguments by name."""
        users = _owners(given)
        about: Event = {"user": users[0] if users else None} | _time(given.get("timestamp"))
        found = result.get("results") or [] if isinstance(result, Mapping) else result
        found = found if isinstance(found, list) else []
        items = given["memories"] if name.startswith("batch_") else [given]
        if name in ("add", "update"):  # a search's "metadata" is a filter
            about["metadata"] = given.get("metadata")
        if name == "add":
            yield from (about | message for message in self._new_messages(given["messages"], about["user"]))
        if failed:
            yield from (about | {"type": "fail", "id": item.get("memory_id")} for item in items)
        elif name == "add":
            yield from (about | event for event in self._added(given, found or [result]))
        elif name == "search":
            yield from _searches(given, found)
        elif name in ("update", "batch_update"):
            texts = ((item["memory_id"], item.get("text") or item.get("data")) for item in items)
            yield from (about | {"type": "update", "id": id, "text": text} for id, text in texts if text)
        elif name in ("delete", "batch_delete"):
            yield from (self._deleted(item["memory_id"]) for item in items)
            if given.get("delete_linked"):
                yield self._note(LINKED) | {"id": given["memory_id"]}
        elif name == "delete_all":
            yield from self._deleted_all(_scope(given), about["user"])
        else:  # delete_users() uses only one of its arguments. With none it deletes everything, as reset() does.
            keys = [key for key in ("user_id", "agent_id", "app_id", "run_id") if given.get(key)][:1]
            yield from self._deleted_all({key: given[key] for key in keys} or dict.fromkeys(OWNERS, ANY), None)

    def _new_messages(self, messages: Any, user: str | None) -> list[Event]:
        """Leaves out the messages that the last call had, since many agents pass the whole chat on each turn."""
        said = [_message(each) for each in (messages if isinstance(messages, list | tuple) else [messages])]
        before = self._last_said.pop(user, [])
        _keep(self._last_said, user, said, MOST_WAITING)
        overlap = next((n for n in range(min(len(before), len(said) - 1), 0, -1) if before[-n:] == said[:n]), 0)
        return said[overlap:]

    def _added(self, given: Mapping[str, Any], results: Sequence[Any]) -> Iterator[Event]:
        for result in (each for each in results if isinstance(each, Mapping)):
            if (change := _mem0_change(result))["text"]:
                if change["type"] == "add":
                    _keep(self._scopes, change["id"], _scope(given), MOST_KNOWN)
                elif change["type"] == "delete":
                    self._scopes.pop(change["id"], None)
                yield change
            elif result.get("status") == "FAILED":
                yield {"type": "fail"}
            elif result.get("status") in ("PENDING", "RUNNING"):
                yield self._note(QUEUED)

    def _deleted(self, id: str) -> Event:
        return {"type": "delete", "id": id, "user": next(iter(_owners(self._scopes.pop(id, {}))), None)}

    def _deleted_all(self, scope: Mapping[str, Any], user: str | None) -> Iterator[Event]:
        """Yields a "clear" if whole runs are deleted, and otherwise a "delete" for each memory known to match."""
        known = self._scopes.copy()
        is_everything = scope == dict.fromkeys(OWNERS, ANY)
        gone = [id for id, own in known.items() if is_everything or _matches(own, scope)]
        whose = scope.get("user_id")
        is_whole_user = len(scope) == 1 and isinstance(whose, str) and (whose != ANY or len(gone) == len(known))
        deletions = [self._deleted(id) for id in gone]
        if is_everything or is_whole_user:
            yield {"type": "clear", "user": whose}
            return
        yield from deletions
        note = self._note(PARTLY_TRACED)
        users = [user] if user and whose else dict.fromkeys(deletion["user"] for deletion in deletions)
        yield from (note | {"user": each} for each in users)

    def _note(self, text: str) -> Event:
        self._warn(text)
        return {"type": "note", "text": text}


def _as_dict(metadata: object) -> dict[str, Any]:
    return {str(name): value for name, value in metadata.items()} if isinstance(metadata, Mapping) else {}


def _keep(recent: dict[Any, Any], key: object, value: object, most: int) -> None:
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]


def _scope(given: Mapping[str, Any]) -> dict[str, Any]:
    """The conditions of a call that must all hold. An OR stays one condition, which no memory matches."""
    filters = given.get("filters") or {}
    parts = (*filters.get("AND", ()), filters, {key: given.get(key) for key in (*OWNERS, "metadata")})
    return {key: value for part in parts for key, value in part.items() if key != "AND" and value}


def _matches(own: Mapping[str, Any], scope: Mapping[str, Any]) -> bool:
    return bool(scope) and all(key in own and value in (ANY, own[key]) for key, value in scope.items())


def _owners(given: Mapping[str, Any]) -> list[str]:
    """The users that a call or a memory names or, if there are none, the agents, and so on."""
    return next((names for key in OWNERS if (names := list(dict.fromkeys(_values(given, key))))), [])


def _values(filters: Mapping[str, Any], key: str) -> Iterator[str]:
    """Every value that the filters give for `key`, including those nested in ANDs and ORs."""
    value = filters.get(key)
    value = value.get("in") or value.get("eq") if isinstance(value, Mapping) else value
    yield from (str(each) for each in (value if isinstance(value, list) else [value]) if each and each != ANY)
    for part in (filters.get("filters") or {}, *filters.get("AND", ()), *filters.get("OR", ())):
        if part:
            yield from _values(part, key)


def _searches(given: Mapping[str, Any], found: Sequence[Mapping[str, Any]]) -> Iterator[Event]:
    """A search of several users' memories is a step in each one's run, with that user's results.

    The memory of a user whom the search did not name stays with the first that it did, where it shows as a leak.
    """
    named, searchers = _owners(given), list(_values(given, "user_id"))
    results: dict[str | None, list[Event]] = {user: [] for user in searchers}
    for each in found:
        user = next(iter(_owners(each) or named), None)
        if searchers and each.get("user_id") and user not in searchers:
            user = searchers[0]
        result = {"id": each.get("id"), "text": each.get("memory"), "score": each.get("score")}
        results.setdefault(user, []).append(result)
    users: Iterable[str | None] = results or named or [None]
    for user in users:
        yield {"type": "search", "user": user, "query": given["query"], "results": results.get(user, [])}


def _time(timestamp: object) -> Event:
    """The hosted client can be told when something was said."""
    if isinstance(timestamp, int | float) and timestamp < 1e11:  # a larger one counts milliseconds
        timestamp = datetime.fromtimestamp(timestamp, UTC).isoformat()
    return {"at": timestamp} if timestamp else {}


def _named(method: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    given = dict(zip(inspect.signature(method).parameters, arguments, strict=False)) | keywords
    options = given.get("options")  # the hosted client takes its arguments in an options object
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
