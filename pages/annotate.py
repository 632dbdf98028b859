"""The Annotate page: labelling items, and measuring how well reviewers agree."""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.annotate import agreement_view, own_view, queue_views, subject, tuning_view
from memcore.fronts.dashboard.components import desk, show
from memcore.model.links import link
from memcore.services.traces import TraceView

VIEWS = {
    "label": "Label",
    "queues": "Queues",
    "mine": "My labels",
    "agreement": "Agreement",
    "settle": "Settle",
    "tune": "Tune",
}

with session.catalogue().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="small")
    with bar:
        chosen = subject.pick()
    queues = chosen.pool.queues()

reviewer = session.reviewer()
offered = {
    "label": session.can_change() and bool(queues),
    "mine": session.can_change() or bool(reviewer),
    "settle": session.can_change(),
    "tune": session.can_change() and chosen.noun == "run",
}
views = [name for name in VIEWS if offered.get(name, True)]
view = session.choice("view", views) or views[0]
queue = queues.get(st.query_params.get("queue", "")) or (next(iter(queues.values())) if view == "label" else None)

with bar:
    if queues and view not in ("queues", "tune"):
        queue_views.pick(queues, queue, hint=None if view == "label" else f"All of this {chosen.noun}'s labels")
    st.space("stretch")
    session.segments("view", {name: VIEWS[name] for name in views}, resets=["page", "remove"])

if view == "agreement":
    agreement_view.report(chosen, queue)
elif view == "tune" and isinstance(chosen.source, TraceView):
    tuning_view.tuning(chosen.source.run)
elif session.can_change() and not reviewer:
    show("name_form", next=link("annotate", **st.query_params.to_dict()).removeprefix("."))
elif view == "mine":
    own_view.listing(chosen, queue)
elif view == "queues":
    if queues:
        queue_views.listing(chosen, queues)
    if reviewer and session.can_change():
        queue_views.form(chosen, reviewer)
    elif not queues:
        st.info(f"This {chosen.noun} has no queues, and this MemLens is read-only.")
else:
    desk(chosen.address, queue.id if queue else None, settling=view == "settle")
