"""LangMem's memory store manager, on a LangGraph store: one in memory or, for repairs, an SQLite file."""

import copy
import json
import logging
import sqlite3
import uuid
from pathlib import Path
from typing import Any

from adapter_support import (
    EVERYTHING,
    Changes,
    Embedder,
    given,
    is_repairing,
    line,
    of_size,
    raising_losses,
    store_path,
    with_defaults,
)
from langchain_openai import ChatOpenAI
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore
from langmem import create_memory_store_manager

log = logging.getLogger("extraction")  # the name that LangMem's extractor logs under

DEFAULTS = {"namespace": "memories/{user}", "top_k": 10, "max_steps": 1, "fields": ["$"]}
MANAGER_OPTIONS = ("instructions", "enable_inserts", "enable_deletes", "query_limit", "phases")
MOST_GRAPH_STEPS = 12
"""Enough for an extraction and two mends. LangMem repeats a call that fails until it reaches this limit."""
WRAPPERS = ("content", "text", "memory", "data")
"""The names that may wrap a memory's text. A repair compares texts, so the reader of dumps has the same."""
Memory = dict[str, Any]


class LangMemAdapter:
    def __init__(self, user: str, folder: Path, config: dict[str, Any]) -> None:
        self._config = with_defaults(config, DEFAULTS, *MANAGER_OPTIONS, "temperature", "db_path")
        namespace = self._config["namespace"].replace("{user}", user) if is_repairing() else "memories"
        self._namespace = tuple(namespace.split("/"))
        embed = Embedder(self._config["embedder"])
        self._store: _ScratchStore | _RealStore = (
            _RealStore(store_path(config, folder), embed)
            if is_repairing()
            else _ScratchStore(embed, self._config["fields"])
        )
        self._manager = create_memory_store_manager(
            ChatOpenAI(**given(self._config, "model", "temperature"), use_responses_api=False),
            store=self._store,
            namespace=self._namespace,
            **given(config, *MANAGER_OPTIONS),
        )

    def add(self, messages: list[dict[str, Any]]) -> None:
        """LangMem drops a tool call that it cannot use, and ignores a write that fails. Only the log says so."""
        request = {"messages": [_message(each) for each in messages], "max_steps": self._config["max_steps"]}
        with raising_losses(log):
            self._manager.invoke(request, {"recursion_limit": MOST_GRAPH_STEPS, "max_concurrency": 1})

    def changed(self) -> list[Memory]:
        return list(self._store.changes.take())

    def memories(self) -> list[Memory]:
        """A search also covers the namespaces below this one."""
        items = self._store.search(self._namespace, limit=EVERYTHING)
        own = sorted((item for item in items if item.namespace == self._namespace), key=lambda item: item.key)
        return [{"id": item.key, "text": _text(item.value)} for item in own]

    def search(self, query: str) -> list[Memory]:
        found = self._store.search(self._namespace, query=query, limit=self._config["top_k"])
        return [{"id": item.key, "text": _text(item.value), "score": item.score} for item in found]

    def update(self, id: str, text: str) -> None:
        value = copy.deepcopy(self._store.get(self._namespace, id).value)
        holder, name = _place_of_text(value)
        if not name:
            raise ValueError("this memory has fields of its own, which one text cannot replace")
        holder[name] = text
        self._store.put(self._namespace, id, value)

    def delete(self, id: str) -> None:
        self._store.delete(self._namespace, id)

    def close(self) -> None:
        if isinstance(self._store, _RealStore):
            self._store.conn.close()


class _ScratchStore(InMemoryStore):  # type: ignore[misc]
    """Notes what changes, and numbers new memories: random keys would change the order of ids in LangMem's prompts."""

    def __init__(self, embed: Embedder, fields: list[str]) -> None:
        super().__init__(index={"embed": embed, "fields": fields})
        self.changes, self._count = Changes(), 0

    def batch(self, operations: Any) -> Any:
        try:
            return super().batch(operations)
        except Exception as error:
            log.error("The store failed: %s", error)
            raise

    def put(self, namespace: tuple[str, ...], key: str, value: dict[str, Any]) -> None:
        if not self.get(namespace, key):
            self._count += 1
            key = str(uuid.UUID(int=self._count))
        super().put(namespace, key, value)
        self.changes.note(key, _text(value))

    def delete(self, namespace: tuple[str, ...], key: str) -> None:
        super().delete(namespace, key)
        self.changes.note(key, None)


class _RealStore(SqliteStore):  # type: ignore[misc]
    """An existing file, whose memories are embedded again by the same fields as before, if they were at all."""

    def __init__(self, path: str, embed: Embedder) -> None:
        connection = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if "store" not in tables:
            raise ValueError(f"{path} is not a LangGraph store")
        query = "SELECT field_name, max(length(embedding)) / 4 FROM store_vectors GROUP BY 1"
        sizes = dict(connection.execute(query)) if "store_vectors" in tables else {}

        def embed_to_fit(texts: list[str]) -> list[list[float]]:
            return [of_size(vector, max(sizes.values())) for vector in embed(texts)]

        super().__init__(connection, index={"embed": embed_to_fit, "text_fields": list(sizes)} if sizes else None)
        self.is_setup = True  # setting up would migrate the file, and needs a Python that can load SQLite extensions


def _message(message: dict[str, Any]) -> dict[str, str]:
    """LangMem takes no times, and merges the turns of one role, so both the time and the name go in the content."""
    time = f"[{message['at']}] " if message["at"] else ""
    call = {"tool_call_id": message["id"]} if message["role"] == "tool" else {}
    return {"role": message["role"], "content": time + line(message), **call}


def _place_of_text(value: dict[str, Any]) -> tuple[dict[str, Any], str | None]:
    """The innermost wrapper and the name of its text. A memory with a schema of its own has no such name."""
    names = [name for name in value if name != "kind"]
    if len(names) != 1 or names[0] not in WRAPPERS:
        return value, None
    inner = value[names[0]]
    return _place_of_text(inner) if isinstance(inner, dict) else (value, names[0])


def _text(value: dict[str, Any]) -> str:
    holder, name = _place_of_text(value)
    if name:
        return _written(holder[name])
    return "; ".join(f"{name}: {_written(field)}" for name, field in holder.items() if name != "kind")


def _written(field: Any) -> str:
    return field if isinstance(field, str) else json.dumps(field, ensure_ascii=False)
