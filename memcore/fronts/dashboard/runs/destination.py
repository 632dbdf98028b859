"""Where an upload goes: its project, tags and name, storing it, and saying what came of that."""

from collections import Counter
from itertools import chain

import streamlit as st

from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.session import catalogue, workspace
from memcore.fronts.dashboard.work import jobs
from memcore.fronts.html.masking import masked
from memcore.model.errors import InputError
from memcore.model.projects import checked_name
from memcore.model.run import Run, Settings
from memcore.model.tags import Tags, checked
from memcore.model.text import plural
from memcore.services import run_names
from memcore.services.importing.survey import Contents
from memcore.services.workspace import open_runs, store_contents

PASTED = "Pasted text"
NAME_HELP = "What lists and pickers call the run. You can change it later, under Manage."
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


def name_field(contents: Contents) -> str | None:
    """Asks for a name if the contents make just one run."""
    if len(contents.names) + len(contents.bundles) != 1:
        return None
    usual = _name_of_paste(contents) or [*contents.names, *(each.conversation for each in contents.bundles)][0]
    key = f"name-{st.session_state['forms_sent']}"
    return run_names.checked(st.text_input("Name", placeholder=masked(usual), help=NAME_HELP, key=key))


def _name_of_paste(contents: Contents) -> str | None:
    """A paste has no file name to go by, so it is named after its first words."""
    if contents.names != [PASTED]:
        return None
    said = (f"{message.speaker}: {message.text}" for message in contents.messages if message.role == "user")
    return run_names.from_opening(workspace(), next(chain(said, contents.memories), PASTED))


def store(
    contents: Contents, settings: Settings, project: str | None, tags: Tags, name: str | None, *, audit: bool
) -> None:
    """Stores the contents, and starts one job for all that is left to do."""
    before, unlisted = catalogue().lengths(project), 0
    if contents.is_for_replay:
        runs = open_runs(workspace(), contents.transcripts, settings, project, tags)
    else:
        stored = store_contents(workspace(), contents, project, tags)
        runs, unlisted = catalogue().find(stored.runs), stored.unlisted
        if contents.labels:
            st.toast(f"{plural(stored.new_labels, 'label')} of {len(contents.labels):,} were new.")
    if len(runs) == 1 and (name := name or (None if runs[0].name else _name_of_paste(contents))):
        runs = [run_names.rename(workspace(), runs[0].id, name)]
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
