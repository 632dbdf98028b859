"""An entailment model with a small LoRA adapter, which classifies pairs of texts with our own labels."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memcore.inference import models

MAX_PAIR_TOKENS = 320
TOKENS_PER_BATCH = 1024
RANK = 16
ADAPTED = r".*layer\.([4-9]|1[01])\..*(value_proj|dense)"
"""The value, output and feed-forward layers of the top eight blocks."""
Pair = tuple[str, str]


@dataclass(frozen=True)
class Adapter:
    base: str
    """The name of a DeBERTa model that was trained on entailment."""
    labels: Mapping[str, str]
    """Maps each of our labels to the base model's label whose weights it starts from."""
    weights: bytes = field(default=b"", repr=False)
    """The weights in safetensors format. Empty before any training."""

    @cached_property
    def key(self) -> str:
        return "adapter_" + hashlib.sha256(repr(self).encode() + self.weights).hexdigest()[:12]

    def classify(self, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        """For each premise and claim, the probability of each label."""
        if not pairs:
            return []
        odds: dict[int, list[float]] = {}
        with models.using(_load_shared, self.base) as network:
            network.use(self)
            tokens = network.tokenize(pairs)
            for rows in _batches([len(each) for each in tokens]):
                odds.update(zip(rows, network.logits([tokens[row] for row in rows]).softmax(-1).tolist(), strict=True))
        return [dict(zip(self.labels, odds[row], strict=True)) for row in range(len(pairs))]


class Network:
    """A base model with any number of adapters in it, one of which is in use."""

    def __init__(self, tokenizer: Any, model: Any) -> None:
        self._tokenizer, self._model = tokenizer, model.eval().requires_grad_(False)
        self._heads: dict[str, Any] = {}
        self._key = ""

    def use(self, adapter: Adapter) -> None:
        from peft import functional

        if adapter.key not in self._heads:
            self._add(adapter)
        if adapter.key != self._key:
            functional.set_adapter(self._model, adapter.key)
            self._key = adapter.key

    def tokenize(self, pairs: Sequence[Pair]) -> list[list[int]]:
        premises, claims = map(list, zip(*pairs, strict=True))
        return list(self._tokenizer(premises, claims, truncation=True, max_length=MAX_PAIR_TOKENS).input_ids)

    def logits(self, tokens: Sequence[list[int]]) -> Any:
        from memcore.inference import deberta

        batch = self._tokenizer.pad({"input_ids": list(tokens)}, return_tensors="pt").to(self._model.device)
        return self._heads[self._key](deberta.pooled(self._model, batch.input_ids, batch.attention_mask).float())

    def trainable(self) -> list[Any]:
        """The parameters to train. They are always float32, since bfloat16 would round small updates away."""
        from peft import functional

        functional.cast_adapter_dtype(self._model, self._key)
        return [
            each for each in (*self._model.parameters(), *self._heads[self._key].parameters()) if each.requires_grad
        ]

    def weights(self) -> bytes:
        from peft import functional
        from safetensors.torch import save

        state = functional.get_peft_model_state_dict(self._model, adapter_name=self._key, save_embedding_layers=False)
        state |= self._heads[self._key].state_dict(prefix="head.")
        return bytes(save({name: tensor.detach().half().cpu() for name, tensor in state.items()}))

    def _add(self, adapter: Adapter) -> None:
        import torch
        from peft import LoraConfig, functional
        from safetensors.torch import load

        config = LoraConfig(r=RANK, lora_alpha=RANK, target_modules=ADAPTED)
        vars(self._model).pop("peft_config", None)  # or peft warns of a second adapter, which is intended here
        functional.inject_adapter_in_model(config, self._model, adapter_name=adapter.key)
        rows = [self._model.config.label2id[label] for label in adapter.labels.values()]
        head_state = {name: tensor[rows] for name, tensor in self._model.classifier.state_dict().items()}
        if adapter.weights:
            state = load(adapter.weights)
            head_state = {name: state.pop(f"head.{name}") for name in head_state}
            functional.set_peft_model_state_dict(self._model, state, adapter_name=adapter.key)
        head = torch.nn.Linear(self._model.classifier.in_features, len(rows), device=self._model.device)
        head.load_state_dict(head_state)
        self._heads[adapter.key] = head


def _load_shared(folder: str) -> Network:
    return Network(*models.load_classifier(folder))


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Groups rows of similar length, since padding costs as much as text."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(row)
    yield batch
