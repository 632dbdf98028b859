"""A small model that labels each token of a person's message with its sort: a state, a request, code and so on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from memcore.inference import models, weights

Sort = Literal[
    "state",
    "statement",
    "change",
    "correction",
    "instruction",
    "other_language",
    "request",
    "question",
    "small_talk",
    "code",
    "metadata",
    "recall",
    "pasted",
    "role_play",
]
SORTS: tuple[Sort, ...] = get_args(Sort)
BASE = "sentence-transformers/all-MiniLM-L6-v2"
WEIGHTS = weights.FOLDER / "tagger.safetensors"
PROMPT_TOKENS, OPENING_TOKENS, WINDOW_TOKENS = 20, 24, 128
"""How many tokens are read of the assistant's last words, of a long message's opening, and in each window."""


@dataclass(frozen=True)
class Tags:
    """A row for each token of a message."""

    starts: NDArray[np.int64]
    """Where in the message each token starts."""
    sorts: NDArray[np.float32]
    """The probability of each of `SORTS`."""
    breaks: NDArray[np.float32]
    """The probability that a new fact, or words of another sort, start at the token."""

    def between(self, start: int, end: int) -> dict[Sort, float]:
        """The mean probability of each sort over these characters."""
        first, last = np.searchsorted(self.starts, (start, end))
        mean = self.sorts[first:last].sum(axis=0) / max(last - first, 1)
        return dict(zip(SORTS, mean.tolist(), strict=True))

    def highest(self, *sorts: Sort) -> float:
        """The highest probability that any one token is of one of these sorts."""
        return float(self.sorts[:, list(map(SORTS.index, sorts))].sum(axis=1).max(initial=0))

    def breaks_between(self, start: int, end: int, at_least: float) -> list[int]:
        first, last = np.searchsorted(self.starts, (start, end))
        return list(self.starts[first:last][self.breaks[first:last] >= at_least].tolist())


@dataclass(frozen=True)
class Tagger:
    def tag(self, messages: Sequence[tuple[str, str]]) -> list[Tags]:
        """Each text comes with what the assistant said just before, such as "Paste it here", or with ""."""
        with models.using(_load, BASE) as (tokenizer, network):
            tokens = [tokenize(tokenizer, text) for text, _ in messages]
            read = [
                list(windows(tokenizer, ids, prompt)) for (ids, _), (_, prompt) in zip(tokens, messages, strict=True)
            ]
            logits = iter(network([window for own in read for window, _ in own]))
            return [
                _tags(starts, [next(logits)[first:-1] for _, first in own])
                for (_, starts), own in zip(tokens, read, strict=True)
            ]


def _tags(starts: list[int], by_window: list[Any]) -> Tags:
    """The model has an output for each sort, and a last one for a break."""
    import torch

    logits = torch.cat(by_window)
    return Tags(np.array(starts), logits[:, :-1].softmax(-1).numpy(), logits[:, -1].sigmoid().numpy())


def tokenize(tokenizer: Any, text: str) -> tuple[list[int], list[int]]:
    """The tokens' ids, and where each starts. Line breaks become pilcrows, since the tokenizer would drop them."""
    tokens = tokenizer.encode(text.replace("\n", "¶"), add_special_tokens=False)
    return tokens.ids, [start for start, _ in tokens.offsets]


def windows(tokenizer: Any, ids: list[int], prompt: str) -> Iterator[tuple[list[int], int]]:
    """The model's inputs for a message, each with the position of its first token that has not been read yet.

    Later windows repeat the message's opening, where "Translate this:" says what all the rest is.
    """
    before = tokenize(tokenizer, prompt[-10 * PROMPT_TOKENS :])[0][-PROMPT_TOKENS:]
    opener, closer = map(tokenizer.token_to_id, ("[CLS]", "[SEP]"))
    for start in range(0, len(ids) or 1, WINDOW_TOKENS):
        known = [opener, *before, closer, *(ids[:OPENING_TOKENS] if start else ())]
        yield [*known, *ids[start : start + WINDOW_TOKENS], closer], len(known)


def _load(folder: str) -> Any:
    import torch

    from memcore.inference.networks.checkpoint import Checkpoint, read_adapter
    from memcore.inference.networks.heads import Tagging

    model = Checkpoint.open(folder, torch.float32, models.device())
    return model.tokenizer(None), Tagging(model.adapted(read_adapter(WEIGHTS)))
