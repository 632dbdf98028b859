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
            "Fine-tune the local judge on the settled labels on memories, from all runs. Some conversations are held "
            "out, to compare the old judge with the new one. It takes about a minute for every 50 labels."
        )
        if missing:
            st.info(missing)
        if st.button(
            "Tune a judge", type="primary", icon=":material/tune:", disabled=bool(missing) or work.is_busy_with(run)
        ):
            work.jobs().start(session.workspace(), [run], audit=False, tune=True)
            st.rerun()
        work.show_jobs()
        for judge in reversed(tuned):
            show("tuned_judge", key=f"tuned-{judge.name}", judge=judge)
            if judge.adopted:
                show_link(f"Audit this run with {judge.name} →", "errors", run=run.id, view="judges")
            elif st.button(f"Adopt {judge.name}", icon=":material/check:"):
                judges.adopt(judge.name)
                st.rerun()
