"""LoRA adapters for models that only ever carry one. `adapters` has those that share the judge's base model."""

from pathlib import Path
from typing import Any


def attach(model: Any, **config: Any) -> Any:
    """Wraps the model in a new, trainable adapter. `config` is peft's `LoraConfig`."""
    from peft import LoraConfig, get_peft_model

    return get_peft_model(model, LoraConfig(**config))


def save(adapted: Any) -> bytes:
    from peft import get_peft_model_state_dict
    from safetensors import torch

    state = get_peft_model_state_dict(adapted, save_embedding_layers=False)
    return bytes(torch.save({name: tensor.detach().half().cpu() for name, tensor in state.items()}))


def merge(adapted: Any, weights: Path) -> Any:
    """Merges saved adapter weights into the base model and returns it, so that the adapter costs no time."""
    from peft import set_peft_model_state_dict
    from safetensors.torch import load_file

    set_peft_model_state_dict(adapted, load_file(weights))
    return adapted.merge_and_unload().eval()
