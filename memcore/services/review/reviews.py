"""A run's items, labels and queues, as one reviewer may see them."""

from collections.abc import Collection, Sequence

from memcore.analysis.review import cases, labelling
from memcore.analysis.review.cases import OF_VERSIONS, Case, UserCase
from memcore.analysis.review.labelling import Submission
from memcore.model.errors import InputError
from memcore.model.labels import Item, ItemKind, Label, Queue
from memcore.services.review.pools import Pool
from memcore.store import labels, queues
from memcore.store.reading import Trace


class Review(Pool):
    def __init__(self, trace: Trace, reviewer: str | None = None) -> None:
        super().__init__(trace.database, reviewer)
        self._trace, self._run = trace, trace.run.id

    def items(self, kinds: Collection[ItemKind]) -> list[Item]:
        return labels.items(self._database, self._run, kinds)

    def count_items(self, kinds: Collection[ItemKind]) -> int:
        return labels.count_items(self._database, self._run, kinds)

    def item_at(self, address: str) -> Item:
        # A link knows a version, but not whether it was extracted or made by an update.
        kind, _, ref = address.partition(":")
        wanted = [address, *(f"{other}:{ref}" for other in OF_VERSIONS if kind in OF_VERSIONS)]
        found = labels.items_at(self._database, self._run, wanted)
        if not (item := next(filter(None, map(found.get, wanted)), None)):
            raise InputError("The run has no such item.")
        return item

    def cases(self, items: Sequence[Item] | None = None) -> list[Case]:
        """The cases for `items` or, by default, for every labelled item. Blind queues hide others' verdicts."""
        if items is None:
            return cases.seen_by(self._trace, self._reviewer)
        return cases.of_items(self._trace, items, queues.hidden_from(self._database, self._reviewer))

    def save(self, author: str, submissions: Sequence[Submission]) -> tuple[dict[str, str], list[Case]]:
        """Returns the reason for each refused submission, by id, and the updated cases."""
        refused = labelling.record(self._trace, author, submissions)
        items = labels.items_at(self._database, self._run, {each.address for each in submissions})
        return refused, self.cases(list(items.values()))

    def count_left_behind(self) -> int:
        return labels.count_left_behind(self._database, self._run, self._trace.run.conversation)

    def queues(self) -> dict[str, Queue]:
        return queues.of_run(self._database, self._run)

    def _all_cases(self, hidden: set[str]) -> list[UserCase]:
        return [UserCase(self._run, self._trace.run.conversation, case) for case in cases.of_run(self._trace, hidden)]

    def _all_history(self) -> list[Label]:
        return labels.history(self._database, self._run)
