"""Fork: what if this step had gone differently?"""

import streamlit as st

from memcore.fronts.dashboard import llm_form, session, work
from memcore.fronts.dashboard.components import page_path, show
from memcore.fronts.dashboard.fork import fork_form
from memcore.fronts.html import forking
from memcore.services.workspace import start_fork

with session.catalogue().lease():
    run_column, step_column = st.columns([2, 5], gap="medium", vertical_alignment="center")
    with run_column:
        trace = session.pick_run()
    run = trace.run
    target_step = forking.step_of(st.query_params.get("target", ""), trace, st.query_params.get("action"))
    step = target_step or session.number("step", 1, run.steps, default=1)
    session.set_parameters(step=step)
    keep = session.bound("step", step, resets=["target", "text", "other"])
    with step_column, st.container(horizontal=True, vertical_alignment="center"):
        st.text("Fork at step")
        st.number_input("Step", 1, run.steps, label_visibility="collapsed", width=150, **keep)
    near, made = forking.around(trace, step), trace.units(step, first=step)
    options = forking.options(trace, near, step)

context, choice, form = st.columns([4, 3, 5], gap="large")
with context:
    said = {at: near.script[at] for at in range(step - 2, step + 2) if at in near.script}
    show("fork_step", run=run, step=step, said=said, made=made)
with choice:
    action = fork_form.pick_action(options)
with form:
    edit = fork_form.edit(action, options, near) if action else None
    settings = run.settings if action else fork_form.settings(run)
    if action:
        llm_form.connection(run)
    from_here = not action and step > 1 and st.toggle(f"Only from step {step} on", value=True)
    if st.button(
        "Run the fork", type="primary", icon=":material/fork_right:", disabled=not (settings and session.can_change())
    ):
        workspace = session.workspace()
        fork = start_fork(workspace, run.id, edit, step if from_here else None, settings)
        work.finish(workspace, [fork, run])
        st.switch_page(page_path("compare"), query_params={"run": fork.id})
    st.caption(
        "This run stays as it is. The fork reuses its earlier steps, and is then audited and compared with it."
        if session.can_change()
        else "This MemLens is read-only, so no fork can be made."
    )
