"""Making a fork. It is stored unfinished, and is then resumed like any other run."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from memcore.model.conversation import Message, Transcript
from memcore.model.edits import Consolidate, Edit, Insert, Override, Tend
from memcore.model.errors import InputError
from memcore.model.events import Consolidated, Extracted, Pinned, Removed, Restored
from memcore.model.run import SPACE, Fork, Phase, Run, Settings
from memcore.model.snapshot import Snapshot
from memcore.model.systems import System
from memcore.model.text import plural
from memcore.services.forking import changes
from memcore.services.forking.changes import ResolvedEdit
from memcore.store import outline, writing
from memcore.store.reading import Trace

ONLY_FOR_ANSWERS = {"budget", "planning", "reranker", "reader"}
METHOD_FOR = {"correct_unit": "update", "remove_unit": "delete"}


def create(trace: Trace, edit: Edit | None = None, step: int | None = None, settings: Settings | None = None) -> str:
    """Returns the fork's id. Without an edit or a step, it begins where the settings can first make a difference."""
    parent = trace.run
    settings = settings or parent.settings
    with trace.database.lease():
        run = trace.snapshot()
        if edit and step is not None:
            raise InputError("An edit says where its fork begins, so give no step with it.")
        if step is not None and not 1 <= step <= parent.steps:
            raise InputError(f"Run {parent.id} has no step {step}: it has {parent.steps}.")
        change = (
            changes.resolve(edit, trace, run)
            if edit
            else ResolvedEdit(step or _first_affected(parent, run, settings), "")
        )
        start = change.step if change.amendment else _batch_start(trace, change.step)
        is_run_again = bool(settings.system) and _code(settings) != _code(parent.settings)
        if is_run_again and (edit or (step or 1) > 1):
            raise InputError("Another system has to hear the whole dialogue, so give no step or edit with it.")
        if settings.embedder != parent.settings.embedder and start > 1:
            raise InputError("Another embedder changes every unit's vector, so its fork must begin at step 1.")
        inherited = parent.fork.overrides if parent.fork else tuple(_manual_changes(trace, run, settings))
        inherited = () if is_run_again else inherited
        if change.message:  # a unit inserted at this message would point to words that are gone
            inherited = tuple(o for o in inherited if not (isinstance(o, Insert) and o.message == change.message.id))
        said = [change.summary, describe(parent.settings, settings)]
        if (before := parent.as_of(start - 1 if change.amendment else start)).is_imported and not settings.system:
            said.append(f"MemLens's pipeline takes over from {before.system}")
        fork = Fork(
            parent=parent.id,
            root=parent.root,
            step=start,
            summary="; ".join(filter(None, said)) or "No change",
            edit=edit,
            overrides=(*inherited, *filter(None, [change.override])),
            earlier=_earlier_phases(parent, start, settings),
        )
        return writing.add_fork(trace.database, fork, _transcript(trace, change.message), settings, change.amendment)


def check_edit(system: System, methods: Collection[str], edit: Edit | None) -> None:
    """Another system can be given other messages, and be told to update or delete a memory, if it has the method."""
    if not edit or edit.action in ("edit_message", "remove_message"):
        return
    if edit.action not in METHOD_FOR:
        raise InputError(f"{system.kind} decides that itself. Edit the message, or correct or remove a memory.")
    if METHOD_FOR[edit.action] not in methods:
        raise InputError(f"{system.kind} has no method {METHOD_FOR[edit.action]}(), so edit the message instead.")


def _code(settings: Settings) -> str | None:
    return settings.system.name if settings.system else None


def describe(old: Settings, new: Settings) -> str:
    def words(value: object) -> str:
        if isinstance(value, System):
            return value.title
        if isinstance(value, bool):
            return "on" if value else "off"
        return (", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)) or "none"

    def change(name: str) -> str:
        if name == "system" and new.system:
            batch = plural(new.system.batch, "message") if new.system.batch else "a session"
            return f"Run through {new.system.title}, {batch} at a time"
        if name == "prompts":
            return "Other prompts"
        return f"{name.capitalize()} {words(getattr(old, name))} → {words(getattr(new, name))}"

    return ", ".join(map(change, old.differences(new)))


def _manual_changes(trace: Trace, run: Snapshot, settings: Settings) -> Iterator[Override]:
    """The changes that a space's users asked for, which replaying the dialogue alone would not repeat."""
    for step, events in trace.events().items() if trace.run.format == SPACE else ():
        message = run.script[step].id
        for event in events:
            if isinstance(event, Extracted) and not event.score and (unit := run.units[event.version]).sources:
                yield Insert(message=message, fact=unit.version.fact, was_dropped=True)
            elif isinstance(event, Pinned):
                text = run.units[event.version].text
                yield Tend(message=message, text=text, action="pin" if event.pinned else "unpin")
            elif isinstance(event, Removed):
                yield Tend(message=message, text=run.units[event.version].text, action="forget")
            elif isinstance(event, Restored):
                yield Tend(message=message, text=run.units[event.version].text, action="restore")
            elif isinstance(event, Consolidated) and (settings.consolidation or not trace.run.settings.consolidation):
                yield Consolidate(message=message)


def _first_affected(parent: Run, run: Snapshot, settings: Settings) -> int:
    if set(settings.differences(parent.settings)) <= ONLY_FOR_ANSWERS:
        return next((step for step, _, _ in run.asked()), 1)
    return 1


def _batch_start(trace: Trace, step: int) -> int:
    """The first step of the batch that contains `step`. Another system may be given several messages at once."""
    if not trace.run.as_of(step).is_imported:
        return step
    acted = (at for steps in outline.event_steps(trace).values() for at in steps if at < step)
    return max(acted, default=0) + 1


def _earlier_phases(parent: Run, start: int, settings: Settings) -> tuple[Phase, ...]:
    """A later change of settings in the parent also happens in the fork, except to settings that the fork sets."""
    changed = {name: getattr(settings, name) for name in settings.differences(parent.settings)}
    pieces, first = [], 1
    for phase in parent.phases:
        if first < start:
            pieces.append(phase.model_copy(update={"last": min(phase.last, start - 1)}))
        if phase.last >= start and not phase.origin:
            pieces.append(phase.model_copy(update={"settings": phase.settings.model_copy(update=changed)}))
        first = phase.last + 1
    setups = [*((piece.settings, piece.origin) for piece in pieces), (settings, None)]
    return tuple(piece for piece, (own, following) in zip(pieces, pairwise(setups), strict=True) if own != following)


def _transcript(trace: Trace, changed: Message | None) -> Transcript:
    """The run's transcript, with `changed` in place of the message that has its id."""
    conversation = trace.conversation()
    messages = tuple(changed if changed and each.id == changed.id else each for each in conversation.messages)
    conversation = conversation.model_copy(update={"messages": messages})
    return Transcript(conversation=conversation, gold=trace.gold(), format=trace.run.format)
