"""A model's folder, read as layers, with any LoRA adapter merged in."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from memcore.inference.networks import int8, kernels

Layer = Callable[[Tensor], Tensor]
Tensors = Mapping[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    config: dict[str, Any]
    file: Any
    dtype: torch.dtype
    device: str
    in_integers: bool
    """Whether the large multiplications are in 8-bit integers, and not in `dtype`."""
    lora: Tensors = field(default_factory=dict)
    """For a layer NAME, it may have NAME.lora_A.weight and NAME.lora_B.weight. It may also have whole tensors."""
    lora_scale: float = 1
    is_training: bool = False
    shared: dict[str, Layer] = field(default_factory=dict)
    """The layers that no adapter changes, so that several adapters hold one copy of those."""

    @classmethod
    def open(cls, folder: str, dtype: torch.dtype, device: str, *, in_integers: bool = False) -> "Checkpoint":
        config = json.loads(Path(folder, "config.json").read_bytes())
        file = safe_open(Path(folder, "model.safetensors"), "pt")
        return cls(Path(folder), config, file, dtype, device, in_integers)

    def adapted(self, lora: Tensors, scale: float = 1) -> "Checkpoint":
        return replace(self, lora=lora, lora_scale=scale)

    def tokenizer(self, max_tokens: int | None) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        if max_tokens:
            tokenizer.enable_truncation(max_tokens)
        else:
            tokenizer.no_truncation()
        return tokenizer

    def stored(self, name: str) -> Tensor:
        """As it is in the file, which is mapped into memory and read only where it is used."""
        return self.lora[name] if name in self.lora else self.file.get_tensor(name)

    def tensor(self, name: str) -> Tensor:
        return self.stored(name).to(self.device, self.dtype)

    def embedding(self, name: str) -> Callable[[Sequence[int]], Tensor]:
        table = self.stored(f"{name}.weight")
        return lambda ids: table[torch.tensor(ids)].to(self.device, self.dtype)

    def layer_norm(self, name: str) -> Layer:
        weight, bias, eps = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"), self.config["layer_norm_eps"]
        return partial(functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=eps)

    def linear(self, name: str, *, has_bias: bool = True, gelu: kernels.Gelu | None = None) -> Layer:
        down, up = self.lora.get(f"{name}.lora_A.weight"), self.lora.get(f"{name}.lora_B.weight")
        bias = self.tensor(f"{name}.bias") if has_bias else None
        if self.is_training:
            base = partial(functional.linear, weight=self.tensor(f"{name}.weight"), bias=bias)
            return kernels.then_gelu(base if down is None else partial(_with_lora, base, down, up), gelu)
        if down is not None and up is not None:
            merged = self.stored(f"{name}.weight").float().addmm(up.float(), down.float(), alpha=self.lora_scale)
            return self._fastest(merged, bias, gelu)
        if name not in self.shared:
            self.shared[name] = self._fastest(self.stored(f"{name}.weight"), bias, gelu)
        return self.shared[name]

    def _fastest(self, weight: Tensor, bias: Tensor | None, gelu: kernels.Gelu | None) -> Layer:
        if self.in_integers and int8.suits(weight):
            return int8.linear(weight, bias, gelu)
        return kernels.linear(weight.to(self.device, self.dtype), bias, gelu)


def read_adapter(file: Path) -> Tensors:
    """An adapter that peft saved, under the names that the base model's file uses."""
    return {
        name.removeprefix("base_model.model.").removeprefix("bert."): each for name, each in load_file(file).items()
    }


def _with_lora(base: Layer, down: Tensor, up: Tensor, inputs: Tensor) -> Tensor:
    """The adapter stays apart and in float32, since bfloat16 would round its small updates away."""
    return base(inputs) + (inputs.float() @ down.T @ up.T).to(inputs.dtype)
