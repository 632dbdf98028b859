"""A DeBERTa with an adapter and a head: merged, to classify, or kept apart, to be trained."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import torch
from safetensors.torch import load
from torch import Tensor
from torch.nn.functional import linear

from memcore.inference.networks.bert import Tokens
from memcore.inference.networks.checkpoint import Checkpoint, Tensors
from memcore.inference.networks.deberta import SHARED_BLOCKS, Bottom, Deberta

MAX_PAIR_TOKENS = 320
RANK = 16
ADAPTED_LAYERS = ("attention.self.value_proj", "attention.output.dense", "intermediate.dense", "output.dense")
MOST_MERGED = 5
"""Each takes 190 MB."""
Classifier = Callable[[Tokens], Tensor]


class Base:
    """A model that several adapters share."""

    def __init__(self, model: Checkpoint) -> None:
        self._model, self._tokenizer = model, model.tokenizer(MAX_PAIR_TOKENS)
        self._bottom = Bottom(model)
        self._merged: dict[str, Classifier] = {}

    def tokenize(self, pairs: Sequence[tuple[str, str]]) -> list[list[int]]:
        return [self._tokenizer.encode(*pair).ids for pair in pairs]

    def merged(self, key: str, labels: Iterable[str], weights: bytes) -> Classifier:
        if key not in self._merged:
            if len(self._merged) == MOST_MERGED:
                self._merged.clear()
            self._merged[key] = self._classifier(self._model, load(weights) if weights else self._head(labels))
        return self._merged[key]

    def trainable(self, labels: Iterable[str], weights: bytes) -> tuple[Classifier, Tensors]:
        """A classifier, and the tensors to train in it."""
        start = load(weights) if weights else {**self._new_lora(), **self._head(labels)}
        tensors = {name: each.to(self._model.device, torch.float32).requires_grad_() for name, each in start.items()}
        return self._classifier(replace(self._model, is_training=True), tensors), tensors

    def _head(self, labels: Iterable[str]) -> Tensors:
        """The rows of the model's own classifier that have these labels."""
        rows = [self._model.config["label2id"][label] for label in labels]
        return {f"head.{part}": self._model.stored(f"classifier.{part}")[rows] for part in ("weight", "bias")}

    def _new_lora(self) -> Tensors:
        tensors = {}
        for block in range(SHARED_BLOCKS, self._model.config["num_hidden_layers"]):
            for name in (f"deberta.encoder.layer.{block}.{layer}" for layer in ADAPTED_LAYERS):
                outputs, inputs = self._model.stored(f"{name}.weight").shape
                tensors[f"{name}.lora_A.weight"] = torch.nn.Linear(inputs, RANK).weight.detach()
                tensors[f"{name}.lora_B.weight"] = torch.zeros(outputs, RANK)
        return tensors

    def _classifier(self, model: Checkpoint, tensors: Tensors) -> Classifier:
        network = Deberta(self._bottom, model.adapted(tensors))
        weight, bias = (tensors[f"head.{part}"].to(model.device, torch.float32) for part in ("weight", "bias"))
        return lambda ids: linear(network(ids), weight, bias)
