"""BERT, and the blocks that DeBERTa shares with it."""

from collections.abc import Sequence
from itertools import accumulate, chain

import torch
from torch import Tensor

from memcore.inference.networks.checkpoint import Checkpoint
from memcore.inference.networks.kernels import attend, by_head

Tokens = Sequence[Sequence[int]]
"""A list of numbers for each text."""


class Block:
    PROJECTIONS = ("query", "key", "value")

    def __init__(self, model: Checkpoint, name: str) -> None:
        self.heads = model.config["num_attention_heads"]
        self.query, self.key, self.value = (model.linear(f"{name}.attention.self.{each}") for each in self.PROJECTIONS)
        self._mix = model.linear(f"{name}.attention.output.dense")
        self._first_norm = model.layer_norm(f"{name}.attention.output.LayerNorm")
        self._widen = model.linear(f"{name}.intermediate.dense", gelu="none")
        self._narrow = model.linear(f"{name}.output.dense")
        self._second_norm = model.layer_norm(f"{name}.output.LayerNorm")

    def __call__(self, hidden: Tensor, lengths: list[int], *, only_first: bool) -> Tensor:
        """With `only_first`, it computes just the first token of each text."""
        wanted = hidden[list(accumulate(lengths[:-1], initial=0))] if only_first else hidden
        queries = by_head(self.query(wanted), self.heads).split(1 if only_first else lengths, dim=1)
        keys = by_head(self.key(hidden), self.heads).split(lengths, dim=1)
        values = by_head(self.value(hidden), self.heads).split(lengths, dim=1)
        attended = torch.cat(list(map(self.attend, queries, keys, values)))
        hidden = self._first_norm(self._mix(attended) + wanted)
        return self._second_norm(self._narrow(self._widen(hidden)) + hidden)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        return attend(queries, keys, values, None, keys.shape[-1] ** -0.5)


def encode(blocks: Sequence[Block], hidden: Tensor, lengths: list[int], *, only_first: bool) -> Tensor:
    for block in blocks:
        hidden = block(hidden, lengths, only_first=only_first and block is blocks[-1])
    return hidden


class Bert:
    def __init__(self, model: Checkpoint, prefix: str = "") -> None:
        self._words, self._places, self._segments = (
            model.embedding(f"{prefix}embeddings.{name}_embeddings") for name in ("word", "position", "token_type")
        )
        self._norm = model.layer_norm(f"{prefix}embeddings.LayerNorm")
        self._blocks = [Block(model, f"{prefix}encoder.layer.{n}") for n in range(model.config["num_hidden_layers"])]

    def __call__(self, ids: Tokens, segments: Tokens | None = None, *, only_first: bool = False) -> Tensor:
        """A row for each token of all the texts, or for the first token of each."""
        lengths = list(map(len, ids))
        hidden = self._words([*chain(*ids)]) + self._segments([*chain(*segments)] if segments else [0])
        hidden += self._places([*chain(*map(range, lengths))])
        return encode(self._blocks, self._norm(hidden), lengths, only_first=only_first)
