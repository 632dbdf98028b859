"""A linear layer in 8-bit integers, for x86 processors that multiply those two to four times as fast as floats.

A few of a model's features are far larger than the rest, and plain rounding would lose the small ones. So the inputs
and the weights are first rotated alike, which leaves their product as it was, and spreads each feature over many.
"""

from collections.abc import Callable
from functools import cache, lru_cache

import torch
from torch import Tensor

from memcore.inference.networks.kernels import Gelu, padded

GROUP = 64
"""How many features are rotated together. More is more exact, and slower."""
LARGEST, ZERO = 126, 128
"""The largest leaves room for bfloat16's rounding, which could carry 127 over to -128."""


def suits(weight: Tensor) -> bool:
    return len(weight) >= GROUP and weight.shape[1] % GROUP == 0


def linear(weight: Tensor, bias: Tensor | None, gelu: Gelu | None = None) -> Callable[[Tensor], Tensor]:
    integers, steps = _rounded(weight.float())
    packed = torch.ops.onednn.qlinear_prepack(integers, [256, weight.shape[1]])
    steps, zeros = steps.flatten(), torch.zeros(len(weight), dtype=torch.long)

    def multiply(rows: Tensor) -> Tensor:
        unsigned, row_steps = _rounded_input(rows)
        product = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, ZERO, packed, steps, zeros, None, 1.0, 0, rows.dtype, "none", [], ""
        )[: len(rows)]
        product = product.mul_(row_steps) if bias is None else torch.addcmul(bias, product, row_steps, out=product)
        return torch.ops.aten.gelu_(product, approximate=gelu) if gelu else product

    return multiply


@lru_cache(maxsize=1)
def _rounded_input(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Several layers in a row may read one tensor. oneDNN is fast only if an input has no sign."""
    integers, steps = _rounded(padded(rows))
    return integers.view(torch.uint8).add_(ZERO), steps[: len(rows)]


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """The rotated rows as integers, and what 1 stands for in each row."""
    rotated = (rows.reshape(-1, GROUP) @ _rotation(rows.dtype)).view(rows.shape)
    steps = torch.maximum(rotated.amax(1, keepdim=True), -rotated.amin(1, keepdim=True)).clamp(min=1e-12) / LARGEST
    return rotated.div_(steps).round_().to(torch.int8), steps


@cache
def _rotation(dtype: torch.dtype) -> Tensor:
    """A Hadamard matrix. Its rows get random signs, or features that are all positive would add up in one column."""
    matrix = torch.ones(1, 1)
    while len(matrix) < GROUP:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    signs = torch.randint(2, (GROUP, 1), generator=torch.Generator().manual_seed(0)) * 2 - 1
    return (matrix * signs / GROUP**0.5).to(dtype)
