"""Showing work that takes a while: background replays, and questions that need the models."""

import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, partial
from typing import TypeVar

import streamlit as st

from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.session import can_change, catalogue, workspace
from memcore.fronts.html.masking import masked
from memcore.fronts.http.access import is_set, served_workspace
from memcore.model.answers import Answer
from memcore.model.run import Activity, Run
from memcore.model.text import plural
from memcore.services.catalogue import Catalogue
from memcore.services.jobs import Jobs
from memcore.services.live_audits import LiveAudits
from memcore.services.projects.project import Project
from memcore.services.workspace import Workspace

OLD_AUDIT = "An older judge made this audit. A newer judge is available."
LIVE_AUDIT = "The newest steps will be audited in the background, once the run goes quiet."
AUDIT_TIME = "That takes one to three minutes for every 100 memories."
BUSY_REDRAW_SECONDS = 10
Result = TypeVar("Result")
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


@cache
def jobs() -> Jobs:
    _model_status()
    workspace = served_workspace()
    return Jobs(workspace, None if is_set("MEMLENS_NO_LIVE_AUDIT") else LiveAudits(workspace))


@cache
def _model_status() -> ModelStatus:
    return ModelStatus()


def finish(workspace: Workspace, runs: Iterable[Run]) -> None:
    """Starts a job for those of these runs that are unfinished or lack a current audit."""
    jobs().start(workspace, [run for run in runs if not (run.finished and run.has_a_current_audit)])


def is_busy_with(*runs: Run) -> bool:
    return any(run.id in job.runs for job in jobs().active() for run in runs)


def begin_page() -> None:
    """Call this before a page reads anything, so that `show_jobs` can tell whether the page is out of date."""
    st.session_state["jobs_ended"] = jobs().ended


def show_jobs() -> None:
    active = [job.id for job in jobs().active()]
    if jobs().ended != st.session_state["jobs_ended"]:
        st.rerun()
    for job in jobs().failed():
        show("error", key=f"failed-{job.id}", message=f"{job.title}: {job.error}")
        st.button("Dismiss", key=f"dismiss-{job.id}", on_click=jobs().cancel, args=[job.id])
    if active:
        _progress(active)


def offer_audit(run: Run, why: str | None = None) -> None:
    show_jobs()
    if not why and not run.audited and run.is_live and jobs().audits_live_runs:
        why = LIVE_AUDIT
    else:
        why = why or (OLD_AUDIT if run.audited else "MemLens has not audited all of this run.")
        why += f" {AUDIT_TIME}" * can_change()
    if not can_change():
        st.info(why)
    elif not is_busy_with(run):
        label = "Audit it again" if run.audited else "Audit it" if run.finished else "Finish and audit it"
        _offer(label, why, partial(jobs().start, workspace(), [run]))


def offer_project_audit(project: Project) -> None:
    """Offers one job for all the users whose audit is behind, and shows the jobs' progress."""
    show_jobs()
    behind = catalogue().unaudited_users(project.name, with_live=not jobs().audits_live_runs)
    active = jobs().active()
    if not (left := [run for run in behind if not any(job.is_to_do(run) for job in active)]):
        return
    why = f"MemLens has not audited all the memories of {plural(len(left), 'user')}."
    if can_change():
        label = f"Audit {plural(len(left), 'user')}"
        _offer(label, f"{why} {AUDIT_TIME}", partial(_audit_users, workspace(), left))
    else:
        st.info(why)


def _audit_users(workspace: Workspace, runs: list[str]) -> None:
    jobs().start(workspace, Catalogue(workspace).find(runs), is_whole_project=True)


def _offer(label: str, why: str, start: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(label, type="primary", icon=":material/play_arrow:"):
            start()
            st.rerun()
        st.text(why)


@st.fragment(run_every=1)
def _progress(active_at_first: list[str]) -> None:
    active = jobs().active()
    if [job.id for job in active] != active_at_first:
        st.rerun()  # the table of runs is out of date
    with st.container(border=True):
        for job in active:
            with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
                with st.container(gap="xsmall"):
                    st.text(masked(f"{job.title}: {job.doing}. {_model_status().latest() * (job is active[0])}"))
                    st.progress(job.share)
                if st.button("Cancel", key=f"cancel-{job.id}", help="What is done is kept, and can be resumed."):
                    jobs().cancel(job.id)
                    st.rerun()


def follow(run: Run | None = None) -> None:
    """Redraws the page when `run` or, if that is None, any live run grows or is audited."""
    if run is None:
        _watch(None, catalogue().activity(), time.monotonic())
    elif run.is_live:
        shown = catalogue().activity(run.id)._replace(steps=run.steps, audited_runs=int(run.audited))
        _watch(run.id, shown, time.monotonic())


@st.fragment(run_every=1.5)
def _watch(run: str | None, shown: Activity, drawn_at: float) -> None:
    """While a system keeps sending, the page is redrawn only now and then, so that it can still be used."""
    age = time.monotonic() - drawn_at
    if age < 1:  # the page is being drawn
        return
    now, before = catalogue().activity(run), st.session_state.get("activity")
    st.session_state["activity"] = now
    if now != shown and (now == before or age >= BUSY_REDRAW_SECONDS):
        st.rerun()


def in_background(name: str, key: object, compute: Callable[[], Result]) -> Future[Result]:
    """Runs what needs the models on another thread. The session keeps the last result of each name, under `key`."""
    last: tuple[object, Future[Result]] | None = st.session_state.get(name)
    if last is None or last[0] != key or (last[1].done() and last[1].exception()):
        if last:
            last[1].cancel()
        _model_status()
        last = st.session_state[name] = key, _asker.submit(compute)
    return last[1]


def wait_for(future: Future[Result], doing: str) -> Result:
    """Shows what is being done meanwhile, and any model's download."""
    note = st.empty()
    with st.spinner(doing):
        while not wait([future], timeout=0.3).done:
            note.text(_model_status().latest())
    note.empty()
    return future.result()


def ask(run: Run, question: str, step: int) -> Answer:
    asked = (run.id, run.steps, question, step)  # erasing from a live run adds a step, which expires the answer
    answering = in_background("asked", asked, partial(workspace().ask, run.id, question, step=step))
    return wait_for(answering, "Searching memory…")
