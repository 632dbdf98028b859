"""Whether Annotate is showing one run or a whole project."""

from dataclasses import dataclass

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.projects import pick_project
from memcore.fronts.html import masking
from memcore.model.run import Run
from memcore.services.projects.project import Project
from memcore.services.review.pools import Pool
from memcore.services.review.project_reviews import ProjectReview, newest_queue
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView

OVER = {"run": "Run", "project": "Project"}


@dataclass(frozen=True)
class Subject:
    source: TraceView | Project
    pool: Pool
    address: dict[str, str]
    """The URL parameters that lead to it."""

    @property
    def noun(self) -> str:
        return "project" if isinstance(self.source, Project) else "run"


def pick() -> Subject:
    """Draws the switch between a run and a project, and the selector of either."""
    if not st.query_params and (queue := newest_queue(session.workspace())) and queue.scope:
        session.set_parameters(project=queue.scope.project)  # a colleague who joins in needs no link
    if "project" in st.query_params and not {"run", "over"} & set(st.query_params):
        session.set_parameters(over="project")
    over = session.segments("over", OVER, resets=[name for name in st.query_params if name not in ("over", "view")])
    with st.container(width=280):
        if over == "project":
            project = pick_project()
            pool = ProjectReview(project.workspace, project.name, session.reviewer())
            return Subject(project, pool, {"over": over, "project": project.name})
        trace = session.pick_run()
        return Subject(trace, Review(trace, session.reviewer()), {"run": trace.run.id})


def runs_shown(ids: list[str]) -> dict[str, Run]:
    """The runs whose items a view is about to show. Their secrets are masked from here on."""
    with (catalogue := session.catalogue()).lease():
        runs = {run.id: run for run in catalogue.find(ids)}
        for run in runs.values():
            masking.include_secrets_of(catalogue.open(run))
    return runs
