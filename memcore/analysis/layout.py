"""A quick layout for the memory map: the stored one if there is one, and otherwise principal components."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memcore.model.text import TOKEN
from memcore.store import positions
from memcore.store.reading import Trace

Points = NDArray[np.float32]
NEIGHBOURS = 5
WORD_BUCKETS = 256
FEWEST_TO_REFINE = 64
"""With fewer versions than this, UMAP does no better than principal components."""
REFINE_AGAIN_AT = 1.5
"""A growing run is laid out again when it reaches this multiple of its size at the last layout."""


@dataclass(frozen=True)
class Layout:
    points: Points
    """A row for each version, oldest first."""
    wants_refining: bool


def of_run(trace: Trace) -> Layout:
    with trace.database.lease():
        stored, count = positions.of_run(trace)
        if count == len(stored):
            return Layout(np.array(stored, dtype=np.float32).reshape(-1, 2), wants_refining=False)
        vectors = _vectors(*positions.sources(trace))
    points = extended(np.array(stored, dtype=np.float32), vectors) if stored else principal(vectors)
    return Layout(points, wants_refining=count >= max(FEWEST_TO_REFINE, REFINE_AGAIN_AT * len(stored)))


def principal(vectors: Points) -> Points:
    """Fits only the first 64, 128, 256... vectors, so that the points of a growing run seldom move."""
    fitted = vectors[: max(FEWEST_TO_REFINE, 2 ** (len(vectors).bit_length() - 1))]
    centred = fitted - (centre := fitted.mean(axis=0))
    axes = np.linalg.eigh(centred.T @ centred)[1][:, [-1, -2]]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # an axis could point either way
    return np.asarray((vectors - centre) @ axes, dtype=np.float32)


def extended(known: Points, vectors: Points) -> Points:
    """Places each version that is newer than the layout among its nearest neighbours in the layout."""
    placed = [known]
    for start in range(len(known), len(vectors), 512):
        near = vectors[start : start + 512] @ vectors[: len(known)].T
        rows = np.argpartition(-near, min(NEIGHBOURS, len(known) - 1))[:, :NEIGHBOURS]
        weights = np.exp(20 * np.take_along_axis(near, rows, axis=1))[..., None]
        placed.append((known[rows] * weights).sum(axis=1) / weights.sum(axis=1))
    return np.concatenate(placed)


def _vectors(texts: Sequence[str], embeddings: Sequence[bytes]) -> Points:
    """Another system's memories have no vectors, and a model is too slow to wait for, so their words stand in."""
    if all(embeddings):
        return np.frombuffer(b"".join(embeddings), "<f2").reshape(len(texts), -1).astype(np.float32)
    counts = np.zeros((len(texts), WORD_BUCKETS), dtype=np.float32)
    for row, text in enumerate(texts):
        counts[row, [zlib.crc32(word.encode()) % WORD_BUCKETS for word in TOKEN.findall(text.casefold())]] = 1
    counts *= np.log((1 + len(texts)) / (0.5 + counts.sum(axis=0)))
    counts /= np.maximum(np.linalg.norm(counts, axis=1, keepdims=True), 1e-6)
    return counts
