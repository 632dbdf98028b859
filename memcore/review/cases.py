"""An item with what people say of it, and what that comes to."""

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
    """Those that stand, oldest first."""
    hidden: bool = False
    """Whether a blind queue keeps others' verdicts from the one who is looking."""

    @property
    def decision(self) -> Label | None:
        return next((label for label in reversed(self.labels) if label.decision), None)

    @property
    def votes(self) -> dict[str, Verdict]:
        """By reviewer. "Unsure" is not a vote."""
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
    def settled(self) -> Label | None:
        """The label that speaks for the team: its decision or, if all agree, the last that has a correction."""
        if decision := self.decision:
            return None if decision.verdict == "unsure" else decision
        sure = [label for label in self.labels if label.author in self.votes]
        return None if self.is_disputed else max(reversed(sure), key=lambda label: bool(label.correction), default=None)


def of_run(trace: Trace, hidden: Collection[str] = ()) -> list[Case]:
    """Those that have a label."""
    with trace.database.lease():
        found = of_items(trace, labels.labelled_items(trace.database, trace.run.id), hidden)
    return [case for case in found if case.labels]


def seen_by(trace: Trace, reviewer: str | None) -> list[Case]:
    with trace.database.lease():
        return of_run(trace, queues.hidden_from(trace.database, reviewer))


def of_items(trace: Trace, items: Iterable[Item], hidden: Collection[str] = ()) -> list[Case]:
    items = list(items)
    by_item = defaultdict(list)
    for label in labels.current(trace.database, {item.key for item in items}):
        by_item[label.item].append(label)
    return [Case(item, hidden=True) if item.key in hidden else Case(item, by_item[item.key]) for item in items]
