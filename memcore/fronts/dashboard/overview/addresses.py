"""Links that keep a project's filter, and the chips that show it."""

from typing import NamedTuple

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.overview import show
from memcore.fronts.html.legend import OUTCOME_OF_SEVERITY
from memcore.model.kinds import KINDS
from memcore.model.links import Address, link
from memcore.model.projects import Scope
from memcore.model.text import format_day


class Links(NamedTuple):
    scope: Scope

    def to(self, page: str, /, **changes: object) -> Address:
        return link(page, **(self.scope.model_dump() | changes))

    def view(self, name: str, /, **changes: object) -> Address:
        return self.to("overview", view=name, **changes)

    def findings(self, **changes: object) -> Address:
        return self.view("findings", **changes)


def here(**changes: object) -> Address:
    """The current view with some parameters changed, on its first page."""
    return link("overview", **(st.query_params.to_dict() | {"page": None} | changes))


def show_filters(scope: Scope, pattern: str | None = None) -> None:
    """A chip for each filter, which removes it."""
    chips = []
    if scope.user:
        chips.append((f"User: {scope.user}", here(user=None)))
    if scope.tag:
        words = f"No {scope.tag}" if scope.value is None else f"{scope.tag}: {scope.value}"
        chips.append((words, here(tag=None, value=None)))
    if scope.since:
        chips.append((f"From {format_day(scope.since)}", here(since=None)))
    if scope.until:
        chips.append((f"To {format_day(scope.until)}", here(until=None)))
    if scope.severity:
        chips.append((f"Worst finding: {OUTCOME_OF_SEVERITY[scope.severity]}", here(severity=None)))
    if scope.kind:
        chips.append((f"Kind: {KINDS[scope.kind].label}", here(kind=None, pattern=None)))
    if pattern:
        chips.append(("One pattern", here(pattern=None)))
    if chips:
        can_erase = scope.user and session.can_change()
        erase = link("runs", project=scope.project, erase=scope.user) if can_erase else None
        show("project_filters", chips=chips, erase=erase)
