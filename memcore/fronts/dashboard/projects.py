"""Which project a page is showing, and which part of it. Like all else, that is kept in the URL."""

import streamlit as st
from pydantic import ValidationError

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import page_path, show_error
from memcore.model.errors import InputError
from memcore.model.projects import Scope
from memcore.model.text import plural
from memcore.services.projects.project import Project, names


def pick_project() -> Project:
    """Draws the project selector, and returns the part of the project that the URL's filters leave."""
    known, wanted = names(session.workspace()), st.query_params.get("project")
    if wanted and wanted not in known:
        show_error(InputError("The project in this link has no runs left, or is in another database."))
    if not known or (wanted and wanted not in known):
        st.page_link(page_path("runs"), label="Add your users' memories on Runs", icon=":material/arrow_forward:")
        st.stop()
    # The navigation bar clears the URL, so the session carries the project from page to page.
    remembered = st.session_state.get("last_project")
    name = st.session_state["last_project"] = wanted or (remembered if remembered in known else next(iter(known)))
    if not wanted:
        session.set_parameters(project=name)
    labels = {project: f"{project} · {plural(users, 'user')}" for project, users in known.items()}
    others = [parameter for parameter in st.query_params if parameter not in ("project", "view", "reply")]
    session.dropdown("Project", "project", name, labels, resets=others)
    return Project(session.workspace(), _scope())


def _scope() -> Scope:
    try:
        return Scope.model_validate(
            {name: st.query_params[name] for name in Scope.model_fields if name in st.query_params}
        )
    except ValidationError as error:
        raise InputError(f'The filter "{error.errors()[0]["loc"][0]}" in this link is not valid.') from None
