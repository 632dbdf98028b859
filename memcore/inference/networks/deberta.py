"""DeBERTa v3, as a classifier. It is BERT, but with attention that also scores the distance between two tokens."""

import math
from collections import OrderedDict
from itertools import chain

import torch
from torch import Tensor

from memcore.inference.networks import bert
from memcore.inference.networks.checkpoint import Checkpoint
from memcore.inference.networks.kernels import attend, by_head

SHARED_BLOCKS = 4
"""No adapter changes these."""
MOST_KEPT = 256


class Bottom:
    """The embeddings and the shared blocks. It keeps its latest outputs, since the next adapter may read the same."""

    def __init__(self, model: Checkpoint) -> None:
        self._words = model.embedding("deberta.embeddings.word_embeddings")
        self._norm = model.layer_norm("deberta.embeddings.LayerNorm")
        self._blocks = _blocks(model, range(SHARED_BLOCKS))
        self._kept: OrderedDict[tuple[int, ...], Tensor] = OrderedDict()

    def __call__(self, ids: bert.Tokens) -> Tensor:
        texts = list(map(tuple, ids))
        if new := [text for text in texts if text not in self._kept]:
            lengths = list(map(len, new))
            hidden = bert.encode(self._blocks, self._norm(self._words([*chain(*new)])), lengths, only_first=False)
            self._kept.update(zip(new, hidden.split(lengths), strict=True))
        hidden = torch.cat([self._kept[text] for text in texts])
        while len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        return hidden


class Deberta:
    def __init__(self, bottom: Bottom, model: Checkpoint) -> None:
        self._bottom, self._blocks = bottom, _blocks(model, range(SHARED_BLOCKS, model.config["num_hidden_layers"]))
        self._pool = model.linear("pooler.dense", gelu="none")

    def __call__(self, ids: bert.Tokens) -> Tensor:
        """For each text, the vector that a classifier takes."""
        return self._pool(bert.encode(self._blocks, self._bottom(ids), list(map(len, ids)), only_first=True)).float()


def _blocks(model: Checkpoint, numbers: range) -> list["Block"]:
    table = model.layer_norm("deberta.encoder.LayerNorm")(model.tensor("deberta.encoder.rel_embeddings.weight"))
    distances = Distances(table, model.config["max_position_embeddings"])
    return [Block(model, f"deberta.encoder.layer.{number}", distances) for number in numbers]


class Distances:
    """The embedding of each distance between two tokens. Far distances share one."""

    def __init__(self, table: Tensor, longest: int) -> None:
        self._table, self._longest = table, longest

    def within(self, reach: int) -> Tensor:
        """A row for each distance from `reach` down to -`reach`."""
        middle = len(self._table) // 2
        exact = middle // 2
        distances = torch.arange(reach, -reach - 1, -1)
        far = (torch.log(distances.abs() / exact) / math.log((self._longest - 1) / exact) * (exact - 1)).ceil() + exact
        buckets = torch.where(distances.abs() <= exact, distances, far * distances.sign()).long()
        return self._table[(buckets + middle).clamp(0, len(self._table) - 1)]


class Block(bert.Block):
    PROJECTIONS = ("query_proj", "key_proj", "value_proj")

    def __init__(self, model: Checkpoint, name: str, distances: Distances) -> None:
        super().__init__(model, name)
        self._distances, self._reach = distances, 0

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        length, scale = keys.shape[1], (3 * keys.shape[-1]) ** -0.5
        if length > self._reach:
            self._project_distances(2 ** (length - 1).bit_length(), scale)
        near = slice(self._reach - length + 1, self._reach + length)
        from_queries = _by_token(queries @ self._as_keys[:, near].mT)
        from_keys = _by_token(keys @ self._as_queries[:, near].mT)[:, :, : queries.shape[1]]
        return attend(queries, keys, values, from_queries + from_keys.mT, scale)

    def _project_distances(self, reach: int, scale: float) -> None:
        """These do not depend on the text, so they are kept until a longer one comes."""
        embedded, self._reach = self._distances.within(reach), reach
        self._as_keys = by_head(self.key(embedded) * scale, self.heads).contiguous()
        self._as_queries = by_head(self.query(embedded.flip(0)) * scale, self.heads).contiguous()


def _by_token(scores: Tensor) -> Tensor:
    """Turns (head, token, distance) into (head, token, other token). Each row starts one column before the last."""
    heads, tokens, distances = scores.shape
    length = (distances + 1) // 2
    return scores.contiguous().as_strided((heads, tokens, length), (tokens * distances, distances - 1, 1), length - 1)
