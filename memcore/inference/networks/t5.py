"""Flan-T5: an encoder, and a decoder that writes one token at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import torch
from torch import Tensor
from torch.nn import functional

from memcore.inference.networks.bert import Tokens
from memcore.inference.networks.checkpoint import Checkpoint, Layer
from memcore.inference.networks.kernels import attend, by_head

START, END = 0, 1
KeysAndValues = tuple[Tensor, Tensor]


class Attention:
    def __init__(self, model: Checkpoint, layer: str, name: str) -> None:
        self.norm, self._heads = _rms_norm(model, f"{layer}.layer_norm"), model.config["num_heads"]
        self._query, self._key, self._value, self._mix = (
            model.linear(f"{layer}.{name}.{each}", has_bias=False) for each in "qkvo"
        )

    def remember(self, tokens: Tensor, lengths: list[int]) -> list[KeysAndValues]:
        keys, values = (by_head(each(tokens), self._heads).split(lengths, dim=1) for each in (self._key, self._value))
        return list(zip(keys, values, strict=True))

    def __call__(self, tokens: Tensor, lengths: list[int], seen: list[KeysAndValues], bias: Tensor | None) -> Tensor:
        """`bias` is for the longest text. It depends only on distances, so its last corner serves a shorter one."""
        attended = []
        for queries, (keys, values) in zip(
            by_head(self._query(tokens), self._heads).split(lengths, dim=1), seen, strict=True
        ):
            own = None if bias is None else bias[:, -queries.shape[1] :, -keys.shape[1] :]
            attended.append(attend(queries, keys, values, own, scale=1))
        return self._mix(torch.cat(attended))


class FeedForward:
    def __init__(self, model: Checkpoint, layer: str) -> None:
        self._norm = _rms_norm(model, f"{layer}.layer_norm")
        self._gate = model.linear(f"{layer}.DenseReluDense.wi_0", has_bias=False, gelu="tanh")
        self._widen = model.linear(f"{layer}.DenseReluDense.wi_1", has_bias=False)
        self._narrow = model.linear(f"{layer}.DenseReluDense.wo", has_bias=False)

    def __call__(self, hidden: Tensor) -> Tensor:
        normed = self._norm(hidden)
        return hidden + self._narrow(self._gate(normed) * self._widen(normed))


@dataclass
class Writing:
    """One answer that is being written, with what each block of the decoder has read so far."""

    prompt: Sequence[KeysAndValues]
    own: dict[int, KeysAndValues] = field(default_factory=dict)
    length: int = 0

    def extend(self, block: int, new: KeysAndValues) -> KeysAndValues:
        if block in self.own:
            (keys, values), (key, value) = self.own[block], new
            new = torch.cat([keys, key], dim=1), torch.cat([values, value], dim=1)
        self.own[block] = new
        return new


class T5:
    def __init__(self, model: Checkpoint) -> None:
        self._config = model.config
        self._words, self._predict = model.embedding("shared"), model.linear("lm_head", has_bias=False)
        self._norms = {side: _rms_norm(model, f"{side}.final_layer_norm") for side in ("encoder", "decoder")}
        self._biases = {
            side: model.tensor(f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
            for side in ("encoder", "decoder")
        }
        self._encoder = [
            (Attention(model, f"{block}.0", "SelfAttention"), FeedForward(model, f"{block}.1"))
            for block in (f"encoder.block.{n}.layer" for n in range(model.config["num_layers"]))
        ]
        self._decoder = [
            (
                Attention(model, f"{block}.0", "SelfAttention"),
                Attention(model, f"{block}.1", "EncDecAttention"),
                FeedForward(model, f"{block}.2"),
            )
            for block in (f"decoder.block.{n}.layer" for n in range(model.config["num_decoder_layers"]))
        ]

    def read(self, prompts: Tokens) -> list[Sequence[KeysAndValues]]:
        """For each prompt, what each block of the decoder attends to."""
        lengths = list(map(len, prompts))
        hidden, bias = self._words([*chain(*prompts)]), self._bias("encoder", max(lengths))
        for attention, feed_forward in self._encoder:
            normed = attention.norm(hidden)
            hidden = feed_forward(hidden + attention(normed, lengths, attention.remember(normed, lengths), bias))
        hidden = self._norms["encoder"](hidden)
        return list(zip(*(of_prompt.remember(hidden, lengths) for _, of_prompt, _ in self._decoder), strict=True))

    def decode(self, writings: Sequence[Writing], ids: Tokens) -> Tensor:
        """Adds tokens to each writing. For each token, it returns the logits of the one after it."""
        lengths = list(map(len, ids))
        for writing, length in zip(writings, lengths, strict=True):
            writing.length += length
        hidden, bias = self._words([*chain(*ids)]), self._bias("decoder", max(each.length for each in writings))
        for block, (of_own, of_prompt, feed_forward) in enumerate(self._decoder):
            normed = of_own.norm(hidden)
            new = of_own.remember(normed, lengths)
            own = [writing.extend(block, each) for writing, each in zip(writings, new, strict=True)]
            hidden = hidden + of_own(normed, lengths, own, bias)
            prompts = [writing.prompt[block] for writing in writings]
            hidden = feed_forward(hidden + of_prompt(of_prompt.norm(hidden), lengths, prompts, None))
        return self._predict(self._norms["decoder"](hidden)).float()

    def _bias(self, side: str, length: int) -> Tensor:
        """For each head and pair of tokens, a bias by their distance. Far distances share a bucket."""
        table, places = self._biases[side], torch.arange(length)
        ahead = places[None] - places[:, None]
        buckets = len(table) // 2 if side == "encoder" else len(table)
        exact, distance = buckets // 2, ahead.abs()
        share = torch.log(distance / exact) / math.log(self._config["relative_attention_max_distance"] / exact)
        far = (exact + (share * (buckets - exact)).long()).clamp(max=buckets - 1)
        rows = torch.where(distance < exact, distance, far) + (len(table) - buckets) * (ahead > 0)
        bias = table[rows].permute(2, 0, 1).contiguous()
        return bias if side == "encoder" else bias.masked_fill(ahead.to(bias.device) > 0, -torch.inf)


def _rms_norm(model: Checkpoint, name: str) -> Layer:
    weight, eps = model.tensor(f"{name}.weight"), model.config["layer_norm_epsilon"]
    return partial(functional.rms_norm, normalized_shape=weight.shape, weight=weight, eps=eps)
