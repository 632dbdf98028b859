"""Annotate's view for tuning a judge on the team's labels."""

import streamlit as st

from memcore.fronts.dashboard import session, work
from memcore.fronts.dashboard.components import show, show_link
from memcore.model.run import Run
from memcore.services.judges import Judges


def tuning(run: Run) -> None:
    judges = Judges(session.workspace())
    tuned, missing = judges.tuned(), judges.why_not_tune()
    with st.container(width=900):
        st.text(
            "Train the local judge on from the settled labels on memories, in all runs. Some conversations are kept "
            "aside, to try the old judge and the new one on. It takes about a minute for every 50 labels."
        )
        if missing:
            st.info(missing)
        if st.button(
            "Tune a judge", type="primary", icon=":material/tune:", disabled=bool(missing) or work.is_busy_with(run)
        ):
            work.jobs().start(session.workspace(), run, audit=False, tune=True)
            st.rerun()
        work.show_jobs()
        for judge in reversed(tuned):
            show("tuned_judge", key=f"tuned-{judge.name}", judge=judge)
            if judge.adopted:
                show_link(f"Audit this run with {judge.name} →", "errors", run=run.id, view="judges")
            elif st.button(f"Adopt {judge.name}", icon=":material/check:"):
                judges.adopt(judge.name)
                st.rerun()
