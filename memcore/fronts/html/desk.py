"""What the labelling desk in the browser needs of each item.

Text that can be selected goes as JSON and not as HTML, whose parser would change line ends and thus shift offsets.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from memcore.analysis.review.cases import Case
from memcore.analysis.review.checker import Checker
from memcore.fronts.html import forking, legend, masking
from memcore.fronts.html.markup import render
from memcore.fronts.html.masking import masked
from memcore.model.conversation import Message
from memcore.model.kinds import KINDS
from memcore.model.labels import FAULTS, VERDICTS, Item, ItemKind
from memcore.model.text import format_moment
from memcore.model.units import Span
from memcore.services.forking import fixes
from memcore.services.review.evidence import Evidence
from memcore.services.review.later import later_messages
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView

KEYS = "1234567890qwyahkijl"


def chips(run: str, found: Iterable[Case]) -> dict[str, str]:
    """People's verdicts as HTML, by the item's address."""

    def fix(case: Case) -> str | None:
        edits = (fixes.for_label(label, case.item) for label in reversed(case.consensus or case.labels))
        return next((forking.address(run, edit) for edit in edits if edit), None)

    return {case.item.address: render("verdicts", case=case, fix=fix(case)).strip() for case in found}


def checks(trace: TraceView, found: Sequence[Case]) -> dict[str, str]:
    """The checker's verdicts as HTML, by the item's address."""
    return _checks(Checker.of(trace, [case.item for case in found]), found)


def _checks(checker: Checker, found: Sequence[Case]) -> dict[str, str]:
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
    outcomes = {verdict: look.outcome for verdict, look in legend.VERDICTS.items()}
    return [
        {"key": key, "verdict": verdict, "fault": fault, "label": look.label, "outcome": outcomes[verdict]}
        | {"meaning": KINDS[fault].meaning if fault else ""}
        for key, (verdict, fault, look) in keyed
    ]


@masking.scope(shows_secrets=False)
def sheets(trace: TraceView, items: Sequence[Item], reviewer: str | None) -> list[dict[str, Any]]:
    with trace.lease():
        masking.include_secrets_of(trace)
        found = Review(trace, reviewer).cases(items)
        evidence, checker = Evidence(trace, items), Checker.of(trace, items)
        later = later_messages(trace, items, checker)
    checked = _checks(checker, found)
    return [
        case.item.model_dump()
        | {
            "text": masked(case.item.text),
            "isMasked": masked(case.item.text) != case.item.text,
            "before": masked(case.item.before),
            "look": (legend.SEARCH if evidence.is_a_search(case.item) else legend.ITEMS[case.item.kind])._asdict(),
            "address": case.item.address,
            "run": trace.run.id,
            "user": masked(trace.run.conversation),
            "choices": choices(case.item.kind),
            "messages": [_message(*each, evidence.spans(case.item)) for each in evidence.messages(case.item)],
            "later": [_message(message, False, ()) for message in later.get(case.item.address, [])],
            "facts": [(heading, masked(text)) for heading, text in evidence.facts(case.item)],
            "hasGold": case.item.kind == "answer" and case.item.ref in evidence.gold,
            "own": [label.opinion() for label in case.labels if label.is_by(reviewer)],
            "verdicts": render("opinions", case=case, check=checked.get(case.item.address)),
        }
        for case in found
    ]


def _message(message: Message, cited: bool, spans: Sequence[Span]) -> dict[str, object]:
    return message.model_dump(include={"id", "speaker", "role"}) | {
        "text": masked(message.text),
        "when": format_moment(message.at) if message.at else "",
        "sources": [(span.start, span.end) for span in spans if span.message == message.id],
        "cited": cited,
    }
