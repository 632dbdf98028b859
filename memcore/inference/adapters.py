"""An entailment model with a small LoRA adapter, which classifies pairs of texts with our own labels."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memcore.inference import models

Pair = tuple[str, str]
ENTAILMENT_LABELS = {label: label for label in ("entailment", "neutral", "contradiction")}


@dataclass(frozen=True)
class Adapter:
    base: str
    """The name of a DeBERTa model that was trained on entailment."""
    labels: Mapping[str, str]
    """Maps each of our labels to the base model's label whose weights it starts from."""
    weights: bytes = field(default=b"", repr=False)
    """The weights in safetensors format. Empty before any training, when the adapter changes nothing."""

    @cached_property
    def key(self) -> str:
        return "adapter_" + hashlib.sha256(repr(self).encode() + self.weights).hexdigest()[:12]

    def classify(self, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        """For each premise and claim, the probability of each label."""
        if not pairs:
            return []
        odds = []
        with models.using(load_base, self.base) as base:
            network = base.merged(self.key, self.labels.values(), self.weights)
            for batch in models.batches(base.tokenize(pairs)):
                odds += network(batch).softmax(-1).tolist()
        return [dict(zip(self.labels, row, strict=True)) for row in odds]


def load_base(folder: str) -> Any:
    from memcore.inference.networks.classifiers import Base

    return Base(models.open_checkpoint(folder))
