"""What the player needs in order to step through part of a run inside the browser."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from memcore.fronts.html import findings as finding_views
from memcore.fronts.html.answers import funnel
from memcore.fronts.html.findings import Shown
from memcore.fronts.html.legend import KINDS, OUTCOME_OF_EVENT
from memcore.fronts.html.markup import render
from memcore.fronts.html.masking import masked
from memcore.fronts.html.segments import highlight
from memcore.fronts.html.units import input_messages
from memcore.model.conversation import Message, Question
from memcore.model.events import Added, Dropped, Event, Extracted, Merged, Superseded
from memcore.model.text import format_day
from memcore.model.units import Brief, Unit
from memcore.services.traces import TraceView

WINDOW_RADIUS = 60
"""How many steps are sent on each side of the one that is wanted."""
UNITS_SENT = 300
"""Of the units that are live all through those steps, only the newest are sent until someone searches."""


def first_interesting_step(trace: TraceView) -> int:
    return trace.event_steps().get("added", [1])[0]


def window(trace: TraceView, around: int, *, searching: bool = False) -> dict[str, Any]:
    """The steps near `around` as HTML, with the units so far, and the timeline of the whole run."""
    run = trace.run
    first, last = max(1, around - WINDOW_RADIUS), min(run.steps, around + WINDOW_RADIUS)
    last_imported = run.last_imported_step
    with trace.lease():
        script, events, answers = trace.script(first, last), trace.events(first, last), trace.answers(first, last)
        units, briefs = trace.units_by_id(), trace.briefs(max(last, last_imported))
        event_steps, day = trace.event_steps(), trace.day(first)
        findings = [f for f in trace.findings() if f.kind != "doubtful_gold"]
        made = [units[unit.id] for unit in briefs if first <= unit.step <= min(last, last_imported)]
        said = trace.messages({span.message for unit in made for span in unit.sources})
        unmatched = {unit.version.step: input_messages(trace, unit) for unit in made if not unit.sources}
        made_calls = trace.calls(first, last)
        nearby = finding_views.show_all(trace, [f for f in findings if first <= f.step <= last], units)

    steps, ends = [], sorted({step for some in event_steps.values() for step in some})
    later_marks = _imported_marks([unit for unit in briefs if first <= unit.step <= last_imported], units)
    for number, item in script.items():
        found = [shown for shown in nearby if shown.finding.step == number]
        shared: dict[str, object] = {"run": run.as_of(number), "number": number, "units": units, "findings": found}
        shared["calls"] = [call for call in made_calls if call.first_step <= number <= call.last_step]
        shared["call"] = unmatched.get(number, [])
        shared["failures"] = [event for event in events.get(number, []) if event.type == "failed"]
        shared["rebuilds"] = [event for event in events.get(number, []) if event.type == "noted" and event.differs_at]
        shared |= {"batch": _batch_of(number, ends), "failed_steps": event_steps.get("failed", [])}
        if isinstance(item, Question):
            answer = answers[item.id]
            marks = finding_views.marked(answer.text, [shown.finding for shown in found])
            turn = render("question_turn", question=item, segments=marks)
            panel = render("question_step", question=item.id, answer=answer, funnel=funnel(answer), **shared)
        else:
            day = item.day
            marks = highlight(
                item.text,
                later_marks.get(item.id) or _marks(item, events.get(number, []), units),
                over=_fault_marks(item, found),
            )
            turn = render("message_turn", run=run.as_of(number), message=item, segments=marks)
            panel = render(
                "message_step", message=item, said=said, events=list(_with_scores(events.get(number, []))), **shared
            )
        steps.append({"turn": turn, "panel": panel, "day": format_day(day) if day else ""})

    marked: dict[str, list[int]] = {}
    for kind in sorted(event_steps.keys() & OUTCOME_OF_EVENT.keys() - {"dropped"}):
        marked.setdefault(OUTCOME_OF_EVENT[kind], []).extend(event_steps[kind])
    for finding in findings:
        marked.setdefault(KINDS[finding.kind].outcome, []).append(finding.step)
    timeline = {outcome: sorted(set(at)) for outcome, at in marked.items()}
    flags = finding_views.by_version(findings, units, run.steps)
    listed = [unit for unit in briefs if unit.step <= last and not (unit.until and unit.until <= first)]
    unchanged = [unit.id for unit in listed if unit.step < first and not (unit.until and unit.until <= last)]
    unsent = set() if searching else set(unchanged[:-UNITS_SENT])
    return {
        "run": run.id,
        "total": run.steps,
        "first": first,
        "steps": steps,
        "marks": timeline,
        "jumps": timeline | {"finding": sorted({finding.step for finding in findings})},
        "badges": {kind: render("flag", finding=f) for kind, f in {f.kind: f for f in findings}.items()},
        "flags": {id: {finding.kind: finding.step for finding in reversed(own)} for id, own in flags.items()},
        "units": [(u.id, masked(u.text), u.step, u.until, _outcome(u)) for u in listed if u.id not in unsent],
        "storeIds": {u.id: masked(u.foreign_id) for u in listed if u.foreign_id and u.id not in unsent},
        "unsent": len(unsent),
    }


def _batch_of(step: int, ends: Sequence[int]) -> range:
    """The steps that another system was given together with `step`. Only the last of them has events."""
    if (position := bisect_left(ends, step)) == len(ends):
        return range(0)
    return range(ends[position - 1] + 1 if position else 1, ends[position] + 1)


def _outcome(unit: Brief) -> str:
    """The outcome that made this version."""
    return {"merged": "merged", "superseded": "updated"}.get(unit.parent_status or "", "added")


def _with_scores(events: Sequence[Event]) -> Iterator[tuple[Event, Extracted | None]]:
    """Each event, and for a decision also the extraction that it is about."""
    extracted = None
    for event in events:
        if isinstance(event, Extracted):
            extracted = event
        else:
            yield event, extracted if isinstance(event, Added | Merged | Superseded) else None


def _marks(message: Message, events: Sequence[Event], units: Mapping[str, Unit]) -> Iterator[tuple[int, int, str]]:
    for event, extracted in _with_scores(events):
        if extracted:
            spans = units[extracted.version].sources
            yield from ((s.start, s.end, OUTCOME_OF_EVENT[event.type]) for s in spans if s.message == message.id)
        elif isinstance(event, Dropped) and event.span.message == message.id:
            yield event.span.start, event.span.end, "dropped"


def _imported_marks(made: Sequence[Brief], units: Mapping[str, Unit]) -> dict[str, list[tuple[int, int, str]]]:
    """Highlights by message id. Another system reads in batches, so it may store words some steps later."""
    marks: dict[str, list[tuple[int, int, str]]] = {}
    for unit in made:
        kind = _outcome(unit) + " inferred" * units[unit.id].version.fact.inferred
        for span in units[unit.id].sources:
            marks.setdefault(span.message, []).append((span.start, span.end, kind))
    return marks


def _fault_marks(message: Message, findings: Sequence[Shown]) -> Iterator[tuple[int, int, str]]:
    """The words of this message that a finding cites as evidence."""
    for shown in findings:
        kind = f"fault {KINDS[shown.finding.kind].outcome}"
        yield from ((span.start, span.end, kind) for span in shown.finding.evidence[:1] if span.message == message.id)
