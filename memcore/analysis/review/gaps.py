"""What a random queue still says when some of its items were skipped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memcore.analysis.review.cases import Case
from memcore.model.labels import ItemKind, Queue

RATED: tuple[ItemKind, ...] = ("unit", "update", "answer")


@dataclass(frozen=True)
class Bounds:
    """The share of these items that are hallucinated, if none of the unsettled ones is, and if all are."""

    kind: ItemKind
    hallucinated: int
    unsettled: int
    total: int

    @property
    def shares(self) -> tuple[float, float]:
        return self.hallucinated / self.total, (self.hallucinated + self.unsettled) / self.total


def reached(queue: Queue, keys: Sequence[str], cases: Mapping[str, Case]) -> Sequence[str]:
    """A random queue's keys, up to its last finished item."""
    finished = [position for position, key in enumerate(keys, 1) if key in cases and cases[key].is_finished]
    return keys[: finished[-1]] if finished and queue.sampling.order == "random" else []


def unfinished(keys: Sequence[str], cases: Mapping[str, Case]) -> list[str]:
    return [key for key in keys if key not in cases or not cases[key].is_finished]


def bounds(keys: Sequence[str], cases: Mapping[str, Case]) -> list[Bounds]:
    """People skip the hard items, so those cannot be taken to be like the rest."""
    found = []
    for kind in RATED:
        of_kind = [key for key in keys if key.startswith(f"{kind}-")]  # an item's key opens with its kind
        verdicts = [label.verdict for key in of_kind if key in cases and (label := cases[key].settled)]
        if verdicts:
            found.append(Bounds(kind, verdicts.count("hallucination"), len(of_kind) - len(verdicts), len(of_kind)))
    return found
