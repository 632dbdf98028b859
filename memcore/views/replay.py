"""What the player needs in order to step through part of a run inside the browser."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from memcore.model.conversation import Message, Question
from memcore.model.events import Added, Dropped, Event, Extracted, Merged, Superseded
from memcore.model.text import format_day
from memcore.model.units import Unit
from memcore.store.reading import Trace
from memcore.views.answers import funnel
from memcore.views.legend import OUTCOME_OF_EVENT
from memcore.views.markup import render
from memcore.views.segments import highlight

REACH = 60
"""How many steps are sent on each side of the one that is wanted."""


def first_interesting_step(trace: Trace) -> int:
    return trace.event_steps().get("added", [1])[0]


def window(trace: Trace, around: int) -> dict[str, Any]:
    """The steps near `around` as HTML, with the units and the timeline of the whole run."""
    run = trace.run
    first, last = max(1, around - REACH), min(run.steps, around + REACH)
    with trace.database.lease():
        script, events, answers = trace.script(first, last), trace.events(first, last), trace.answers(first, last)
        units = {unit.id: unit for unit in trace.units()}
        event_steps, day = trace.event_steps(), trace.day(first)

    steps = []
    for number, item in script.items():
        shared = {"run": run, "number": number, "units": units}
        if isinstance(item, Question):
            answer = answers[item.id]
            turn = render("question_turn", question=item, answer=answer)
            panel = render("question_step", answer=answer, funnel=funnel(answer), **shared)
        else:
            day = item.day
            marks = highlight(item.text, _marks(item, events[number], units))
            turn = render("message_turn", message=item, segments=marks)
            panel = render("message_step", message=item, events=list(_with_scores(events[number])), **shared)
        steps.append({"turn": turn, "panel": panel, "day": format_day(day) if day else ""})

    marked = {OUTCOME_OF_EVENT[kind]: found for kind, found in event_steps.items() if kind in OUTCOME_OF_EVENT}
    return {
        "run": run.id,
        "total": run.steps,
        "first": first,
        "steps": steps,
        "marks": {outcome: sorted(set(found)) for outcome, found in marked.items() if outcome != "dropped"},
        "units": [_listed(unit, units) for unit in units.values()],
    }


def origin(unit: Unit, units: Mapping[str, Unit]) -> str:
    """The outcome that made this version."""
    parents = unit.version.parents
    if not parents:
        return "added"
    return "merged" if units[parents[0]].status == "merged" else "updated"


def _listed(unit: Unit, units: Mapping[str, Unit]) -> dict[str, object]:
    return {
        "id": unit.id,
        "text": unit.text,
        "from": unit.version.step,
        "until": unit.ending.step if unit.ending else None,
        "outcome": origin(unit, units),
    }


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
