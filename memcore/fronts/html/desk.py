"""What the labelling desk in the browser needs of each item.

Text that can be selected goes as JSON and not as HTML, whose parser would change line ends, and so the offsets.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from memcore.analysis.review import cases
from memcore.analysis.review.cases import Case
from memcore.analysis.review.checker import Checker
from memcore.fronts.html import forking, legend, masking
from memcore.fronts.html.markup import render
from memcore.fronts.html.masking import masked
from memcore.model.conversation import Message
from memcore.model.labels import FAULTS, VERDICTS, Item, ItemKind
from memcore.model.text import format_moment
from memcore.model.units import Span
from memcore.services.forking import fixes
from memcore.store import queues
from memcore.store.reading import Trace

AROUND = 5
"""How many steps of the dialogue are sent on each side of the evidence."""
MOST_SOURCES = 6
KEYS = "1234567890qwyahkij"


def chips(run: str, found: Iterable[Case]) -> dict[str, str]:
    """People's verdicts as HTML, by the item's address."""

    def fix(case: Case) -> str | None:
        edits = (fixes.for_label(label, case.item) for label in reversed(case.consensus or case.labels))
        return next((forking.address(run, edit) for edit in edits if edit), None)

    return {case.item.address: render("verdicts", case=case, fix=fix(case)).strip() for case in found}


def checks(trace: Trace, found: Sequence[Case]) -> dict[str, str]:
    """The checker's verdicts, likewise."""
    checker = Checker.of(trace, [case.item for case in found])
    return {
        case.item.address: render("check", findings=checker.findings(case.item), risk=checker.risk(case.item))
        for case in found
        if not case.hidden
    }


def choices(kind: ItemKind) -> list[dict[str, object]]:
    options = [
        *((verdict, None, legend.VERDICTS[verdict]) for verdict in VERDICTS[kind]),
        *((verdict, fault, legend.KINDS[fault]) for fault, verdict in FAULTS[kind].items()),
    ]
    keyed = [*zip(KEYS[: len(options)], options, strict=True), ("u", ("unsure", None, legend.VERDICTS["unsure"]))]
    return [
        {
            "key": key,
            "verdict": verdict,
            "fault": fault,
            "label": look.label,
            "outcome": legend.VERDICTS[verdict].outcome,
        }
        for key, (verdict, fault, look) in keyed
    ]


@masking.drawing(shows_secrets=False)
def sheets(trace: Trace, items: Sequence[Item], reviewer: str | None) -> list[dict[str, Any]]:
    with trace.database.lease():
        masking.include_secrets_of(trace)
        found = cases.of_items(trace, items, queues.hidden_from(trace.database, reviewer))
        evidence, checked = _Evidence(trace, items), checks(trace, found)
    return [
        case.item.model_dump()
        | {
            "text": masked(case.item.text),
            "isMasked": masked(case.item.text) != case.item.text,
            "before": masked(case.item.before),
            "look": legend.ITEMS[case.item.kind]._asdict(),
            "address": case.item.address,
            "choices": choices(case.item.kind),
            "messages": evidence.messages(case.item),
            "facts": [(heading, masked(text)) for heading, text in evidence.facts(case.item)],
            "hasGold": case.item.kind == "answer" and case.item.ref in evidence.gold,
            "own": [label.opinion() for label in case.labels if label.author == reviewer],
            "verdicts": render("opinions", case=case, check=checked.get(case.item.address)),
        }
        for case in found
    ]


class _Evidence:
    """All that some items rest on, read at once."""

    def __init__(self, trace: Trace, items: Sequence[Item]) -> None:
        self._answers = trace.answers_to([item.ref for item in items if item.kind in ("answer", "gold")])
        self.gold = {gold.question: gold for gold in trace.gold().answers} if self._answers else {}
        self._made = trace.made_at([item.step for item in items if item.kind == "message"])
        self._decisions = trace.decisions([item.ref for item in items if item.kind == "update"])
        self._facts = trace.facts({version for item in items for version in self._versions(item)})
        said = trace.messages({id for item in items for id in self._cited(item)})
        self._step_of = {id: step for id, (step, _) in said.items()}
        self._dialogue = trace.messages_near({*self._step_of.values(), *(item.step for item in items)}, AROUND)

    def messages(self, item: Item) -> list[dict[str, object]]:
        """Those that it rests on, and those around them. An answer is not shown what was said after it."""
        cited = {self._step_of[id] for id in self._cited(item) if id in self._step_of}
        last = item.step if item.kind in ("answer", "gold") else item.step + AROUND
        near = {step for centre in cited or {item.step} for step in range(centre - AROUND, centre + AROUND + 1)}
        return [
            _message(self._dialogue[step], self._spans(item)) | {"cited": step in cited}
            for step in sorted(near)
            if step in self._dialogue and step <= last and self._dialogue[step].text
        ]

    def facts(self, item: Item) -> list[tuple[str, str]]:
        """What else a reviewer needs, each with its heading."""
        match item.kind:
            case "message":
                return [("Stored", text) for text in self._made.get(item.step, ["Nothing."])]
            case "update" if event := self._decisions.get(item.ref):
                return [("Why", event.reason)] if event.reason else []
            case "answer":
                gold = [("Gold", gold.answer or "There is no answer.")] if (gold := self.gold.get(item.ref)) else []
                return [*gold, ("Context", self._answers[item.ref].context or "It was empty.")]
            case _:
                return []

    def _versions(self, item: Item) -> Sequence[str]:
        if item.kind == "answer":
            return self._answers[item.ref].cited
        if item.kind == "update" and (event := self._decisions[item.ref]).type == "superseded":
            return [event.old, event.new]
        return [item.ref] if item.kind in ("unit", "update") else []

    def _spans(self, item: Item) -> list[Span]:
        return [span for version in self._versions(item) for span in self._facts[version].sources[-MOST_SOURCES:]]

    def _cited(self, item: Item) -> list[str]:
        gold = self.gold.get(item.ref) if item.kind in ("answer", "gold") else None
        own = [item.ref] if item.kind == "message" else [span.message for span in self._spans(item)]
        return [*own, *(gold.evidence if gold else ())]


def _message(message: Message, spans: Sequence[Span]) -> dict[str, object]:
    return message.model_dump(include={"id", "speaker", "role"}) | {
        "text": masked(message.text),
        "when": format_moment(message.at) if message.at else "",
        "sources": [(span.start, span.end) for span in spans if span.message == message.id],
    }
