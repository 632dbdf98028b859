"""Annotate: what do we say about it, and do we agree?"""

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
    known = Review(trace).queues()

reviewer = session.reviewer()
views = [
    name for name in VIEWS if (session.can_change() or name in ("agreement", "queues")) and (known or name != "label")
]
view = session.choice("view", views) or views[0]
queue = known.get(st.query_params.get("queue", "")) or (next(iter(known.values())) if view == "label" else None)

with bar:
    if known and view not in ("queues", "tune"):
        queue_views.pick(known, queue, optional=view != "label")
    st.space("stretch")
    if reviewer:
        queue_views.signed_in(reviewer)
    session.segments("view", {name: VIEWS[name] for name in views})

if view == "agreement":
    agreement_view.report(trace, queue)
elif view == "tune":
    tuning_view.tuning(trace.run)
elif session.can_change() and not reviewer:
    show("name_form", next=link("annotate", **st.query_params.to_dict()).removeprefix("."))
elif view == "queues":
    if known:
        queue_views.listing(trace, known)
    if reviewer and session.can_change():
        queue_views.form(trace, reviewer)
    elif not known:
        st.info("This run has no queues, and this MemLens is read-only.")
else:
    desk(trace.run.id, queue.id if queue else None, settling=view == "settle")
