"""What a reviewer needs in order to judge an item."""

from collections.abc import Sequence

from memcore.model.conversation import Message
from memcore.model.labels import Item
from memcore.model.units import Span
from memcore.store import evidence
from memcore.store.reading import Trace

AROUND = 5
"""How many steps of the dialogue are sent on each side of the evidence."""
MOST_SOURCES = 6


class Evidence:
    """The evidence for several items, read from the database at once."""

    def __init__(self, trace: Trace, items: Sequence[Item]) -> None:
        self._answers = evidence.answers_to(trace, [item.ref for item in items if item.kind in ("answer", "gold")])
        self.gold = {gold.question: gold for gold in trace.gold().answers} if self._answers else {}
        self._made = evidence.made_at(trace, [item.step for item in items if item.kind == "message"])
        self._decisions = trace.decisions([item.ref for item in items if item.kind == "update"])
        self._facts = evidence.facts(trace, {version for item in items for version in self._versions(item)})
        said = trace.messages({id for item in items for id in self._cited(item)})
        self._step_of = {id: step for id, (step, _) in said.items()}
        self._dialogue = evidence.messages_near(
            trace, {*self._step_of.values(), *(item.step for item in items)}, AROUND
        )

    def messages(self, item: Item) -> list[tuple[Message, bool]]:
        """The item's cited messages, marked True, and those around them. An answer gets none that came after it."""
        cited = {self._step_of[id] for id in self._cited(item) if id in self._step_of}
        last = item.step if item.kind in ("answer", "gold") else item.step + AROUND
        near = {step for centre in cited or {item.step} for step in range(centre - AROUND, centre + AROUND + 1)}
        return [
            (self._dialogue[step], step in cited)
            for step in sorted(near)
            if step in self._dialogue and step <= last and self._dialogue[step].text
        ]

    def is_a_search(self, item: Item) -> bool:
        return item.kind == "answer" and self._answers[item.ref].is_only_a_search

    def facts(self, item: Item) -> list[tuple[str, str]]:
        """What else a reviewer needs, each with its heading."""
        match item.kind:
            case "message":
                return [("Stored", text) for text in self._made.get(item.step, ["Nothing."])]
            case "update" if event := self._decisions.get(item.ref):
                return ([("Why", event.reason)] if event.reason else []) + self._store_id(item)
            case "unit":
                return self._store_id(item)
            case "answer":
                gold = [("Gold", gold.answer or "There is no answer.")] if (gold := self.gold.get(item.ref)) else []
                return [*gold, ("Context", self._answers[item.ref].context or "It was empty.")]
            case _:
                return []

    def _store_id(self, item: Item) -> list[tuple[str, str]]:
        fact = self._facts.get(item.ref)
        return [("Store id", fact.foreign_id)] if fact and fact.foreign_id else []

    def _versions(self, item: Item) -> Sequence[str]:
        if item.kind == "answer":
            return self._answers[item.ref].cited
        if item.kind == "update" and (event := self._decisions[item.ref]).type == "superseded":
            return [event.old, event.new]
        return [item.ref] if item.kind in ("unit", "update") else []

    def spans(self, item: Item) -> list[Span]:
        return [span for version in self._versions(item) for span in self._facts[version].sources[-MOST_SOURCES:]]

    def _cited(self, item: Item) -> list[str]:
        gold = self.gold.get(item.ref) if item.kind in ("answer", "gold") else None
        own = [item.ref] if item.kind == "message" else [span.message for span in self.spans(item)]
        return [*own, *(gold.evidence if gold else ())]
