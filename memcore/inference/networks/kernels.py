"""The two operations that take nearly all the time."""

from collections.abc import Callable
from functools import partial

from torch import Tensor
from torch.nn import functional


def linear(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    return partial(functional.linear, weight=weight, bias=bias)


def by_head(tokens: Tensor, heads: int) -> Tensor:
    """From a row for each token to (head, token, width)."""
    return tokens.unflatten(-1, (heads, -1)).transpose(0, 1)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, scale: float) -> Tensor:
    """Attention within one text. Its inputs are by head, and its output has a row for each token."""
    mask = None if bias is None else bias[None]
    attended = functional.scaled_dot_product_attention(queries[None], keys[None], values[None], mask, scale=scale)
    return attended[0].transpose(0, 1).flatten(1)
