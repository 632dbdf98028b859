"""What the adapters share. They import it by its bare name, since their folder is on the child's path."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from openai import OpenAI

MODELS = {"model": "gpt-4.1-mini", "embedder": "local"}
EVERYTHING = 2**31


def is_repairing() -> bool:
    return os.environ.get("MEMLENS_REPAIRING") == "1"


def with_defaults(config: dict[str, Any], defaults: dict[str, Any], *others: str) -> dict[str, Any]:
    """`others` are the settings whose defaults are the system's own."""
    known = [*MODELS, *defaults, *others]
    if unknown := [name for name in config if name not in known]:
        raise ValueError(f'there is no setting "{unknown[0]}". The settings are: {", ".join(known)}')
    return MODELS | defaults | config


def given(config: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: config[name] for name in names if name in config}


def store_path(config: dict[str, Any], folder: Path) -> str:
    """The real store is opened only to repair it. It must exist, or the system would make an empty one."""
    if not is_repairing():
        return str(folder / "store")
    if not config.get("db_path"):
        raise ValueError('the configuration names no store to repair. Give its path as "db_path"')
    if not (path := Path(config["db_path"]).expanduser()).exists():
        raise FileNotFoundError(f"{path} does not exist")
    if "embedder" not in config and "embedding_model" not in config:
        raise ValueError('a corrected memory is embedded again, so give the store\'s own embedding model as "embedder"')
    return str(path)


def line(message: dict[str, Any]) -> str:
    return f"{message['speaker']}: {message['text']}"


def of_size(vector: list[float], size: int) -> list[float]:
    """One vector of another size would break every later search of a store."""
    if len(vector) != size:
        raise ValueError(f"the embedder gives {len(vector)} dimensions, and the store has {size}")
    return vector


@contextmanager
def raising_losses(log: logging.Logger, pattern: str = "") -> Iterator[None]:
    """For a system that drops a change and only logs it. Raises the first warning that starts with the pattern."""
    handler = BufferingHandler(EVERYTHING)
    handler.setLevel(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
    if losses := [record.getMessage() for record in handler.buffer if re.match(pattern, record.getMessage())]:
        raise RuntimeError(f"a change was lost. {losses[0]}")


class Embedder:
    """An embedding model at the endpoint that MemLens gives the child."""

    def __init__(self, model: str) -> None:
        self._client, self._model = OpenAI(), model

    def __call__(self, texts: list[str]) -> list[list[float]]:
        return [each.embedding for each in self._client.embeddings.create(model=self._model, input=texts).data]


class Changes:
    """What has changed since `changed` was last called."""

    def __init__(self) -> None:
        self._texts: dict[str, str | None] = {}

    def note(self, id: str, text: str | None) -> None:
        self._texts[id] = text

    def take(self) -> list[dict[str, Any]]:
        texts, self._texts = self._texts, {}
        return [{"id": id, "text": text} for id, text in texts.items()]
