"""The two operations that take nearly all the time."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

Gelu = Literal["none", "tanh"]
"""How GELU is approximated."""


def linear(weight: Tensor, bias: Tensor | None, gelu: Gelu | None = None) -> Callable[[Tensor], Tensor]:
    """A layer for inference, followed by GELU if one is named. On x86, oneDNN does both in one pass."""
    if not (weight.is_cpu and torch.cpu.get_capabilities().get("avx2")):
        return then_gelu(lambda rows: functional.linear(rows, weight, bias), gelu)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 256)

    def multiply(rows: Tensor) -> Tensor:
        product = torch.ops.mkldnn._linear_pointwise(padded(rows), packed, bias, "gelu" if gelu else "none", [], gelu)
        return product[: len(rows)]

    return multiply


def then_gelu(layer: Callable[[Tensor], Tensor], gelu: Gelu | None) -> Callable[[Tensor], Tensor]:
    return (lambda rows: functional.gelu(layer(rows), approximate=gelu)) if gelu else layer


def padded(rows: Tensor) -> Tensor:
    """Adds at most an eighth. oneDNN compiles code for each new shape, which takes longer than running it."""
    step = 1 << max(len(rows).bit_length() - 4, 0)
    extra = -len(rows) % step
    return torch.cat([rows, rows[:extra]]) if extra else rows


def by_head(tokens: Tensor, heads: int) -> Tensor:
    """From a row for each token to (head, token, width)."""
    return tokens.unflatten(-1, (heads, -1)).transpose(0, 1)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, scale: float) -> Tensor:
    """Attention within one text. Its inputs are by head, and its output has a row for each token.

    It works in float32, which for matrices this small is faster than bfloat16.
    """
    mask = None if bias is None else bias[None].float()
    attended = functional.scaled_dot_product_attention(
        queries[None].float(), keys[None].float(), values[None].float(), mask, scale=scale
    )
    return attended[0].transpose(0, 1).flatten(1).to(queries.dtype)
