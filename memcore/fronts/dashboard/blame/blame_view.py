"""The form for a bad reply, and the memories that may lie behind it. Draw it outside any lease: it runs models."""

from functools import partial

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.blame import suspect_view
from memcore.fronts.dashboard.components import show, show_error
from memcore.model.errors import InputError
from memcore.model.projects import Scope
from memcore.services.blaming import queueing
from memcore.services.blaming.search import Among, Search, search, size_of
from memcore.services.blaming.suspects import explain
from memcore.services.projects import listings
from memcore.services.projects.project import Project
from memcore.services.traces import TraceView

MOST_SHOWN = 8


def draw_for_run(trace: TraceView) -> None:
    _draw(Among(trace.run.project, run=trace.run.id))


def draw_for_project(project: Project) -> None:
    _draw(Among(project.name, project.scope.user))


def _draw(among: Among) -> None:
    reply = st.query_params.get("reply", "")
    _form(among, reply or st.query_params.get("draft", ""))  # a draft is not searched, so a tour loads no model
    if not reply:
        show("blame_intro")
        return
    try:
        found = _searched(among, reply)
    except InputError as error:
        show_error(error)
        if among.user:
            _suggest_users(among.project, among.user, reply)
        return
    with session.catalogue().lease():
        suspects = explain(session.workspace(), found.leads, MOST_SHOWN)
        repairs = queueing.queued(suspects, session.reviewer())
    show("blame_heading", count=len(suspects), found=found)
    for place, suspect in enumerate(suspects, 1):
        repair = repairs.get((suspect.run.id, suspect.unit.id))
        suspect_view.draw(place, suspect, reply, repair, names_user=among.run is None)


def _suggest_users(project: str, typed: str, reply: str) -> None:
    users = [user.name for user in listings.users(Project(session.workspace(), Scope(project=project)), typed).rows]
    if typed not in users:
        show("similar_users", users=users[:MOST_SHOWN], project=project, reply=reply)


def _form(among: Among, reply: str) -> None:
    """The fields' keys change with the URL, so a link fills them in, and a redraw keeps what is being typed."""
    keys = {"reply": f"reply-{hash(reply)}"} | ({} if among.run else {"user": f"whose-{among.user}"})

    def submit() -> None:
        typed = {name: st.session_state[key].strip() for name, key in keys.items()}
        session.set_parameters(without=None, question=None, draft=None, **typed)

    with st.form("blame", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        example = "Paste the reply, such as: Since you don't eat meat, try the mushroom risotto."
        st.text_area("What did the assistant say?", reply, placeholder=example, height=122, key=keys["reply"])
        with st.container(width=230):
            if "user" in keys:
                st.text_input("To which user?", among.user or "", placeholder="Anyone", key=keys["user"])
            button = partial(st.form_submit_button, type="primary", icon=":material/search:", width="stretch")
            button("Find the memories", on_click=submit)


def _searched(among: Among, reply: str) -> Search:
    """The session keeps its last search, since the page is drawn again at every click."""
    workspace = session.workspace()
    asked = (among, reply, size_of(workspace, among))
    last: tuple[object, Search] | None = st.session_state.get("blamed")
    if last is None or last[0] != asked:
        with st.spinner("Comparing the reply with the memories. The first search also loads the models…"):
            last = st.session_state["blamed"] = asked, search(workspace, among, reply)
    return last[1]
