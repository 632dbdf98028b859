"""`python -m memcore.services.mapping DB RUN` lays out a run with UMAP, and stores the result."""

import os
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
from scipy.linalg import orthogonal_procrustes

from memcore.analysis import layout
from memcore.analysis.layout import Points
from memcore.memory.builtin.pipeline.memory import unpack
from memcore.memory.builtin.system import with_vectors
from memcore.store import catalogue, positions
from memcore.store.database import Database
from memcore.store.reading import Trace

FEWEST_DISTINCT = 16


def refine(trace: Trace) -> None:
    from umap import UMAP

    stored = with_vectors(trace, trace.run.steps)
    vectors, shown = np.array([unpack(vector) for _, vector in stored]), layout.of_run(trace).points[: len(stored)]
    # UMAP would cut a group of identical vectors loose, and scatter it.
    distinct, rows = np.unique(vectors, axis=0, return_inverse=True)
    points = shown
    if len(distinct) > FEWEST_DISTINCT:
        with warnings.catch_warnings(action="ignore"):
            points = UMAP(metric="cosine", min_dist=0.3, init="pca", random_state=0).fit_transform(distinct)[rows]
    positions.replace(trace, [unit.id for unit, _ in stored], _rotated(points, shown).tolist())


def _rotated(points: Points, like: Points) -> Points:
    """Rotates `points` to match `like`, so that units stay near where the first layout put them."""
    points = points - points.mean(axis=0)
    return np.asarray(points @ orthogonal_procrustes(points, like - like.mean(axis=0))[0])


def _end_with_the_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    database = Database(Path(sys.argv[1]))
    refine(Trace(database, catalogue.find_run(database, sys.argv[2])))
