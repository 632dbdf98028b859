"""Showing work that takes a while: background replays, and questions that need the models."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, partial
from typing import TypeVar

import streamlit as st

from memcore.fronts.dashboard import redraw
from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.session import can_change, catalogue, workspace
from memcore.fronts.http.access import is_set, served_workspace
from memcore.model.answers import Answer
from memcore.model.run import Activity, Run
from memcore.model.text import plural
from memcore.services.catalogue import Catalogue
from memcore.services.job import Job, State
from memcore.services.jobs import Jobs
from memcore.services.live_audits import LiveAudits
from memcore.services.projects.project import Project
from memcore.services.workspace import Workspace

OLD_AUDIT = "An older judge made this audit. A newer judge is available."
LIVE_AUDIT = "The newest steps will be audited in the background, once the run goes quiet."
CANNOT_AUDIT = "A read-only server cannot audit."
AUDIT_TIME = "That takes up to about a minute for every 100 memories."
BUSY_REDRAW_SECONDS = 10
ROWS_REDRAW_SECONDS = 2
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
    redraw.begin_page()
    st.session_state["jobs_ended"] = jobs().ended


def show_jobs(rows: Sequence[tuple[Run, State | None]] = ()) -> None:
    """Shows the jobs, and redraws the page when one ends or when a run of `rows` is no longer in the state shown."""
    unended, ended = jobs().unended(), st.session_state["jobs_ended"]
    listed, may_change = _jobs_to_list(unended), bool(unended) or jobs().ended != ended
    with st.container():  # always one element, so that those after it keep their places and their state
        with st.container():
            for job in jobs().failed():
                _failure(job)
        if listed or may_change:
            progress = st.fragment(_progress, run_every=1 if may_change else None)
            progress(listed, [job.id for job in jobs().active()], ended, rows, time.monotonic())


def _failure(job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show("error", key=f"failed-{job.id}", message=f"{job.title}: {job.error}")
        st.button("Dismiss", key=f"dismiss-{job.id}", on_click=jobs().cancel, args=[job.id])


def _jobs_to_list(unended: list[Job]) -> list[Job]:
    """A job that ends keeps its line until another starts, so that nothing moves away from under the pointer."""
    drawing, before = st.session_state.get("listed_jobs", (0, []))
    known = {job.id for job in before}
    is_same_view = redraw.drawings() - drawing <= 1 and all(job.id in known for job in unended)
    listed = [job for job in (before if is_same_view else unended) if job.runs and not (job.has_ended and job.error)]
    st.session_state["listed_jobs"] = redraw.drawings(), listed
    return listed


def offer_audit(run: Run, why: str | None = None) -> None:
    show_jobs()
    if not why and not run.audited and run.is_live and jobs().audits_live_runs:
        why = LIVE_AUDIT
    else:
        why = why or (OLD_AUDIT if run.audited else "MemLens has not audited all of this run.")
        why += f" {AUDIT_TIME}" * can_change()
    if not can_change():
        st.info(f"{why} {CANNOT_AUDIT}")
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
        st.info(f"{why} {CANNOT_AUDIT}")


def _audit_users(workspace: Workspace, runs: list[str]) -> None:
    jobs().start(workspace, Catalogue(workspace).find(runs), is_whole_project=True)


def _offer(label: str, why: str, start: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        # With a key, a click counts even if the label's number has changed meanwhile.
        if st.button(label, key="audit", type="primary", icon=":material/play_arrow:"):
            start()
            st.rerun()
        st.text(why)


def _progress(
    listed: list[Job], active: list[str], ended: int, rows: Sequence[tuple[Run, State | None]], drawn_at: float
) -> None:
    have_jobs_changed = jobs().ended != ended or [job.id for job in jobs().active()] != active
    may_redraw_rows = time.monotonic() - drawn_at > ROWS_REDRAW_SECONDS
    have_rows_changed = may_redraw_rows and any(jobs().state_of(run) != state for run, state in rows)
    redraw.when_idle("jobs", is_out_of_date=have_jobs_changed or have_rows_changed)
    if listed:
        _lines(listed)


def _lines(listed: list[Job]) -> None:
    with st.container(border=True, gap="xsmall"):
        for job in listed:
            with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
                show("job", key=f"job-{job.id}", job=job, note=_model_status().latest() if job.current else "")
                if job.has_ended or job.cancelled:
                    st.button("OK", key=f"ok-{job.id}", on_click=_unlist, args=[listed, job], width=80)
                else:
                    st.button("Cancel", key=f"cancel-{job.id}", on_click=jobs().cancel, args=[job.id], width=80)


def _unlist(listed: list[Job], job: Job) -> None:
    listed[:] = [other for other in listed if other is not job]


def follow(run: Run | None = None) -> None:
    """Redraws the page when `run` or, if that is None, any live run grows or is audited."""
    with redraw.unseen("follow"):
        if run is None:
            _watch(None, catalogue().activity(), time.monotonic())
        elif run.is_live:
            shown = catalogue().activity(run.id)._replace(steps=run.steps, audited_runs=int(run.audited))
            _watch(run.id, shown, time.monotonic())


@st.fragment(run_every=1.5)
def _watch(run: str | None, shown: Activity, drawn_at: float) -> None:
    """While a system keeps sending, the page is redrawn only now and then, so that it can still be used."""
    age, is_due = time.monotonic() - drawn_at, False
    if age >= 1:  # otherwise the page is still being drawn
        now, before = catalogue().activity(run), st.session_state.get("activity")
        st.session_state["activity"] = now
        is_due = now != shown and (now == before or age >= BUSY_REDRAW_SECONDS)
    redraw.when_idle("live", is_out_of_date=is_due)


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
