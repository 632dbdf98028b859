"""The form that starts an experiment."""

import streamlit as st

from memcore.fronts.dashboard import llm_form, session, work
from memcore.fronts.dashboard.components import show_error
from memcore.fronts.html.masking import masked
from memcore.model.errors import MemLensError
from memcore.model.text import plural
from memcore.services.projects import experiments
from memcore.services.projects.experiments import Arm
from memcore.services.projects.project import Project
from memcore.services.workspace import permits_of

NO_SYSTEMS = "To offer other systems here, start MemLens with them, as in `memlens --system mem0,terse.json`."


@st.dialog("New experiment", width="medium")
def ask(project: Project) -> None:
    named = permits_of(project.workspace).named
    titles = {id: masked(system.title) for id, system in named.items()} | {experiments.OURS: "MemLens's pipeline"}
    st.text(masked(f"Each arm hears what the users of {project.name} said, and is asked their questions."))
    chosen = st.multiselect(
        "Arms", titles, format_func=titles.__getitem__, placeholder="The others are compared with the first"
    )
    if not named:
        st.caption(NO_SYSTEMS)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        users = st.number_input("Users, drawn at random", 1, value=None, placeholder="All", width=190)
        batch = st.number_input("Messages at a time", 1, value=None, placeholder="A session", width=190)
        baseline = st.checkbox("Compare with the project itself", "baseline" in st.query_params)
    if any(id in named for id in chosen):
        with st.expander("Model connection"):
            llm_form.for_a_system()
    if st.button("Start", type="primary", icon=":material/play_arrow:", disabled=len(chosen) + baseline < 2):
        try:
            arms = [Arm.of(named[id].model_copy(update={"batch": batch}) if id in named else None) for id in chosen]
            with st.spinner("Loading the systems…"):
                runs, left_out = experiments.open_arms(project, arms, users, with_baseline=baseline)
        except MemLensError as error:
            show_error(error)
            return
        work.finish(session.workspace(), runs)
        if left_out:
            st.toast(f"Left out {plural(len(left_out), 'user')} with no dialogue.", duration="long")
        session.set_parameters(baseline=baseline or None, part=None, user=None, page=None)
        st.rerun()
