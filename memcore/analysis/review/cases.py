"""An item with its labels, and the team's verdict that follows from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from memcore.model.labels import Item, Label, Verdict
from memcore.store import labels, queues
from memcore.store.reading import Trace


@dataclass(frozen=True)
class Case:
    item: Item
    labels: Sequence[Label] = ()
    """The current labels, oldest first."""
    hidden: bool = False
    """Whether a blind queue hides other reviewers' verdicts from the viewer."""
    wanted: int = 1
    """How many reviewers its queues ask for."""

    @property
    def decision(self) -> Label | None:
        return next((label for label in reversed(self.labels) if label.decision and label.verdict != "unsure"), None)

    @property
    def is_finished(self) -> bool:
        return bool(self.decision) or sum(not label.decision for label in self.labels) >= self.wanted

    @property
    def votes(self) -> dict[str, Verdict]:
        """Each reviewer's verdict. "Unsure" is not a vote."""
        return {
            label.author: label.verdict for label in self.labels if not label.decision and label.verdict != "unsure"
        }

    @property
    def is_disputed(self) -> bool:
        return len(set(self.votes.values())) > 1

    @property
    def is_open(self) -> bool:
        return self.is_disputed and not self.decision

    @property
    def consensus(self) -> list[Label]:
        """The team's decision or, if all reviewers agree, their labels, newest first."""
        if self.decision:
            return [self.decision]
        agreed = self.is_finished and not self.is_disputed
        return [
            label for label in reversed(self.labels) if agreed and not label.decision and label.author in self.votes
        ]

    @property
    def settled(self) -> Label | None:
        """One label from the consensus, preferring one with a correction."""
        return max(self.consensus, key=lambda label: bool(label.correction), default=None)


def of_run(trace: Trace, hidden: Collection[str] = ()) -> list[Case]:
    """The run's cases that have a label."""
    with trace.database.lease():
        found = of_items(trace, labels.labelled_items(trace.database, trace.run.id), hidden)
    return [case for case in found if case.labels]


def seen_by(trace: Trace, reviewer: str | None) -> list[Case]:
    with trace.database.lease():
        return of_run(trace, queues.hidden_from(trace.database, reviewer))


def by_key(found: Iterable[Case]) -> dict[str, Case]:
    """Drops repeats before counting: a run may have the same item twice, such as a repeated search."""
    return {case.item.key: case for case in found}


def of_items(trace: Trace, items: Sequence[Item], hidden: Collection[str] = ()) -> list[Case]:
    keys, by_item = {item.key for item in items}, defaultdict(list)
    with trace.database.lease():
        wanted = queues.reviewers_wanted(trace.database, keys)
        for label in labels.current(trace.database, keys - set(hidden)):
            by_item[label.item].append(label)
    return [Case(item, by_item[item.key], item.key in hidden, wanted.get(item.key, 1)) for item in items]
