"""The fields for one change at one step."""

from collections.abc import Collection

import streamlit as st

from memcore.fronts.dashboard import llm_form, session, settings_form, system_form
from memcore.fronts.dashboard.fork import choices
from memcore.fronts.html import forking
from memcore.fronts.html.forking import Options
from memcore.fronts.html.masking import masked
from memcore.model.edits import ON_A_MESSAGE, WITH_OTHER, Action, Edit
from memcore.model.run import BUDGET_RANGE, Run, Settings
from memcore.model.snapshot import Snapshot
from memcore.services.forking.forks import METHOD_FOR
from memcore.services.traces import TraceView

SETTINGS, SYSTEM = "settings", "system"


def possible_edits(run: Run) -> list[Action]:
    """Another system can be given other messages, and be told to update or delete a memory if it has the method."""
    if not (system := run.settings.system):
        return list(forking.ACTIONS)
    if not system_form.may_run(run):
        return []
    methods = system_form.methods(system) if session.can_change() else set(METHOD_FOR.values())
    on_units = [action for action in forking.ACTIONS if METHOD_FOR.get(action) in methods]
    return [*on_units, "edit_message", "remove_message"]


def redirect_to_message(trace: TraceView, possible: Collection[Action]) -> None:
    """A link may ask for a change that the run's system cannot make. Its message can be edited all the same."""
    action = session.choice("action", forking.ACTIONS)
    if action and possible and action not in possible:
        message = forking.message_behind(st.query_params.get("target", ""), trace, action)
        session.set_parameters(action="edit_message", target=message, text=None, other=None)
        st.toast("This system cannot be told to do that, so here is the message to edit.", duration="long")


def pick_change(run: Run, options: Options) -> str | None:
    """Draws the choice of what to change: an action, SETTINGS or SYSTEM. Returns None if nothing can be."""
    labels = {str(action): forking.ACTIONS[action] for action in options.targets} | _other_changes(run)
    if not labels:
        return None
    if system_form.may_run(run):
        session.warn_if_unknown("action", labels, "The change in this link cannot be made at this step. Choose one.")
    chosen = session.choice("action", labels, default=next(iter(labels)))
    choices.draw(labels, chosen)
    if not system_form.named() and run.has_dialogue and not run.is_driven and session.can_change():
        st.caption(system_form.HOW_TO_NAME_ONE)
    return chosen


def _other_changes(run: Run) -> dict[str, str]:
    labels, own = {}, run.settings.system
    if not own:
        labels[SETTINGS] = "Change a setting, a prompt or the engine"
    elif session.can_change() and system_form.may_run(run) and "answer" not in system_form.methods(own):
        labels[SETTINGS] = "Change the token budget of answers"
    if run.has_dialogue and (kinds := {system.kind for system in system_form.named().values()}):
        # A kind is a class's name, so it has no markup but underscores.
        through = kinds.pop().replace("_", r"\_") if len(kinds) == 1 else "another system"
        labels[SYSTEM] = "Use another configuration or system" if own else f"Run the dialogue again through {through}"
    return labels


def edit(action: Action, options: Options, run: Snapshot) -> Edit:
    targets = options.targets[action]
    if st.query_params.get("action") == action:
        session.warn_if_unknown("target", targets, "The target in this link is not at this step. Check the selection.")
    target = session.choice("target", targets) or next(iter(targets))
    if action not in ON_A_MESSAGE:
        keep = session.bound("target", target, resets=["text"])
        st.selectbox("The unit", targets, format_func=lambda id: f"{masked(targets[id])} ({id})", **keep)
    given, text, other = st.query_params.get("text"), "", ""
    if action == "keep" and options.dropped:
        passages = list(dict.fromkeys(filter(None, [given, *options.dropped])))
        text = st.selectbox("The words", passages, format_func=masked)
    elif action == "correct_unit":
        text = st.text_area("Corrected text", given or forking.suggested_wording(run.units[target], run))
    elif action == "add_unit":
        text = st.text_area("The unit", given or "", placeholder="One fact, in the third person")
    elif action in ("keep", "edit_message"):
        text = st.text_area("The words", given or targets[target], height=160)
    elif action in WITH_OTHER:
        ids = list(options.stored)
        session.warn_if_unknown("other", ids, "The stored unit in this link is not in memory here. Choose one.")
        position = ids.index(session.choice("other", ids) or ids[0])
        other = st.selectbox("The stored unit", ids, position, lambda id: f"{masked(options.stored[id])} ({id})")
    return Edit(action=action, target=target, text=text, other=other)


def settings(run: Run) -> Settings | None:
    budget = session.number("budget", *BUDGET_RANGE, default=run.settings.budget)
    base = run.settings.model_copy(update={"budget": budget})
    if not run.is_driven:
        return settings_form.fields(base)
    chosen = settings_form.for_our_reader(base)
    llm_form.connection(run)
    return chosen


def through_a_system(run: Run) -> Settings:
    chosen = run.settings.model_copy(update={"system": system_form.pick_for_fork(run)})
    llm_form.for_a_system()
    return chosen


def first_step(run: Run, chosen: Settings | None, step: int) -> int | None:
    """Draws the choice of where new settings begin. None is the first step that they affect."""
    before, after = run.settings.system, chosen.system if chosen else None
    if after and not (before and before.name == after.name):
        st.text(f"{after.title} starts with an empty memory, and is given the whole dialogue.")
        return None
    return step if step > 1 and st.toggle(f"Only from step {step} on", value=True) else None
