"""Resolves an edit into the step at which it acts, and what changes there."""

from dataclasses import dataclass, replace

from memcore.formats.builder import MAX_MESSAGE_CHARACTERS
from memcore.language import secrets
from memcore.memory.external.assembly import Assembler
from memcore.model.conversation import Message
from memcore.model.edits import ON_A_MESSAGE, WITH_TEXT, Consolidate, Decide, Edit, Insert, Override, Reword, Tend
from memcore.model.errors import InputError
from memcore.model.events import Combined
from memcore.model.history import Operation
from memcore.model.run import Step
from memcore.model.snapshot import Snapshot
from memcore.model.text import shorten, well_formed
from memcore.model.units import Span, Unit
from memcore.services.forking import facts
from memcore.store.reading import Trace

MAX_UNIT_CHARACTERS = 2_000


@dataclass(frozen=True)
class ResolvedEdit:
    step: int
    summary: str
    message: Message | None = None
    """The message that replaces the one at that step."""
    override: Override | None = None
    amendment: Step | None = None
    """Another system's step cannot be rerun, so the step is kept and this amendment is added to it."""


def resolve(edit: Edit, trace: Trace, run: Snapshot) -> ResolvedEdit:
    text = well_formed(edit.text).strip()
    limit = MAX_UNIT_CHARACTERS if edit.action.endswith("unit") else MAX_MESSAGE_CHARACTERS
    if edit.action in WITH_TEXT and not 0 < len(text) <= limit:
        raise InputError(f"The text must have from 1 to {limit:,} characters.")
    if edit.action not in ON_A_MESSAGE:
        return _resolve_unit_edit(edit, text, trace, run)
    if edit.target not in run.step_of:
        raise InputError(f'Run {trace.run.id} has no message "{edit.target}".')
    message = run.messages[step := run.step_of[edit.target]]
    if edit.action == "consolidate":
        return ResolvedEdit(step, "Consolidated", override=Consolidate(message=message.id))
    if edit.action == "remove_message":
        gone = message.model_copy(update={"role": "log", "text": ""})
        return ResolvedEdit(step, f"Removed the message {_quote(message.text)}", message=gone)
    if edit.action == "edit_message":
        if message.role == "log":
            raise InputError(f"Nothing was said at step {step}, so there is nothing to edit.")
        edited = message.model_copy(update={"text": text})
        return ResolvedEdit(step, f"Edited a message to {_quote(text)}", message=edited)
    return _insertion(edit, text, message, trace, run)


def _insertion(edit: Edit, text: str, message: Message, trace: Trace, run: Snapshot) -> ResolvedEdit:
    step = run.step_of[message.id]
    if edit.action == "add_unit":
        fact = facts.written_in(run, text, (Span(message=message.id, start=0, end=len(message.text)),))
    elif (start := message.text.find(text)) >= 0:
        span = Span(message=message.id, start=start, end=start + len(text))
        fact = facts.by_rule(span, run) or facts.quoted(span, run)
    else:
        raise InputError(f'The message "{message.id}" does not have the words {_quote(text)}.')
    summary = f"{'Kept' if edit.action == 'keep' else 'Added'} {_quote(fact.text)}"
    insert = Insert(message=message.id, fact=fact, was_dropped=edit.action == "keep")
    if trace.run.as_of(step).is_imported and trace.events(step, step).get(step):
        added = Operation(action="add", text=fact.text, sources=(message.id,))
        return replace(_amended(trace, step, summary, added), override=insert)  # for later forks that begin earlier
    return ResolvedEdit(step, summary, override=insert)


def _resolve_unit_edit(edit: Edit, text: str, trace: Trace, run: Snapshot) -> ResolvedEdit:
    unit = _unit(edit.target, trace, run)
    if edit.action != "pin" and isinstance(trace.decisions([unit.id]).get(unit.id), Combined):
        raise InputError("Consolidation made that unit. Change one of its parts, or pin one to keep it apart.")
    step, is_removed = unit.version.step, edit.action == "remove_unit"
    if edit.action == "pin":
        step = unit.ending.step if unit.status == "pruned" and unit.ending else step
        pin = Tend(message=run.messages[step].id, text=unit.text, action="pin")
        return ResolvedEdit(step, f"Pinned {_quote(unit.text)}", override=pin)
    if edit.action not in ("correct_unit", "remove_unit"):
        return _override_decision(edit, unit, trace, run)
    summary = f"Removed {_quote(unit.text)}" if is_removed else f"Corrected {_quote(unit.text)} to {_quote(text)}"
    fact = None if is_removed else facts.written_in(run, text, unit.sources)
    of_merge = len(unit.version.parents) > 1
    reword = Reword(message=run.messages[step].id, text=unit.text, fact=fact, of_merge=of_merge)
    if (then := trace.run.as_of(step)).is_imported:
        action = Operation(action="delete" if is_removed else "correct", previous=unit.text, text=text)
        # A system that is run again has to be told of the change.
        return replace(_amended(trace, step, summary, action), override=reword if then.is_driven else None)
    return ResolvedEdit(step, summary, override=reword)


def _override_decision(edit: Edit, unit: Unit, trace: Trace, run: Snapshot) -> ResolvedEdit:
    """Overrides a synthesis decision. A merge is identified by its incoming fact."""
    step, parents = unit.version.step, unit.version.parents
    if not (then := trace.run.as_of(step)).can_override_decisions:
        raise InputError(f"{then.system} made that decision, so it cannot be made again. Add or remove a unit.")
    incoming = run.units[parents[1]] if len(parents) > 1 else unit
    stored = _stored_counterpart(incoming, run) if edit.action == "keep_apart" else _unit(edit.other, trace, run)
    if not stored:
        raise InputError(f"{_quote(unit.text)} was added as it is, so there is nothing to keep it apart from.")
    order = list(run.units)
    came_just_before = stored.version.step == step and order.index(stored.id) < order.index(incoming.id)
    if not (stored.is_live_at(step - 1) or came_just_before):
        raise InputError(f"{_quote(stored.text)} was not in memory when {_quote(incoming.text)} came.")
    new, old = _quote(incoming.text), _quote(stored.text)
    action, summary = {
        "keep_apart": ("add", f"Kept {new} apart from {old}"),
        "merge": ("merge", f"Merged {new} with {old}"),
        "replace": ("change", f"Replaced {old} with {new}"),
    }[edit.action]
    decision = {"message": run.messages[step].id, "text": incoming.text, "action": action, "stored": stored.text}
    return ResolvedEdit(step, summary, override=Decide.model_validate(decision))


def _stored_counterpart(incoming: Unit, run: Snapshot) -> Unit | None:
    """The stored unit that a new fact was merged with, replaced, or was found to be older than."""
    if incoming.version.parents:
        return run.units[incoming.version.parents[0]]
    ending = incoming.ending
    if not ending or ending.step != incoming.version.step or not ending.successor:
        return None
    successor = run.units[ending.successor]
    return run.units[successor.version.parents[0]] if ending.status == "merged" else successor


def _amended(trace: Trace, step: int, summary: str, change: Operation) -> ResolvedEdit:
    then = trace.snapshot(step)
    return ResolvedEdit(step + 1, summary, amendment=Assembler(then).amend(then.messages[step], change))


def _unit(id: str, trace: Trace, run: Snapshot) -> Unit:
    if id not in run.units:
        raise InputError(f'Run {trace.run.id} has no unit "{id}". A unit\'s id looks like u3.2.')
    return run.units[id]


def _quote(text: str) -> str:
    return f"“{shorten(secrets.mask(text), 90)}”"
