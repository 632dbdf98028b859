"""Annotate's list of queues, and the form for a new one."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import streamlit as st

from memcore.analysis.review import queueing
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.annotate import project_filter, selection
from memcore.fronts.dashboard.annotate.project_filter import position
from memcore.fronts.dashboard.annotate.selection import Filter
from memcore.fronts.dashboard.annotate.subject import Subject
from memcore.fronts.dashboard.components import show
from memcore.fronts.html.legend import ORDERS
from memcore.model.labels import MAX_DRAWN, MAX_QUEUE_NAME, MAX_REVIEWERS, Order, Queue, Sampling
from memcore.model.text import plural
from memcore.services.projects.project import Project
from memcore.services.review.pools import Pool
from memcore.services.review.project_reviews import ProjectReview
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView


def pick(queues: Mapping[str, Queue], queue: Queue | None, *, hint: str | None) -> None:
    oldest_first = sorted(queues.values(), key=lambda each: each.created_at)
    names = {q.id: f"{n}. {q.name} ({ORDERS[q.sampling.order].lower()})" for n, q in enumerate(oldest_first, 1)}
    names = {id: names[id] for id in queues}
    session.dropdown("Queue", "queue", queue.id if queue else None, names, resets=["page"], placeholder=hint, width=300)


def listing(subject: Subject, queues: Mapping[str, Queue]) -> None:
    show("queues", rows=subject.pool.progress(queues.values()), place=subject.address, can_change=session.can_change())
    if "remove" not in st.query_params:
        return
    if not session.can_change():
        st.info("This MemLens is read-only, so a queue cannot be removed here.")
    elif queue := queues.get(st.query_params["remove"]):
        _remove(subject.pool, queue)


@st.dialog("Remove this queue?", on_dismiss=lambda: session.set_parameters(remove=None))
def _remove(pool: Pool, queue: Queue) -> None:
    st.text(f"{queue.name}\nIts labels stay.")
    if st.button("Remove", type="primary"):
        pool.remove_queue(queue)
        session.set_parameters(remove=None)
        st.rerun()


def form(subject: Subject, author: str) -> None:
    st.subheader("New queue", anchor=False)
    st.caption("A queue is a list of items for you or your team to mark as right or wrong, one key press for each.")
    source = subject.source
    if queue := _project_form(source, author) if isinstance(source, Project) else _run_form(source, author):
        st.query_params.from_dict(subject.address | {"queue": queue.id, "view": "label"})
        st.rerun()


def _run_form(trace: TraceView, author: str) -> Queue | None:
    what, how = st.columns(2, gap="large")
    with what, trace.lease():
        chosen, count = _choose_items(trace)
    with how:
        sampling = _choose_sampling("risk" if trace.run.audited else "random")
        name = _choose_name(chosen.describe())
    is_agreed = not count or _agrees_to_unsettle(
        Review(trace), sampling, lambda: queueing.draw_from_run(trace, chosen.apply(trace), sampling)
    )
    if not _start(chosen.describe(), count, sampling, is_agreed):
        return None
    items = chosen.apply(trace)
    return queueing.create(trace, items, sampling, name=name, author=author, by_findings=chosen.uses_findings)


def _project_form(project: Project, author: str) -> Queue | None:
    review = ProjectReview(project.workspace, project.name)
    what, how = st.columns(2, gap="large")
    with what, session.catalogue().lease():
        scope = project_filter.choose(project)
        count = review.count_memories(scope)
    with how:
        is_for_findings = project.scope.is_by_findings or st.query_params.get("order") == "risk"
        sampling = _choose_sampling("risk" if is_for_findings else "random", MAX_DRAWN, review.new_seed())
        name = _choose_name(project_filter.describe(scope))
    is_agreed = not count or _agrees_to_unsettle(review, sampling, lambda: review.draw(scope, sampling))
    if not _start(project_filter.describe(scope), count, sampling, is_agreed):
        return None
    return review.create_queue(scope, sampling, name=name, author=author)


def _choose_name(description: str) -> str:
    typed = st.text_input("Name", max_chars=MAX_QUEUE_NAME, placeholder=description, key="queue_name")
    return typed.strip() or description


def _agrees_to_unsettle(pool: Pool, sampling: Sampling, draw: Callable[[], Mapping[str, str]]) -> bool:
    """A warning alone would not do: one click can both leave the field for reviewers and press Start."""
    place = st.container()
    if sampling.reviewers == 1 or not (count := pool.count_unsettled_by(draw(), sampling)):
        return True
    with place:
        st.warning(
            f"This queue would unsettle {plural(count, 'item')}, settled so far by fewer than {sampling.reviewers} "
            "reviewers. The labels stay, but count toward no rate, gold or repair until the other reviewers agree, "
            "or the queue is removed.",
            icon=":material/warning:",
        )
        return st.checkbox(f"Unsettle {plural(count, 'item')}")


def _start(description: str, count: int, sampling: Sampling, is_agreed: bool) -> bool:
    can_start = bool(count) and is_agreed
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        is_pressed = st.button("Start labelling", type="primary", icon=":material/play_arrow:", disabled=not can_start)
        st.text(f"{description}: {min(count, sampling.size or count):,} of {plural(count, 'item')}")
    return is_pressed and can_start


def _choose_items(trace: TraceView) -> tuple[Filter, int]:
    given = Filter.from_address(st.query_params.to_dict())
    kinds = st.pills(
        "Items", selection.KINDS, selection_mode="multi", default=given.kinds, format_func=selection.KINDS.__getitem__
    )
    people, sources = trace.people(), list(selection.SOURCES)
    with st.container(horizontal=True):
        search = st.text_input("Containing", given.search)
        person = st.selectbox("About", people, position(given.person, people), placeholder="Anyone")
        source = st.selectbox(
            "Filter", sources, position(given.source, sources), selection.SOURCES.__getitem__, placeholder="All"
        )
    chosen = replace(given, items=",".join(kinds), search=search, person=person or "", source=source or "")
    chosen = chosen if source == given.source else replace(chosen, judge="", stage="", kind="", cause="")
    return chosen, chosen.count(trace) if kinds else 0


def _choose_sampling(default: Order, most: int | None = None, first_seed: int = 0) -> Sampling:
    order = st.segmented_control(
        "Order",
        list(ORDERS),
        default=default,
        required=True,
        format_func=ORDERS.__getitem__,
        help="Risk and certainty come from the audit. Only a random sample gives a hallucination rate.",
    )
    limit = f"A project's queue holds up to {most:,} memories." if most else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("At most", 1, most, 100, step=10, placeholder="All", help=limit)
        reviewers = st.number_input("Reviewers per item", 1, MAX_REVIEWERS)
        about = "The same seed draws the same random sample."
        seed = st.number_input("Seed", 0, 2**31, min(first_seed, 2**31), disabled=order != "random", help=about)
        blind = st.toggle("Blind", help="Hides the audit's and colleagues' verdicts until you have given yours.")
    return Sampling(order=order, size=size, seed=seed, reviewers=reviewers, blind=blind)
