"""Training an adapter, from scratch or from its current weights."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from memcore.inference import hub
from memcore.inference.adapters import Adapter, Pair, load_base

BATCH = 16
BATCHES_SORTED_TOGETHER = 30
WARM_UP = 0.05
STEPS_BETWEEN_CHECKPOINTS = 25


class Example(NamedTuple):
    pair: Pair
    labels: Collection[str]
    """Any of these is right. A reviewer may say that a memory is false without saying how."""


def train(
    adapter: Adapter,
    examples: Sequence[Example],
    *,
    learning_rate: float,
    epochs: int = 1,
    checkpoint: Path | None = None,
    progress: Callable[[float, float], object] = lambda share, loss: None,
) -> Adapter:
    """Training is deterministic, so an interrupted run resumes from its `checkpoint`."""
    import torch
    from safetensors.torch import save

    torch.manual_seed(0)
    base = load_base(hub.locate(adapter.base))
    network, tensors = base.trainable(adapter.labels.values(), adapter.weights)
    tokens = base.tokenize([example.pair for example in examples])
    is_wrong = torch.tensor([[label not in example.labels for label in adapter.labels] for example in examples])

    def loss_of(rows: list[int]) -> Any:
        logits = network([tokens[row] for row in rows])
        right = logits.masked_fill(is_wrong[rows].to(logits.device), -torch.inf)
        return (logits.logsumexp(-1) - right.logsumexp(-1)).mean()

    batches = shuffled_batches([len(each) for each in tokens], epochs)
    optimise([tensors[name] for name in sorted(tensors)], batches, loss_of, learning_rate, checkpoint, progress)
    return replace(adapter, weights=save({name: each.detach().half().cpu() for name, each in tensors.items()}))


def optimise(
    parameters: list[Any],
    batches: Sequence[list[int]],
    loss_of: Callable[[list[int]], Any],
    learning_rate: float,
    checkpoint: Path | None,
    progress: Callable[[float, float], object],
) -> None:
    """Takes a step for each batch of rows. `progress` is given the share that is done, and the batch's loss."""
    import torch

    optimizer = torch.optim.AdamW(parameters, lr=learning_rate)
    first = 0
    if checkpoint and checkpoint.exists():
        first, values, state = torch.load(checkpoint)
        torch.nn.utils.vector_to_parameters(values, parameters)
        optimizer.load_state_dict(state)
    for step, rows in enumerate(batches[first:], first + 1):
        share = step / (len(batches) + 1)
        optimizer.param_groups[0]["lr"] = learning_rate * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        loss = loss_of(rows)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        optimizer.step()
        optimizer.zero_grad()
        if checkpoint and step % STEPS_BETWEEN_CHECKPOINTS == 0:
            values = torch.nn.utils.parameters_to_vector(parameters).detach()
            torch.save((step, values, optimizer.state_dict()), partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
        progress(step / len(batches), loss.item())


def shuffled_batches(lengths: Sequence[int], epochs: int, size: int = BATCH) -> list[list[int]]:
    """Batches of rows of similar length, in a random order that is the same every time."""
    shuffler, together = random.Random(0), size * BATCHES_SORTED_TOGETHER
    shuffled = []
    for _ in range(epochs):
        rows = shuffler.sample(range(len(lengths)), len(lengths))
        groups = (sorted(rows[i : i + together], key=lengths.__getitem__) for i in range(0, len(rows), together))
        batches = [group[i : i + size] for group in groups for i in range(0, len(group), size)]
        shuffled += shuffler.sample(batches, len(batches))
    return shuffled
