"""Any model that a user names, run by transformers. Importing this takes about ten seconds."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from memcore.inference import models

BATCH = 12

logging.set_verbosity_error()
logging.disable_progress_bar()


def load(kind: Any, folder: str, **options: Any) -> tuple[Any, Any]:
    """A tokenizer, and a model of one of transformers' `AutoModel` classes."""
    model = kind.from_pretrained(folder, **{"dtype": models.fastest_float()} | options)
    return AutoTokenizer.from_pretrained(folder), model.to(models.device())


def embedder(folder: str) -> Callable[[list[str]], Any]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(folder, device=models.device())
    return partial(model.encode, normalize_embeddings=True, batch_size=16, show_progress_bar=False)


def reranker(folder: str) -> Callable[[list[tuple[str, str]]], list[float]]:
    tokenizer, model = load(AutoModelForSequenceClassification, folder)

    def score(pairs: list[tuple[str, str]]) -> list[float]:
        return [float(row[0]) for batch in _tokenized(tokenizer, pairs) for row in model(**batch).logits]

    return score


def reader(folder: str) -> Callable[[list[str], int], list[str]]:
    tokenizer, model = load(AutoModelForSeq2SeqLM, folder)

    def complete(prompts: list[str], max_tokens: int) -> list[str]:
        written = []
        for batch in _tokenized(tokenizer, prompts):
            ids = model.generate(**batch, max_new_tokens=max_tokens, do_sample=False)
            written += tokenizer.batch_decode(ids, skip_special_tokens=True)
        return written

    return complete


def _tokenized(tokenizer: Any, inputs: Sequence[Any]) -> Iterator[Any]:
    for start in range(0, len(inputs), BATCH):
        batch = list(inputs[start : start + BATCH])
        tokens = tokenizer(
            batch, padding=True, truncation=True, max_length=models.MAX_INPUT_TOKENS, return_tensors="pt"
        )
        yield tokens.to(models.device())
