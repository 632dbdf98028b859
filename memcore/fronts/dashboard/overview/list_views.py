"""The lists of Overview: users, patterns, findings and search hits."""

import math
import re
from collections.abc import Iterable
from typing import Any, get_args

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.overview import show
from memcore.fronts.dashboard.overview.addresses import Links, here
from memcore.fronts.html import masking
from memcore.fronts.html.legend import OUTCOME_OF_SEVERITY
from memcore.fronts.html.segments import Segment, highlight
from memcore.model.kinds import KINDS, SEVERITIES
from memcore.model.overview import ROWS_PER_PAGE, Page, UserOrder
from memcore.model.projects import FLAGGED
from memcore.services.projects import listings
from memcore.services.projects.project import Project

LAST_PAGE = 10**9
EXCERPT_CHARACTERS, CHARACTERS_BEFORE = 360, 100


def users(project: Project) -> None:
    name, sort = st.query_params.get("name", ""), st.query_params.get("sort", "")
    look: dict[str, Any] = {"placeholder": "Find a user", "label_visibility": "collapsed", "width": 300}
    st.text_input("User", **look, **session.bound("name", name, resets=["page"]))
    order: UserOrder = next((each for each in get_args(UserOrder) if each == sort.removeprefix("-")), "worst")
    reverse = sort.startswith("-")
    page = listings.users(project, name, order, reverse=reverse, page=_page_number())
    _show_page("project_users", project, page, order=order, reverse=reverse)


def patterns(project: Project) -> None:
    _show_page("project_patterns", project, listings.patterns(project, _page_number()))


def findings(project: Project, pattern: str | None) -> None:
    scope, resets = project.scope, ["page", "pattern"]
    severities: dict[str, str] = {name: OUTCOME_OF_SEVERITY[name].capitalize() for name in SEVERITIES}
    kinds: dict[str, str] = {kind: about.label.capitalize() for kind, about in sorted(KINDS.items())}
    with st.container(horizontal=True):
        look: dict[str, Any] = {"resets": resets, "width": 260}
        session.dropdown("Severity", "severity", scope.severity, severities, placeholder="Severity", **look)
        session.dropdown("Kind", "kind", scope.kind, kinds, placeholder="Kind", **look)
    page, searches = listings.faulty(project, pattern, _page_number())
    _mask_secrets_of(project, (row.run for row in page.rows))
    severity = KINDS[scope.kind].severity if scope.kind else scope.severity
    are_proposed = severity in (None, *FLAGGED)  # the audit proposes no repair for a note
    _show_page("project_findings", project, page, searches=searches, pattern=pattern, are_proposed=are_proposed)


def search(project: Project, text: str) -> None:
    page = listings.search(project, text, _page_number())
    _mask_secrets_of(project, (hit.run for hit in page.rows))
    _show_page("project_hits", project, page, excerpts=[_excerpt(hit.text, text.split()) for hit in page.rows])


def _excerpt(text: str, words: list[str]) -> list[Segment]:
    """The text around the first match, with the words marked. It is masked before it is cut."""
    text, wanted = masking.masked(text), re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    if len(text) > EXCERPT_CHARACTERS:
        first = wanted.search(text)
        start = max(0, first.start() - CHARACTERS_BEFORE) if first else 0
        end = start + EXCERPT_CHARACTERS
        text = ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    return highlight(text, [(*match.span(), "doubtful") for match in wanted.finditer(text)])


def _mask_secrets_of(project: Project, runs: Iterable[str]) -> None:
    masking.include_secrets(listings.secrets_in(project, set(runs)))


def _page_number() -> int:
    return session.number("page", 1, LAST_PAGE, default=1)


def _show_page(template: str, project: Project, page: Page[Any], **values: object) -> None:
    links = Links(project.scope)
    show(template, page=page, links=links, here=here, can_change=session.can_change(), **values)
    pages = math.ceil(page.total / ROWS_PER_PAGE)
    if pages > 1:
        number = _page_number()
        show("project_pager", number=number if number <= pages else 1, pages=pages, here=here)
