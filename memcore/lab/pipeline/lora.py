"""Training a LoRA adapter on one of transformers' models."""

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
