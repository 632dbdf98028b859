"""The ways to get a run that need no file: a live memory, an invented history, and the demos."""

import streamlit as st

from memcore.fronts.dashboard import space_views
from memcore.fronts.dashboard.session import workspace
from memcore.fronts.dashboard.work import jobs
from memcore.lab import demo
from memcore.model.run import Settings
from memcore.services.workspace import open_runs

GENERATED_LENGTHS = (10_000, 30_000, 100_000, 300_000, 1_000_000)


def draw(*, has_runs: bool) -> None:
    space_views.open_form()
    _generator_form()
    if not has_runs:
        st.button("Load the demo", on_click=demo.install_both, args=[workspace()])


def _generator_form() -> None:
    with st.popover("Generate a long history", icon=":material/casino:"), st.form("generate", border=False):
        st.caption("An invented user's history, with gold memories and questions, as a stress test.")
        tokens = st.select_slider("Tokens", GENERATED_LENGTHS, format_func="{:,}".format)
        seed = st.number_input("Seed", 0, 10**9, help="Each seed gives a different history.")
        audit = st.checkbox("Then look for errors", value=True, help="Up to about a minute for every 100 memories.")
        if st.form_submit_button("Generate and replay", type="primary"):
            from memcore.lab.generating import generate

            with st.spinner("Writing…"):
                [run] = open_runs(workspace(), [generate(tokens, seed)], Settings())
            jobs().start(workspace(), [run], audit=audit)
            st.rerun()
