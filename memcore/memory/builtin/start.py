"""What our pipeline needs from the trace to go on from a step. With it, the pipeline needs no database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memcore.model.importance import Importance
from memcore.model.run import Run
from memcore.model.units import Unit
from memcore.store import catalogue
from memcore.store.reading import Trace


@dataclass(frozen=True)
class Start:
    """The defaults are those of a run with no steps."""

    run: Run
    done: int = 0
    units: Sequence[tuple[Unit, bytes]] = ()
    """Every version so far, with its stored vector."""
    texts_without_vectors: tuple[str, ...] = ()
    importance: Importance = field(default_factory=Importance)
    parents_vectors: Mapping[str, bytes] = field(default_factory=dict)
    """The vectors that a fork's parent made in its later steps, by text."""

    @classmethod
    def read(cls, trace: Trace, done: int) -> "Start":
        with trace.database.lease():
            units, lacking = stored_units(trace, done)
            importance = Importance(trace.importance_events(last=done))
            return cls(trace.run, done, units, lacking, importance, _parents_vectors(trace, done))


def stored_units(trace: Trace, step: int) -> tuple[list[tuple[Unit, bytes]], tuple[str, ...]]:
    """The versions up to `step` and, if any has no vector, all the run's texts that have none."""
    units = trace.embedded_units(step)
    return units, () if all(vector for _, vector in units) else tuple(trace.texts_without_vectors())


def _parents_vectors(trace: Trace, since: int) -> dict[str, bytes]:
    run = trace.run
    for parent in catalogue.list_runs(trace.database, only=run.parent) if run.parent else ():
        if parent.settings.embedder == run.settings.embedder:
            return Trace(trace.database, parent).vectors_by_text(since)
    return {}
