"""What can be changed at a step, and the addresses that open the Fork page on a change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from memcore.model.conversation import Gold
from memcore.model.edits import ON_A_MESSAGE, Action, Edit
from memcore.model.events import Dropped, Merged, Pruned, Superseded
from memcore.model.findings import Finding
from memcore.model.links import link
from memcore.model.run import BUDGET_RANGE, Run
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit
from memcore.services.forking import fixes
from memcore.services.traces import TraceView

ACTIONS: dict[Action, str] = {
    "correct_unit": "Correct a unit",
    "remove_unit": "Remove a unit",
    "add_unit": "Add a unit",
    "keep": "Keep words that were dropped",
    "keep_apart": "Undo a merge or an update",
    "merge": "Merge a unit with a stored one",
    "replace": "Replace a stored unit with a new one",
    "pin": "Pin a unit, so that it is not pruned",
    "consolidate": "Consolidate after this step",
    "edit_message": "Edit the message",
    "remove_message": "Remove the message",
}
OVERRIDES = ("keep_apart", "merge", "replace")
LOOK_BACK = 200
"""Another system may store a memory this many steps after its words were said."""
MOST_STORED = 2_000
"""How many stored units are offered to merge with or to replace."""


@dataclass(frozen=True)
class Options:
    """Each action's targets at one step, by id."""

    targets: dict[Action, dict[str, str]]
    dropped: list[str]
    stored: dict[str, str]


def address(run: str, edit: Edit) -> str:
    return link("fork", run=run, **edit.model_dump())


def fix_address(run: Run, finding: Finding, units: Mapping[str, Unit], evidence: str) -> str | None:
    if finding.cause == "cut_by_budget" and (run.has_settings or run.is_driven):
        return link("fork", run=run.id, action="settings", budget=min(2 * run.settings.budget, BUDGET_RANGE[1]))
    edit = fixes.for_finding(finding, units, evidence)
    if edit and run.is_driven:
        edit = fixes.for_a_system(edit)
    if not edit or (edit.action in OVERRIDES and not run.as_of(finding.step).can_override_decisions):
        return None
    return address(run.id, edit)


def step_of(target: str, trace: TraceView, action: str | None) -> int | None:
    """The step at which to edit `target`. A message and a unit may have the same id, so `action` decides."""
    said = trace.messages([target]).get(target)
    if not (said and action in ON_A_MESSAGE) and target and (unit := trace.units_by_id().get(target)):
        return unit.ending.step if action == "pin" and unit.ending and unit.status == "pruned" else unit.version.step
    return said[0] if said else None


def around(trace: TraceView, step: int) -> Snapshot:
    """The part of the run that the Fork page needs."""
    return Snapshot(trace.script(step - LOOK_BACK, step + 1), trace.units_by_id(), {}, Gold())


def options(trace: TraceView, run: Snapshot, step: int) -> Options:
    if not (message := run.messages.get(step)):
        return Options({}, [], {})
    made = trace.units(step, first=step)
    events = trace.events(step, step).get(step, [])
    dropped = [
        message.text[e.span.start : e.span.end]
        for e in events
        if isinstance(e, Dropped) and e.span.message == message.id
    ]
    live = [unit for unit in trace.briefs(step - 1) if unit.status == "live"]
    stored = {unit.id: unit.text for unit in reversed(live[-MOST_STORED:])}
    can_override, said = trace.run.as_of(step).can_override_decisions, {message.id: message.text}
    units = {unit.id: unit.text for unit in made}
    ended = {event.version: run.units[event.version].text for event in events if isinstance(event, Pruned)}
    incoming = {unit.id: unit.text for unit in made if len(unit.version.parents) < 2 and can_override and stored}
    targets: dict[Action, dict[str, str]] = {
        "correct_unit": units,
        "remove_unit": units,
        "add_unit": said,
        "keep": said if dropped or (message.text and not can_override) else {},
        "keep_apart": {
            e.version: units[e.version] for e in events if isinstance(e, Merged | Superseded) and can_override
        },
        "merge": incoming,
        "replace": incoming,
        "pin": {**units, **ended} if trace.run.settings.consolidation or ended else {},
        "consolidate": said,
        "edit_message": said if message.text else {},
        "remove_message": said if message.text else {},
    }
    return Options({action: some for action, some in targets.items() if some}, dropped, stored)


def within(options: Options, actions: Collection[Action]) -> Options:
    return replace(options, targets={action: some for action, some in options.targets.items() if action in actions})


def message_behind(target: str, trace: TraceView, action: str) -> str | None:
    """The id of the message that an edit's target is, or came from."""
    unit = None if action in ON_A_MESSAGE else trace.units_by_id().get(target)
    if unit and unit.sources:
        return unit.sources[-1].message
    step = step_of(target, trace, action)
    return trace.script(step, step)[step].id if step else None


def suggested_wording(unit: Unit, run: Snapshot) -> str:
    """What the local engine extracts from the unit's source. For a unit that it made, that is the same text."""
    from memcore.services.forking.facts import by_rule

    is_near = unit.sources and unit.sources[-1].message in run.step_of
    fact = by_rule(unit.sources[-1], run) if is_near and len(unit.version.parents) < 2 else None
    return fact.text if fact else unit.text
