"""Fork: what if this step had gone differently?"""

import streamlit as st

from memcore.fronts.dashboard import llm_form, session, switching, system_form, work
from memcore.fronts.dashboard.ask import carrying
from memcore.fronts.dashboard.components import show, show_error
from memcore.fronts.dashboard.fork import fork_form
from memcore.fronts.html import forking
from memcore.model.edits import Edit
from memcore.model.errors import InputError
from memcore.model.run import Settings
from memcore.services.forking import unchanged
from memcore.services.workspace import start_fork

show("fork_title")
run_column, step_column = st.columns([2, 5], gap="medium", vertical_alignment="center")
with run_column, session.catalogue().lease():
    trace = session.pick_run()
run = trace.run
possible = fork_form.possible_edits(run)  # outside the lease, since it may start the run's system

with session.catalogue().lease():
    fork_form.redirect_to_message(trace, possible)
    target_step = forking.step_of(st.query_params.get("target", ""), trace, st.query_params.get("action"))
    step = target_step or session.number("step", 1, run.steps, default=1)
    session.set_parameters(step=step)
    keep = session.bound("step", step, resets=["target", "text", "other"])
    with step_column, st.container(horizontal=True, vertical_alignment="center"):
        st.text("Fork at step")
        st.number_input("Step", 1, run.steps, label_visibility="collapsed", width=150, **keep)
    near, made = forking.around(trace, step), trace.units(step, first=step)
    options = forking.within(forking.options(trace, near, step), possible)

if not system_form.may_run(run):
    system_form.show_why_not(run)
context, choice, form = st.columns([4, 4, 5], gap="medium")
with choice:
    change = fork_form.pick_change(run, options)
with context:
    said = {at: near.script[at] for at in range(step - 3, step + 2) if at in near.script}
    show("fork_step", run=run, step=step, said=said, made=made, goes_on=change not in (None, fork_form.SYSTEM))
if not change:
    st.stop()
with form, st.container(border=True):
    st.markdown("**The change**")
    edit: Edit | None
    settings: Settings | None
    if action := next((each for each in options.targets if each == change), None):
        edit, settings, first = fork_form.edit(action, options, near), run.settings, None
        llm_form.connection(run)
    else:
        settings = fork_form.through_a_system(run) if change == fork_form.SYSTEM else fork_form.settings(run)
        edit, first = None, fork_form.first_step(run, settings, step)
    can_run = settings and session.can_change()
    if st.button("Run the fork", type="primary", icon=":material/fork_right:", disabled=not can_run) and settings:
        workspace = session.workspace()
        try:
            unchanged.refuse(trace, edit, first, settings)
            fork = start_fork(workspace, run.id, edit, first, settings)
        except InputError as error:
            show_error(error)
        else:
            carrying.keep_question(trace)
            work.finish(workspace, [fork, run])
            switching.go_to("compare", run=fork.id)
with form:
    carrying.show_question()
    if session.can_change():
        show("fork_next")
    else:
        st.caption("This MemLens is read-only, so no fork can be made.")
