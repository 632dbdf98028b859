"""The Annotate page: labelling items, and measuring how well reviewers agree."""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.annotate import agreement_view, queue_views, tuning_view
from memcore.fronts.dashboard.components import desk, show
from memcore.model.links import link
from memcore.services.review.reviews import Review

VIEWS = {"label": "Label", "queues": "Queues", "agreement": "Agreement", "settle": "Settle", "tune": "Tune"}

with session.catalogue().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="small")
    with bar, st.container(width=320):
        trace = session.pick_run()
    queues = Review(trace).queues()

reviewer = session.reviewer()
views = [
    name for name in VIEWS if (session.can_change() or name in ("agreement", "queues")) and (queues or name != "label")
]
view = session.choice("view", views) or views[0]
queue = queues.get(st.query_params.get("queue", "")) or (next(iter(queues.values())) if view == "label" else None)

with bar:
    if queues and view not in ("queues", "tune"):
        queue_views.pick(queues, queue, optional=view != "label")
    st.space("stretch")
    if reviewer:
        with st.container(width=110):
            show("reviewer", reviewer=reviewer)
    session.segments("view", {name: VIEWS[name] for name in views})

if view == "agreement":
    agreement_view.report(trace, queue)
elif view == "tune":
    tuning_view.tuning(trace.run)
elif session.can_change() and not reviewer:
    show("name_form", next=link("annotate", **st.query_params.to_dict()).removeprefix("."))
elif view == "queues":
    if queues:
        queue_views.listing(trace, queues)
    if reviewer and session.can_change():
        queue_views.form(trace, reviewer)
    elif not queues:
        st.info("This run has no queues, and this MemLens is read-only.")
else:
    desk(trace.run.id, queue.id if queue else None, settling=view == "settle")
