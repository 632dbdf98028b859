"""Annotate's list of queues, and the form for a new one."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from memcore.analysis.review import queueing
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.annotate import selection
from memcore.fronts.dashboard.annotate.selection import Filter
from memcore.fronts.dashboard.components import show
from memcore.fronts.html.legend import ORDERS
from memcore.model.labels import MAX_REVIEWERS, Queue, Sampling
from memcore.model.text import plural
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView


def pick(queues: Mapping[str, Queue], queue: Queue | None, *, optional: bool) -> None:
    oldest_first = sorted(queues.values(), key=lambda each: each.created_at)
    names = {q.id: f"{n}. {q.name} ({ORDERS[q.sampling.order].lower()})" for n, q in enumerate(oldest_first, 1)}
    names = {id: names[id] for id in queues}
    hint = "All of this run's labels" if optional else None
    session.dropdown("Queue", "queue", queue.id if queue else None, names, resets=["page"], placeholder=hint, width=400)


def listing(trace: TraceView, queues: Mapping[str, Queue]) -> None:
    show("queues", rows=Review(trace).progress(queues.values()), can_change=session.can_change())
    if queue := queues.get(st.query_params.get("remove", "")):
        _remove(trace, queue)


@st.dialog("Remove this queue?", on_dismiss=lambda: session.set_parameters(remove=None))
def _remove(trace: TraceView, queue: Queue) -> None:
    st.text(f"{queue.name}\nIts labels stay.")
    if st.button("Remove", type="primary"):
        Review(trace).remove_queue(queue)
        session.set_parameters(remove=None)
        st.rerun()


def form(trace: TraceView, author: str) -> None:
    st.subheader("New queue", anchor=False)
    what, how = st.columns(2, gap="large")
    with what, trace.lease():
        chosen, count = _choose_items(trace)
    with how:
        sampling = _choose_sampling(trace)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        start = st.button("Start labelling", type="primary", icon=":material/play_arrow:", disabled=not count)
        st.text(f"{chosen.describe()}: {min(count, sampling.size or count):,} of {plural(count, 'item')}")
    if start:
        items, name = chosen.apply(trace), chosen.describe()
        queue = queueing.create(trace, items, sampling, name=name, author=author, by_findings=chosen.uses_findings)
        st.query_params.from_dict({"run": trace.run.id, "queue": queue.id, "view": "label"})
        st.rerun()


def _choose_items(trace: TraceView) -> tuple[Filter, int]:
    given = Filter.from_address(st.query_params.to_dict())
    kinds = st.pills(
        "Items", selection.KINDS, selection_mode="multi", default=given.kinds, format_func=selection.KINDS.__getitem__
    )
    people, sources = trace.people(), list(selection.SOURCES)
    with st.container(horizontal=True):
        search = st.text_input("Containing", given.search)
        person = st.selectbox("About", people, _position(given.person, people), placeholder="Anyone")
        source = st.selectbox(
            "Filter", sources, _position(given.source, sources), selection.SOURCES.__getitem__, placeholder="All"
        )
    chosen = replace(given, items=",".join(kinds), search=search, person=person or "", source=source or "")
    chosen = chosen if source == given.source else replace(chosen, judge="", stage="", kind="", cause="")
    return chosen, chosen.count(trace) if kinds else 0


def _choose_sampling(trace: TraceView) -> Sampling:
    order = st.segmented_control(
        "Order",
        list(ORDERS),
        default="risk" if trace.run.audited else "random",
        required=True,
        format_func=ORDERS.__getitem__,
        help="Risk and certainty come from the checker. Only a random sample gives a hallucination rate.",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("At most", 1, value=100, step=10, placeholder="All")
        reviewers = st.number_input("Reviewers per item", 1, MAX_REVIEWERS)
        seed = st.number_input("Seed", 0, 2**31, disabled=order != "random")
        blind = st.toggle("Blind", help="Hides the checker's and colleagues' verdicts until you have given yours.")
    return Sampling(order=order, size=size, seed=seed, reviewers=reviewers, blind=blind)


def _position(value: str, options: list[str]) -> int | None:
    return options.index(value) if value in options else None
