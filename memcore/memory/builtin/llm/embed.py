"""Embeddings from the endpoint."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from memcore.inference.llm.client import Client
from memcore.memory.builtin.pipeline.protocols import Vectors
from memcore.model.errors import ModelError, StepError

BATCH = 64


@dataclass(frozen=True)
class EndpointEmbedder:
    client: Client
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Nothing can be stored or searched without its vector, so a failure stops the run."""
        batches = [list(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
        try:
            return np.concatenate(
                [self.client.embed(self.name, batch, partial(_vectors, len(batch))) for batch in batches]
            )
        except StepError as error:
            raise ModelError(f'The embedder "{self.name}" failed. {error}') from None


def _vectors(count: int, reply: str) -> Vectors:
    try:
        rows = sorted(json.loads(reply), key=lambda row: row.get("index", 0))
        vectors = np.array([row["embedding"] for row in rows], dtype=np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if len(vectors) != count or not (np.isfinite(lengths) & (lengths > 0)).all():
            raise ValueError
    except (ValueError, TypeError, KeyError, AttributeError):
        raise StepError("The reply does not have a vector for each text.") from None
    return np.asarray(vectors / lengths, dtype=np.float32)
