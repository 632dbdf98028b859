"""The fields for one change at one step."""

import streamlit as st

from memcore.fronts.dashboard import session, settings_form
from memcore.fronts.html import forking
from memcore.fronts.html.forking import Options
from memcore.fronts.html.masking import masked
from memcore.model.edits import ON_A_MESSAGE, WITH_OTHER, Action, Edit
from memcore.model.run import BUDGET_RANGE, Run, Settings
from memcore.model.snapshot import Snapshot

SETTINGS = "settings"


def pick_action(options: Options) -> Action | None:
    """Draws the choice of what to change. Returns None if that is the settings."""
    labels = {
        **{str(action): forking.ACTIONS[action] for action in options.targets},
        SETTINGS: "Change a setting, a prompt or the engine",
    }
    session.warn_if_unknown("action", labels, "The change in this link cannot be made at this step. Choose one.")
    chosen = session.choice("action", labels, default=next(iter(labels)))
    keep = session.bound("action", chosen, resets=["target", "text", "other"])
    st.radio("What to change", labels, format_func=labels.__getitem__, **keep)
    return next((action for action in options.targets if action == chosen), None)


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
    return settings_form.fields(run.settings.model_copy(update={"budget": budget}))
