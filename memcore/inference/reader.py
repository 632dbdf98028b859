"""The model that reads a few units and writes the answer to a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from memcore.inference import models, weights

BASE = "google/flan-t5-base"
WEIGHTS = weights.FOLDER / "reader.safetensors"
LORA_SCALE = 2
REFUSAL = "None"
"""What the adapter was trained to write if the units hold no answer. It is a single token."""
WRITTEN_TOGETHER = 32
"""Writing a token costs nearly the same for many answers as for one."""


class Written(NamedTuple):
    text: str
    doubt: float
    """The probability that the model would have refused to answer. It is 0 for a model without our adapter."""


@dataclass(frozen=True)
class Reader:
    name: str
    adapted: bool = True
    """Whether to use our adapter, if the model is the one that it was trained for."""

    def complete(self, prompts: Sequence[str], max_tokens: int) -> list[Written]:
        written = []
        for start in range(0, len(prompts), WRITTEN_TOGETHER):
            written += self._complete(list(prompts[start : start + WRITTEN_TOGETHER]), max_tokens)
        return [Written(text.strip(), doubt) for text, doubt in written]

    def likelihoods(self, prompt: str, texts: Sequence[str], max_tokens: int) -> list[float]:
        """The log probability that a T5, with no adapter, would answer the prompt with the start of each text."""
        with models.using(_load, self.name) as writer:
            return list(writer.likelihoods(prompt, texts, max_tokens))

    def _complete(self, prompts: list[str], max_tokens: int) -> list[tuple[str, float]]:
        if self.adapted and self.name == BASE:
            with models.using(_load_adapted, BASE) as writer:
                return list(writer.complete(prompts, max_tokens, REFUSAL))
        with models.using(_load_other, self.name) as complete:
            return [(text, 0) for text in complete(prompts, max_tokens)]


def _load(folder: str) -> Any:
    from memcore.inference.networks.writing import Writer

    return Writer(models.open_checkpoint(folder))


def _load_adapted(folder: str) -> Any:
    from memcore.inference.networks.checkpoint import read_adapter
    from memcore.inference.networks.writing import Writer

    return Writer(models.open_checkpoint(folder).adapted(read_adapter(WEIGHTS), LORA_SCALE))


def _load_other(folder: str) -> Any:
    from memcore.inference import library

    return library.reader(folder)
