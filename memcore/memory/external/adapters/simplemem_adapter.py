"""SimpleMem, on LanceDB. Its parts are put together here, since `SimpleMemSystem` always downloads an embedder."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy
from adapter_support import Changes, Embedder, given, is_repairing, of_size, store_path, with_defaults
from simplemem import Dialogue, SimpleMemConfig, set_config
from simplemem.core import AnswerGenerator, HybridRetriever, MemoryBuilder
from simplemem.database import VectorStore
from simplemem.utils import EmbeddingModel, LLMClient

DEFAULTS = {"table_name": "memory_entries", "instructions": ""}
OPTIONS = (
    "window_size",
    "semantic_top_k",
    "enable_planning",
    "enable_reflection",
    "max_reflection_rounds",
    "use_json_format",
    "embedding_model",
)
IN_ORDER = {"use_streaming": False, "enable_parallel_processing": False, "enable_parallel_retrieval": False}
"""Parallel calls finish in any order, so a rebuild would differ."""
GAVE_UP = re.compile(r"(?m)^(?:All \d+ attempts failed|Error during \w+ search|Warning: Failed to parse).*")
"""What SimpleMem prints, in place of raising, when it loses memories, results or an answer."""
Memory = dict[str, Any]


class SimpleMemAdapter:
    def __init__(self, user: str, folder: Path, config: dict[str, Any]) -> None:
        settings, path = with_defaults(config, DEFAULTS, *OPTIONS, "db_path"), store_path(config, folder)
        set_config(SimpleMemConfig(llm_model=settings["model"], **given(config, *OPTIONS), **IN_ORDER))
        table = settings["table_name"].replace("{user}", user) if is_repairing() else DEFAULTS["table_name"]
        if is_repairing() and not Path(path, f"{table}.lance").is_dir():
            raise FileNotFoundError(f'{path} has no table "{table}"')
        embedder = EmbeddingModel() if "embedding_model" in config else _EndpointEmbedder(settings["embedder"])
        self._store, client = _Store(path, embedder, table), LLMClient()
        self._builder = _Builder(client, self._store, settings["instructions"])
        self._retriever, self._answerer = HybridRetriever(client, self._store), AnswerGenerator(client)
        self._last_search: dict[str, list[Any]] = {}

    def add(self, messages: list[dict[str, Any]]) -> None:
        turns = [
            Dialogue(dialogue_id=number, speaker=each["speaker"], content=each["text"], timestamp=each["at"])
            for number, each in enumerate(messages, 1)
        ]
        self._builder.dialogue_buffer = []  # a call that raised may have left its turns there
        with _raising_what_is_printed():
            self._builder.add_dialogues(turns)
            self._builder.process_remaining()

    def changed(self) -> list[Memory]:
        return list(self._store.changes.take())

    def memories(self) -> list[Memory]:
        with _raising_what_is_printed():
            return [_memory(entry) for entry in self._store.get_all_entries()]

    def search(self, query: str) -> list[Memory]:
        with _raising_what_is_printed():
            self._last_search = {query: self._retriever.retrieve(query)}
        return [_memory(entry) for entry in self._last_search[query]]

    def answer(self, question: str) -> Any:
        """As SimpleMem's `ask`, but from the results that were just recorded, which took several calls to find."""
        if question not in self._last_search:
            self.search(question)
        with _raising_what_is_printed():
            return self._answerer.generate_answer(question, self._last_search.pop(question))

    def update(self, id: str, text: str) -> None:
        """SimpleMem has no update. The keywords, people, place and time stay as they were extracted."""
        size = self._store.table.schema.field("vector").type.list_size
        vector = of_size(self._store.embedding_model.encode_single(text).tolist(), size)
        self._store.table.update(where=_with_id(id), values={"lossless_restatement": text, "vector": vector})
        self._store.changes.note(id, text)

    def delete(self, id: str) -> None:
        self._store.table.delete(_with_id(id))
        self._store.changes.note(id, None)


class _Store(VectorStore):  # type: ignore[misc]
    def __init__(self, path: str, embedder: Any, table: str) -> None:
        super().__init__(path, embedder, table)
        self.changes = Changes()

    def _init_table(self) -> None:
        """SimpleMem looks for its table among the first ten only, and would then try to create it."""
        if is_repairing():
            self.table = self.db.open_table(self.table_name)
        else:
            super()._init_table()

    def add_entries(self, entries: list[Any]) -> None:
        super().add_entries(entries)
        for entry in entries:
            self.changes.note(entry.entry_id, entry.lossless_restatement)


class _Builder(MemoryBuilder):  # type: ignore[misc]
    """SimpleMem has no setting for its prompt."""

    def __init__(self, client: Any, store: _Store, instructions: str) -> None:
        super().__init__(client, store)
        self._instructions = instructions

    def _build_extraction_prompt(self, *parts: Any) -> str:
        return f"{super()._build_extraction_prompt(*parts)}{self._instructions}"


class _EndpointEmbedder:
    """The part of SimpleMem's `EmbeddingModel` that its store uses."""

    def __init__(self, model: str) -> None:
        self._embed = Embedder(model)

    @property
    def dimension(self) -> int:
        return len(self.encode_single("How many dimensions?"))

    def encode_documents(self, texts: list[str]) -> Any:
        vectors = numpy.array(self._embed(texts))
        return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)

    def encode_single(self, text: str, is_query: bool = False) -> Any:
        return self.encode_documents([text])[0]


@contextmanager
def _raising_what_is_printed() -> Iterator[None]:
    with redirect_stdout(io.StringIO()) as printed:
        yield
    if complaint := GAVE_UP.search(printed.getvalue()):
        raise RuntimeError(complaint[0])


def _memory(entry: Any) -> Memory:
    return {"id": entry.entry_id, "text": entry.lossless_restatement}


def _with_id(id: str) -> str:
    return "entry_id = '{}'".format(id.replace("'", "''"))
