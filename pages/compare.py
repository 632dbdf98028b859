"""Compare: did the change help?"""

import streamlit as st

from memcore.analysis.compare.comparison import compare
from memcore.fronts.dashboard import session, work
from memcore.fronts.dashboard.compare import compare_views, experiment_view, project_view

VIEWS = {"summary": "Summary", "units": "Units", "sweep": "Sweep", "projects": "Projects", "experiments": "Experiments"}
PROJECT_VIEWS = {"projects": project_view, "experiments": experiment_view}
OF_PROJECTS = ["page", "project", "base", "by", "first", "second", "part", "user", "only", "baseline"]

bar = st.container(horizontal=True, vertical_alignment="center")
wanted = st.query_params.get("view", "")
if of_projects := PROJECT_VIEWS.get(wanted):
    with bar:
        picked = of_projects.pick()
        st.space("stretch")
        session.segments("view", VIEWS, resets=OF_PROJECTS)
    of_projects.draw(picked)
    st.stop()

with bar:
    trace, base = compare_views.pick_runs(with_base=wanted != "sweep")
    st.space("stretch")
    view = session.segments("view", VIEWS, resets=["page"])

if view == "sweep":
    compare_views.sweep(trace)
elif not base:
    compare_views.nothing_to_compare(trace.run)
elif work.is_busy_with(trace.run, base):
    work.show_jobs()
elif unfinished := [run for run in (trace.run, base) if not run.finished]:
    work.offer_audit(unfinished[0])
else:
    comparison = compare(session.catalogue().open(base), trace, st.query_params.get("judge"), may_audit=False)
    (compare_views.units if view == "units" else compare_views.summary)(comparison)
