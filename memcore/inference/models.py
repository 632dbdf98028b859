"""The pretrained models. torch takes seconds to import, so nothing here does that until it is called."""

import gc
import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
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
BATCH = 12
Item = TypeVar("Item")
# Tokenizers are not safe to share among threads, and one call already uses every core.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Embedder:
    name: str

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with using(_load_embedder, self.name) as model:
            vectors = model.encode(list(texts), normalize_embeddings=True, batch_size=16, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)


@dataclass(frozen=True)
class Reranker:
    name: str

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        with using(load_classifier, self.name) as (tokenizer, model):
            return [logits[0] for logits in _classify(tokenizer, model, [(query, text) for text in texts])]


@dataclass(frozen=True)
class Entailment:
    name: str

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each premise and claim, the probability of "entailment", "neutral" and "contradiction"."""
        if not pairs:
            return []
        with using(load_classifier, self.name) as (tokenizer, model):
            odds = np.exp(_classify(tokenizer, model, pairs))
            labels = [label.lower() for _, label in sorted(model.config.id2label.items())]
        return [dict(zip(labels, (row / row.sum()).tolist(), strict=True)) for row in odds]


def batches(items: list[Item]) -> list[list[Item]]:
    return [items[start : start + BATCH] for start in range(0, len(items), BATCH)]


def _classify(tokenizer: Any, model: Any, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
    """Logits for each pair. Pairs of similar length go together, since padding costs as much as text."""
    order = sorted(range(len(pairs)), key=lambda i: len(pairs[i][0]) + len(pairs[i][1]))
    logits: dict[int, list[float]] = {}
    for chosen in batches(order):
        firsts, seconds = zip(*(pairs[i] for i in chosen), strict=True)
        inputs = tokenizer(
            list(firsts),
            list(seconds),
            padding=True,
            truncation=True,
            max_length=MAX_INPUT_TOKENS,
            return_tensors="pt",
        )
        logits.update(zip(chosen, model(**inputs.to(model.device)).logits.float().tolist(), strict=True))
    return [logits[i] for i in range(len(pairs))]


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
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        return load(folder)
    except Exception as error:  # transformers has no base class for a wrong or damaged model
        cause = str(error).partition("\n")[0]
        raise ModelError(f'The model "{name}" in {folder} could not be loaded: {cause}') from None


def _load_embedder(folder: str) -> Any:
    from sentence_transformers import SentenceTransformer

    # Always float32: in bfloat16 a vector depends on what shared its batch, and a resumed run would drift.
    return SentenceTransformer(folder, device=device())


def load_classifier(folder: str) -> Any:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=fastest_float())
    return AutoTokenizer.from_pretrained(folder), model.to(device())


def device() -> str:
    """$MEMLENS_DEVICE, or else any GPU that torch finds."""
    import torch

    found = torch.accelerator.current_accelerator(check_available=True)
    return os.environ.get("MEMLENS_DEVICE") or (found.type if found else "cpu")


def fastest_float() -> Any:
    """bfloat16 is several times faster where the processor has it, and slower where it does not."""
    import torch

    has_it = device() == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if has_it else torch.float32


def use_threads(count: int) -> None:
    import torch

    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


def unload() -> None:
    """Frees all loaded models. Each one is loaded again when it is next used."""
    with _ONE_AT_A_TIME:
        _loaded.cache_clear()
        gc.collect()
