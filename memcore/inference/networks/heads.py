"""The tasks that a BERT does here: embedding, reranking and tagging."""

import json
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from memcore.inference.models import MAX_INPUT_TOKENS, batches
from memcore.inference.networks.bert import Bert, Tokens
from memcore.inference.networks.checkpoint import Checkpoint


class Embedding:
    """A text's vector is the mean of its tokens'."""

    def __init__(self, model: Checkpoint) -> None:
        longest = json.loads((model.folder / "sentence_bert_config.json").read_bytes())["max_seq_length"]
        self._tokenizer, self._bert, self._width = model.tokenizer(longest), Bert(model), model.config["hidden_size"]

    def __call__(self, texts: Sequence[str]) -> Tensor:
        vectors = []
        for batch in batches([self._tokenizer.encode(text.strip()).ids for text in texts]):
            vectors += [tokens.mean(0) for tokens in self._bert(batch).split(list(map(len, batch)))]
        return normalize(torch.stack(vectors)).cpu() if texts else torch.empty(0, self._width)


class Relevance:
    def __init__(self, model: Checkpoint) -> None:
        self._tokenizer, self._bert = model.tokenizer(MAX_INPUT_TOKENS), Bert(model, "bert.")
        self._pool, self._classify = model.linear("bert.pooler.dense"), model.linear("classifier")

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        scores = []
        for batch in batches([self._tokenizer.encode(*pair) for pair in pairs]):
            first = self._bert([each.ids for each in batch], [each.type_ids for each in batch], only_first=True)
            scores += self._classify(self._pool(first).tanh())[:, 0].tolist()
        return scores


class Tagging:
    def __init__(self, model: Checkpoint) -> None:
        self._bert, self._classify = Bert(model), model.linear("classifier")

    def __call__(self, ids: Tokens) -> list[Tensor]:
        """For each text, the logits of each token."""
        logits: list[Tensor] = []
        for batch in batches(ids):
            logits += self._classify(self._bert(batch)).cpu().split(list(map(len, batch)))
        return logits
