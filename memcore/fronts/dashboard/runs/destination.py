"""Where an upload goes: its project and tags, storing it, and saying what came of that."""

from collections import Counter

import streamlit as st

from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.session import catalogue, workspace
from memcore.fronts.dashboard.work import jobs
from memcore.model.errors import InputError
from memcore.model.projects import checked_name
from memcore.model.run import Run, Settings
from memcore.model.tags import Tags, checked
from memcore.model.text import plural
from memcore.services.importing.survey import Contents
from memcore.services.workspace import open_runs, store_contents

PROJECT_HELP = "In a project, each user is a run, and a later log of the same users extends their runs."
TAGS_HELP = "For the new memories, unless their metadata has that tag. Separate several with commas."


def fields() -> tuple[str | None, Tags]:
    known, shown = catalogue().projects(), st.query_params.get("project")
    with st.container(horizontal=True):
        project = st.selectbox(
            "Project",
            known,
            known.index(shown) if shown in known else None,
            help=PROJECT_HELP,
            placeholder="None, or type a new name",
            accept_new_options=True,
            key="destination",
        )
        typed = st.text_input("Tags", placeholder="release=2.1", help=TAGS_HELP)
    pairs = [part.partition("=") for part in typed.split(",") if part.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise InputError('Write each tag as a name, "=" and a value, such as release=2.1.')
    tags = checked({name.strip(): value.strip() for name, _, value in pairs})
    return checked_name(project) if project else None, tags


def store(contents: Contents, settings: Settings, project: str | None, tags: Tags, *, audit: bool) -> None:
    """Stores the contents, and starts one job for all that is left to do."""
    before, unlisted = catalogue().lengths(project), 0
    if contents.is_for_replay:
        runs = open_runs(workspace(), contents.transcripts, settings, project, tags)
    else:
        stored = store_contents(workspace(), contents, project, tags)
        runs, unlisted = catalogue().find(stored.runs), stored.unlisted
        if contents.labels:
            st.toast(f"{plural(stored.new_labels, 'label')} of {len(contents.labels):,} were new.")
    if project and runs:
        changes = Counter(_change(run, before) for run in runs)
        st.session_state["added"] = {"project": project, "changes": changes, "unlisted": unlisted}
    elif runs and all(run.id in before for run in runs) and not contents.verdicts:
        st.toast("That has already been added.")
    behind = [run for run in runs if (not run.finished and contents.is_for_replay) or (audit and not run.audited)]
    jobs().start(workspace(), behind, audit=audit)


def _change(run: Run, before: dict[str, int]) -> str:
    if run.id not in before:
        return "new"
    return "extended" if run.total_steps > before[run.id] else "unchanged"


def show_outcome() -> None:
    """Says what the last upload did to its project, until the visitor dismisses it."""
    if added := st.session_state.get("added"):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            show("added", **added)
            st.button("OK", on_click=st.session_state.pop, args=["added", None])
