"""Showing work that takes a while: background replays, and questions that need the models."""

import logging
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait

import streamlit as st

from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.session import can_change, catalogue, workspace
from memcore.model.answers import Answer
from memcore.model.run import Run
from memcore.services.jobs import Jobs
from memcore.services.workspace import Workspace

OLD_AUDIT = "An older judge made this audit. A newer judge is available."
_asker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="memlens-ask")


class ModelStatus(logging.Handler):
    """Keeps the latest log message about a model's download or loading, for a page to show while it waits."""

    FRESH_SECONDS = 15

    def __init__(self) -> None:
        super().__init__()
        self._latest: logging.LogRecord | None = None
        models = logging.getLogger("memcore.inference")
        models.setLevel(logging.INFO)
        models.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._latest = record

    def latest(self) -> str:
        record = self._latest
        return record.getMessage() if record and time.time() - record.created < self.FRESH_SECONDS else ""


@st.cache_resource(show_spinner=False)
def jobs() -> Jobs:
    _model_status()
    return Jobs()


@st.cache_resource(show_spinner=False)
def _model_status() -> ModelStatus:
    return ModelStatus()


def finish(workspace: Workspace, runs: Iterable[Run]) -> None:
    """Starts a job for each of these runs that is unfinished or lacks a current audit."""
    for run in runs:
        if not (run.finished and run.has_a_current_audit):
            jobs().start(workspace, run)


def is_busy_with(*runs: Run) -> bool:
    return any(job.run.id == run.id for job in jobs().active() for run in runs)


def begin_page() -> None:
    """Call this before a page reads anything, so that `show_jobs` can tell whether the page is out of date."""
    st.session_state["jobs_ended"] = jobs().ended


def show_jobs() -> None:
    active = len(jobs().active())
    if jobs().ended != st.session_state["jobs_ended"]:
        st.rerun()
    for job in jobs().failed():
        show("error", key=f"failed-{job.run.id}", message=f"{job.run.conversation}: {job.error}")
        st.button("Dismiss", key=f"dismiss-{job.run.id}", on_click=jobs().cancel, args=[job.run.id])
    if active:
        _progress(active)


def offer_audit(run: Run, why: str | None = None) -> None:
    show_jobs()
    why = why or (OLD_AUDIT if run.audited else "MemLens has not audited all of this run.")
    if not can_change():
        st.info(why)
    elif not is_busy_with(run):
        with st.container(horizontal=True, vertical_alignment="center"):
            label = "Audit it again" if run.audited else "Audit it" if run.finished else "Finish and audit it"
            st.button(
                label, type="primary", icon=":material/play_arrow:", on_click=jobs().start, args=[workspace(), run]
            )
            st.text(f"{why} That takes one to three minutes for every 100 memories.")


@st.fragment(run_every=1)
def _progress(active_at_first: int) -> None:
    active = jobs().active()
    if len(active) != active_at_first:
        st.rerun()  # the table of runs is out of date
    job = active[0]
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        with st.container(gap="xsmall"):
            waiting = f", and {len(active) - 1} more to come" if len(active) > 1 else ""
            st.text(f"{job.run.conversation}: {job.doing}{waiting}. {_model_status().latest()}")
            st.progress(job.share)
        if st.button("Cancel", help="The steps so far are kept, and can be resumed."):
            for job in active:
                jobs().cancel(job.run.id)
            st.rerun()


def follow(run: Run | None = None) -> None:
    """Redraws the page when a live system adds to `run` or, if that is None, to any run."""
    if run is None or run.is_live:
        _watch(run.id if run else None, {run.id: run.steps} if run else catalogue().live_steps())


@st.fragment(run_every=1.5)
def _watch(run: str | None, seen: dict[str, int]) -> None:
    now = catalogue().live_steps()
    if now != seen if run is None else now.get(run) != seen[run]:
        st.rerun()


def ask(run: Run, question: str, step: int) -> Answer:
    """Answers on another thread, so that this one can report a download. The session keeps its last answer."""
    asked = (run.id, run.steps, question, step)  # erasing from a live run adds a step, which expires the answer
    last: tuple[object, Future[Answer]] | None = st.session_state.get("asked")
    if last is None or last[0] != asked or (last[1].done() and last[1].exception()):
        if last:
            last[1].cancel()
        _model_status()
        last = st.session_state["asked"] = asked, _asker.submit(workspace().ask, run.id, question, step=step)
    future, note = last[1], st.empty()
    with st.spinner("Searching memory…"):
        while not wait([future], timeout=0.3).done:
            note.text(_model_status().latest())
    note.empty()
    return future.result()
