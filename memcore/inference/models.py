"""The pretrained models. torch takes seconds to import, so nothing here does that until it is called."""

import gc
import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from memcore.inference.hub import locate
from memcore.model.errors import ModelError

# OpenMP's idle threads busy-wait for a long time by default, which slows two MemLens processes on one machine fivefold.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

log = logging.getLogger(__name__)

MAX_INPUT_TOKENS = 512
TOKENS_PER_BATCH = 1024
KNOWN = frozenset(
    (
        "sentence-transformers/all-MiniLM-L6-v2",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "cross-encoder/ms-marco-MiniLM-L6-v2",
    )
)
"""The embedders and rerankers that run in `networks`. Any other is run by its library."""
Item = TypeVar("Item", bound=Sized)
# Tokenizers are not safe to share among threads, and one call already uses every core.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Embedder:
    name: str

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with using(_load_embedder if self.name in KNOWN else _load_other_embedder, self.name) as embed:
            return np.asarray(embed(list(texts)), dtype=np.float32)


@dataclass(frozen=True)
class Reranker:
    name: str

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        with using(load_reranker if self.name in KNOWN else _load_other_reranker, self.name) as score:
            return list(score([(query, text) for text in texts]))


def batches(items: Sequence[Item], tokens: int = TOKENS_PER_BATCH) -> Iterator[list[Item]]:
    """Each item is one text's tokens. A larger batch is no faster, since it falls out of the processor's cache."""
    batch: list[Item] = []
    room = tokens
    for item in items:
        if batch and len(item) > room:
            yield batch
            batch, room = [], tokens
        batch.append(item)
        room -= len(item)
    if batch:
        yield batch


@contextmanager
def using(load: Callable[[str], Any], name: str) -> Iterator[Any]:
    with _ONE_AT_A_TIME:
        model = _loaded(load, name)
        import torch

        with torch.inference_mode():
            yield model


@lru_cache(maxsize=8)
def _loaded(load: Callable[[str], Any], name: str) -> Any:
    folder = locate(name)
    log.info("Loading the model %s.", name)
    try:
        return load(folder)
    except Exception as error:  # the libraries have no base class for a wrong or damaged model
        cause = str(error).partition("\n")[0]
        raise ModelError(f'The model "{name}" in {folder} could not be loaded: {cause}') from None


def _load_embedder(folder: str) -> Any:
    import torch

    from memcore.inference.networks.checkpoint import Checkpoint
    from memcore.inference.networks.heads import Embedding

    # Always float32: in bfloat16 a vector depends on what shared its batch, and a resumed run would drift.
    return Embedding(Checkpoint.open(folder, torch.float32, device()))


def load_reranker(folder: str) -> Any:
    from memcore.inference.networks.heads import Relevance

    return Relevance(open_checkpoint(folder))


def _load_other_embedder(folder: str) -> Any:
    from memcore.inference import library

    return library.embedder(folder)


def _load_other_reranker(folder: str) -> Any:
    from memcore.inference import library

    return library.reranker(folder)


def open_checkpoint(folder: str) -> Any:
    from memcore.inference.networks.checkpoint import Checkpoint

    return Checkpoint.open(folder, fastest_float(), device(), in_integers=uses_integers())


def device() -> str:
    """$MEMLENS_DEVICE, or else any GPU that torch finds."""
    import torch

    found = torch.accelerator.current_accelerator(check_available=True)
    return os.environ.get("MEMLENS_DEVICE") or (found.type if found else "cpu")


def fastest_float() -> Any:
    import torch

    return torch.bfloat16 if _may_use("avx512_bf16") else torch.float32


def uses_integers() -> bool:
    """With AMX, bfloat16 is so fast that converting to integers is unlikely to pay."""
    return _may_use("avx512_vnni") and not _may_use("amx_bf16")


def _may_use(instructions: str) -> bool:
    import torch

    is_allowed = device() == "cpu" and not os.environ.get("MEMLENS_FLOAT32")
    return is_allowed and bool(torch.cpu.get_capabilities().get(instructions))


def use_threads(count: int) -> None:
    import torch

    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


def unload() -> None:
    """Frees all loaded models. Each one is loaded again when it is next used."""
    with _ONE_AT_A_TIME:
        _loaded.cache_clear()
        gc.collect()
