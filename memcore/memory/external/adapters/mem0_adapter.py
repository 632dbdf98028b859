"""Mem0's open-source `Memory`. The configuration is Mem0's own, with a few options for its calls added."""

import os
import tempfile
from pathlib import Path
from typing import Any

from adapter_support import is_repairing, raising_losses

USUAL_HISTORY = Path(os.environ.get("MEM0_DIR") or Path.home() / ".mem0") / "history.db"

os.environ.pop("OPENROUTER_API_KEY", None)  # it would override the address of the model
os.environ["MEM0_TELEMETRY"] = "False"
os.environ.setdefault("HF_HUB_OFFLINE", "1")
with tempfile.TemporaryDirectory() as os.environ["MEM0_DIR"]:  # importing Mem0 writes a file there
    from mem0.configs import prompts
    from mem0.configs.base import MemoryConfig
    from mem0.memory import main
    from mem0.utils import spacy_models
    from qdrant_client import QdrantClient
spacy_models._ensure_model_available = lambda: None  # it would install a model with pip

SEARCH_OPTIONS = ("top_k", "threshold", "rerank")
ADD_OPTIONS = ("infer",)
EXPECTED_REPLY = {"X-MemLens-Expects": "memory.text"}
"""Mem0 takes JSON of any other shape for "no facts". This header has the recorder flag it."""
LOSSES, BAD_REPLY = "Failed to (embed memory text|insert memory)", "Error parsing extraction response"
"""What Mem0 only logs when it drops a memory. The recorder flags a bad reply itself, if the call goes through it."""
FIRST_LISTING = 1_000
Memory = dict[str, Any]


class Mem0Adapter:
    def __init__(self, user: str, folder: Path, config: dict[str, Any]) -> None:
        known = (*MemoryConfig.model_fields, *SEARCH_OPTIONS, *ADD_OPTIONS)
        if unknown := [name for name in config if name not in known]:
            raise ValueError(f'Mem0 would ignore the setting "{unknown[0]}". It takes: {", ".join(known)}')
        self._search_options = {name: config.pop(name) for name in SEARCH_OPTIONS if name in config}
        self._add_options = {name: config.pop(name) for name in ADD_OPTIONS if name in config}
        self._user = user if is_repairing() else "_".join(user.split())  # Mem0 refuses an id with a space
        store = _real_store(config, folder) if is_repairing() else _scratch_store(folder)
        self._mem0 = main.Memory.from_config(config | store)
        if not is_repairing():
            self._size_store_by_first_vector()
        is_recorded = self._mem0.config.llm.provider == "openai" and not self._mem0.llm.config.openai_base_url
        if is_recorded:
            self._mem0.llm.client = self._mem0.llm.client.with_options(default_headers=EXPECTED_REPLY)
        self._losses = LOSSES if is_recorded else f"{LOSSES}|{BAD_REPLY}"
        self._added: list[Memory] = []
        self._positions: dict[str, int] = {}

    def add(self, messages: list[dict[str, Any]]) -> None:
        times = [message["at"] for message in messages if message["at"]]
        days = {time[:10] for time in times}
        _set_today(max(days, default=None))
        self._added = []  # in case the call raises
        with raising_losses(main.logger, self._losses):
            self._added = self._mem0.add(
                [_message(message, with_day=len(days) > 1) for message in messages],
                user_id=self._user,
                metadata={"created_at": times[-1]} if times else None,
                **self._add_options,
            )["results"]
            for memory in self._added:
                self._positions[memory["id"]] = len(self._positions)

    def changed(self) -> list[Memory]:
        """Mem0's `add` only ever adds."""
        return [{"id": memory["id"], "text": memory["memory"]} for memory in self._added]

    def memories(self) -> list[Memory]:
        """Mem0 cannot page, and lists by its random ids. So ask for more until some room is left, and sort."""
        most = FIRST_LISTING
        while len(found := self._list(most)) >= most:
            most *= 4
        found.sort(key=lambda memory: self._positions.get(memory["id"], len(self._positions)))
        return [{"id": memory["id"], "text": memory["memory"]} for memory in found]

    def search(self, query: str) -> list[Memory]:
        found = self._mem0.search(query, filters={"user_id": self._user}, **self._search_options)["results"]
        return [{"id": memory["id"], "text": memory["memory"], "score": memory.get("score")} for memory in found]

    def update(self, id: str, text: str) -> None:
        self._added = []
        self._mem0.update(id, text=text)

    def delete(self, id: str) -> None:
        self._added = []
        self._mem0.delete(id)

    def close(self) -> None:
        """Mem0's own `close` leaves an embedded Qdrant locked."""
        self._mem0.close()
        if self._mem0.config.vector_store.provider == "qdrant":
            self._mem0.vector_store.client.close()

    def _list(self, most: int) -> list[Memory]:
        return list(self._mem0.get_all(filters={"user_id": self._user}, top_k=most, show_expired=True)["results"])

    def _size_store_by_first_vector(self) -> None:
        """Mem0 sizes its store for 1,536 dimensions, whatever the embedder. It embeds before it uses the store."""
        embedder, store = self._mem0.embedding_model, self._mem0.vector_store
        embed = embedder.embed

        def embed_first(*arguments: Any, **options: Any) -> Any:
            vector = embed(*arguments, **options)
            embedder.embed = embed
            store.embedding_model_dims = self._mem0.config.vector_store.config.embedding_model_dims = len(vector)
            store.reset()
            return vector

        embedder.embed = embed_first


def _message(message: dict[str, Any], *, with_day: bool) -> dict[str, str]:
    """Mem0 shows its extractor only the role and the content, so a name or a day has to be in the content."""
    day = f"[{message['at'][:10]}] " if with_day and message["at"] else ""
    name = "" if message["speaker"].lower() == message["role"] else f"{message['speaker']}: "
    return {"role": message["role"], "content": day + name + message["text"]}


def _set_today(day: str | None) -> None:
    """Gives the extractor the prompt that it would have had on that day. Mem0's `add` refuses a timestamp."""

    def prompt(**parts: Any) -> Any:
        return prompts.generate_additive_extraction_prompt(**parts | {"current_date": day})

    main.generate_additive_extraction_prompt = prompt


def _scratch_store(folder: Path) -> dict[str, Any]:
    return {
        "vector_store": {"provider": "qdrant", "config": {"path": str(folder / "qdrant")}},
        "history_db_path": str(folder / "history.db"),
    }


def _real_store(config: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Checks that the store exists, since Mem0 would make an empty one."""
    store = config.get("vector_store") or {}
    if not (place := store.get("config")):
        raise ValueError('the configuration names no store to repair. Give it your "vector_store"')
    if store.get("provider", "qdrant") == "qdrant":
        _check_qdrant(place)
    for path in (place.get("path"), config.get("history_db_path")):
        if path and path != ":memory:" and not Path(path).exists():
            raise FileNotFoundError(f"{path} does not exist")
    history = config.get("history_db_path") or (USUAL_HISTORY if USUAL_HISTORY.exists() else folder / "history.db")
    return {"history_db_path": str(history)}


def _check_qdrant(place: dict[str, Any]) -> None:
    address: dict[str, Any]
    if place.get("url") or (place.get("host") and place.get("port")):
        address = {name: place[name] for name in ("url", "host", "port", "api_key", "https") if name in place}
    elif not place.get("path"):
        raise ValueError('the configuration names no store to repair. Give Qdrant a "path", a "url" or a "host"')
    elif (Path(place["path"]) / "meta.json").is_file():
        address = {"path": place["path"]}
    else:
        raise FileNotFoundError(f"there is no Qdrant store in {place['path']}")
    client, collection = QdrantClient(**address), place.get("collection_name", "mem0")
    try:
        if not client.collection_exists(collection):
            raise ValueError(f'the store has no collection "{collection}"')
    finally:
        client.close()
