"""The button on Runs that invents a history."""

import streamlit as st

from memcore.fronts.dashboard import session, work
from memcore.model.run import Settings
from memcore.services.workspace import open_runs

LENGTHS = (10_000, 30_000, 100_000, 300_000, 1_000_000)


def form() -> None:
    with st.popover("Generate a long history", icon=":material/casino:"), st.form("generate", border=False):
        st.caption("An invented user's history, with gold memories and questions, as a stress test.")
        tokens = st.select_slider("Tokens", LENGTHS, format_func="{:,}".format)
        seed = st.number_input("Seed", 0, 10**9, help="Each seed gives a different history.")
        audit = st.checkbox("Then look for errors", value=True, help="One to three minutes for every 100 memories.")
        if st.form_submit_button("Generate and replay", type="primary"):
            from memcore.lab.generating import generate

            with st.spinner("Writing…"):
                [run] = open_runs(session.workspace(), [generate(tokens, seed)], Settings())
            work.jobs().start(session.workspace(), run, audit=audit)
            st.rerun()
