"""The local judge's models, which remember what they were asked for the length of one audit."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from memcore.inference import models
from memcore.pipeline.protocols import Vectors

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"
PAIRS_BETWEEN_TICKS = 128
ROWS_AT_ONCE = 256


class Reading(NamedTuple):
    entailment: float
    contradiction: float


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def nearest(cosines: Vectors, count: int, at_least: float = -1) -> list[int]:
    """The best first, and of equals the earliest."""
    if len(cosines) > count:
        at_least = max(at_least, float(np.partition(cosines, -count)[-count]))
    rows = np.flatnonzero(cosines >= at_least)
    return [int(row) for row in rows[np.argsort(-cosines[rows], kind="stable")[:count]]]


class Judge:
    """The models are fixed, whatever a run's settings are, because the thresholds were measured with them."""

    def __init__(self, tick: Callable[[], object] = lambda: None) -> None:
        """`tick` is called every few seconds of work, and may raise to stop it."""
        self._tick = tick
        self._vectors: dict[str, Vectors] = {}
        self._readings: dict[tuple[str, str], Reading] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new, models.Embedder(EMBEDDER).embed(new), strict=True))
            self._tick()
        return np.array([self._vectors[text] for text in texts], dtype=np.float32)

    def similarities(self, texts: Sequence[str], others: Sequence[str]) -> Vectors:
        """A row of cosines for each of `texts`."""
        if not texts or not others:
            return np.zeros((len(texts), len(others)), dtype=np.float32)
        return self.embed(texts) @ self.embed(others).T

    def rows(self, texts: Sequence[str], vectors: Vectors) -> Iterator[Vectors]:
        """For each text, its cosines with `vectors`. A block at a time, since a long run's would not fit in memory."""
        own = self.embed(texts)
        for start in range(0, len(own), ROWS_AT_ONCE):
            block = own[start : start + ROWS_AT_ONCE]
            yield from block @ vectors.T if len(vectors) else np.zeros((len(block), 0), np.float32)
            self._tick()

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        """How likely each premise is to entail its claim, and to contradict it."""
        new = sorted(set(pairs) - self._readings.keys(), key=lambda pair: (len("".join(pair)), pair))
        for start in range(0, len(new), PAIRS_BETWEEN_TICKS):
            batch = new[start : start + PAIRS_BETWEEN_TICKS]
            for pair, odds in zip(batch, models.Entailment(ENTAILMENT).judge(batch), strict=True):
                self._readings[pair] = Reading(odds["entailment"], odds["contradiction"])
            self._tick()
        return [self._readings[pair] for pair in pairs]
