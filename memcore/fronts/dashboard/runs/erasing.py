"""The dialogs that delete a run and erase a person. Each says what will go before it asks."""

import streamlit as st

from memcore.formats.builder import MAX_NAME_CHARACTERS
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show, show_error
from memcore.fronts.dashboard.runs.run_forms import close, closing_on_success
from memcore.fronts.dashboard.work import jobs
from memcore.fronts.html import masking
from memcore.model.errors import MemLensError
from memcore.model.listing import Listing
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.services.spaces import erasure_preview
from memcore.services.workspace import delete_runs

MOST_RUNS_SEARCHED = 100


@st.dialog("Delete this run?", width="medium", on_dismiss=close)
def delete(run: Run) -> None:
    catalogue = session.catalogue()
    others = [each for each in catalogue.family(run) if each.id != run.id]
    summary = st.container()
    choice = f"Delete the {plural(len(others), 'other run')} of this conversation too"
    takes_all = bool(others) and st.checkbox(choice, key=f"family-{run.id}")
    going = [run, *others] if takes_all else [run]
    labels = catalogue.count_labels(going)
    with summary:
        tally, copies = catalogue.tallies([run])[run.id], catalogue.is_in_experiments(run)
        show("delete_run", run=run, others=others, takes_all=takes_all, labels=labels, tally=tally, has_copies=copies)
    agreed = bool(labels) and st.checkbox("I accept that those labels go too", key=f"labels-{run.id}")
    if _is_confirmed("Delete for good", disabled=bool(labels) and not agreed):
        with closing_on_success(), st.spinner("Deleting…"):
            delete_runs(session.workspace(), ids := [each.id for each in going], with_labels=agreed)
            jobs().drop(ids)
            st.toast(f"Deleted {plural(len(ids), 'run')}.")


@st.dialog("Erase a person", width="medium", on_dismiss=close)
def find_person() -> None:
    """A person is either a project's user, who has runs of their own, or someone spoken of in a live memory."""
    catalogue, words = session.catalogue(), _ask_for_name("Their name, or their user id", "Find", "find")
    found = catalogue.page(Listing(words=words, column="name"), 0, MOST_RUNS_SEARCHED) if words else []
    named = [run for run in found if words.lower() in f"{run.conversation} {run.title}".lower()]  # not by project
    users = dict.fromkeys((run.project, run.conversation) for run in named if not run.space and not run.fork)
    show("find_person", words=words, users=list(users), spaces=catalogue.spaces())


@st.dialog("Erase this user?", width="medium", on_dismiss=close)
def erase_user(project: str, user: str) -> None:
    runs = session.catalogue().of_user(project, user)
    show("erase_user", project=project, user=user, runs=runs)
    if not runs:
        return
    count = session.catalogue().count_labels(runs)
    agreed = bool(count) and st.checkbox(f"I accept that this also erases {plural(count, 'label')}")
    if _is_confirmed("Erase for good", disabled=bool(count) and not agreed):
        with closing_on_success(), st.spinner("Erasing…"):
            session.workspace().delete_user(project, user, with_labels=agreed)
            jobs().drop([run.id for run in runs])
            st.toast("The user was erased.")


@st.dialog("Erase a person from a live memory", width="medium", on_dismiss=close)
def erase_from_space(run: Run) -> None:
    if not run.space:
        st.text("This run is not a live memory, so it can only be deleted whole.")
        return
    if not (name := _ask_for_name("The person's name", "Show what would go", run.id)):
        st.caption("Nothing is erased until you have seen what would go, and confirmed it.")
        return
    try:
        with st.spinner("Looking…"):
            preview = erasure_preview.of_person(session.workspace(), run.id, name)
    except MemLensError as error:
        show_error(error)
        return
    with masking.scope(shows_secrets=False):
        masking.current().has_button = True  # the page has the one button that shows secrets
        masking.include_secrets_of(session.catalogue().open(run))
        show("erase_from_space", run=run, name=name, preview=preview)
    if (preview.messages or preview.memories or preview.questions) and _is_confirmed("Erase for good"):
        with closing_on_success(), st.spinner("Erasing…"):
            erased = session.workspace().space(run.space).erase_person(name)
            jobs().drop(preview.forks)
            st.toast(f"Erased from {plural(erased.messages, 'message')} and {plural(erased.units, 'memory')}.")


def _ask_for_name(label: str, button: str, key: str) -> str:
    with st.form(f"person-{key}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(label, st.query_params.get("person", "")[:MAX_NAME_CHARACTERS], key=f"who-{key}")
        st.form_submit_button(button)
    return name.strip()


def _is_confirmed(words: str, *, disabled: bool = False) -> bool:
    with st.container(horizontal=True):
        is_confirmed = st.button(words, type="primary", icon=":material/delete:", disabled=disabled)
        if st.button("Keep everything"):
            close()
            st.rerun()
    return is_confirmed
