"""Refusing a fork that would only repeat its parent. The Fork page does; the CLI and the Python API make such forks."""

from memcore.model.edits import Edit
from memcore.model.errors import InputError
from memcore.model.run import Settings
from memcore.model.text import single_spaced
from memcore.store.reading import Trace


def refuse(trace: Trace, edit: Edit | None, step: int | None, settings: Settings) -> None:
    if settings != trace.run.settings:
        return
    if edit:
        if reason := _why_unchanged(trace, edit):
            raise InputError(f"{reason}, so the fork would be the same as this run. Change the text first.")
    elif settings.system or not trace.run.as_of(step or 1).is_imported:  # or else our pipeline takes over
        raise InputError("These are the run's own settings, so the fork would be the same. Change one first.")


def _why_unchanged(trace: Trace, edit: Edit) -> str | None:
    def is_the_same(text: str) -> bool:
        return single_spaced(text).strip() == single_spaced(edit.text).strip()

    if edit.action == "correct_unit":
        unit = trace.units_by_id().get(edit.target)
        return "The unit already says that" if unit and is_the_same(unit.text) else None
    if not (said := trace.messages([edit.target]).get(edit.target)):
        return None
    step, message = said
    if edit.action == "edit_message" and is_the_same(message.text):
        return "The message already says that"
    if edit.action == "add_unit" and any(is_the_same(unit.text) for unit in trace.units(step, first=step)):
        return "This step already stored that"
    return None
