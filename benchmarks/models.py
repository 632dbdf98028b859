"""How near each model comes to the processor's matrix-multiply rate, on inputs of the size that it usually gets.

python -m benchmarks.models

Only the linear layers' arithmetic is counted, without padding, so attention and all the rest count as loss.
"""

import json
import time
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import torch

from memcore import Settings
from memcore.inference import models, weights
from memcore.inference.networks import int8, kernels
from memcore.inference.reader import Reader
from memcore.inference.tagger import Tagger
from memcore.lab.generating import generate

ROUNDS = 3
SIDE = 2048
operations = 0


def counted(make, weight, bias, gelu=None):
    layer, size = make(weight, bias, gelu), weight.numel()

    def multiply(rows):
        global operations
        operations += 2 * len(rows) * size
        return layer(rows)

    return multiply


def gigaflops(work: Callable[[], object]) -> float:
    """The best of a few rounds. The first also loads the model."""
    rates = []
    for _ in range(ROUNDS):
        before, start = operations, time.perf_counter()
        work()
        rates.append((operations - before) / (time.perf_counter() - start) / 1e9)
    return max(rates)


def bare_int8(weight, bias, gelu):
    return lambda rows: torch._int_mm(rows, weight.T)


def ceiling(dtype: torch.dtype) -> float:
    square = (10 * torch.randn(SIDE, SIDE)).to(dtype)
    layer = counted(kernels.linear if dtype.is_floating_point else bare_int8, square, None)
    return gigaflops(lambda: [layer(square) for _ in range(5)])


def main() -> None:
    said = [message.text for message in generate(30_000, 0).conversation.messages if message.role == "user"][:192]
    passages = [" ".join(said[start : start + 4]) for start in range(48)]
    prompts = [" ".join(said[start : start + 8]) + "\n\nAnswer the question: Where?" for start in range(20)]
    settings = Settings()
    fast = torch.int8 if models.uses_integers() else models.fastest_float()
    uses = {
        "embedder": (torch.float32, lambda: models.Embedder(settings.embedder).embed(said)),
        "tagger": (torch.float32, lambda: Tagger().tag([(text, "") for text in said])),
        "reranker": (fast, lambda: [models.Reranker(settings.reranker).score(q, said[:20]) for q in said[:10]]),
        "judge": (fast, lambda: weights.BASE_MODEL.classify(list(zip(passages, said, strict=False)))),
        "reader": (fast, lambda: Reader(settings.reader).complete(prompts, 24)),
    }
    ceilings = {dtype: ceiling(dtype) for dtype in {torch.float32, fast}}
    floats, integers = (patch.object(each, "linear", partial(counted, each.linear)) for each in (kernels, int8))
    with floats, integers:
        for name, (dtype, work) in uses.items():
            rate, most = gigaflops(work), ceilings[dtype]
            figures = {"gigaflops": round(rate), "ceiling": round(most), "share": round(rate / most, 2)}
            print(json.dumps({"model": name, "type": str(dtype)} | figures), flush=True)


if __name__ == "__main__":
    main()
