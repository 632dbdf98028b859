"""Changing the URL's parameters, so that a second input does not undo the first.

The server changes the URL, and the browser sends its own copy back with each input. An input that is made before the
change has reached the browser carries the old URL: a click on Run, for example, just after leaving the query's field.
So the session remembers which URLs it has replaced, and takes any of them to mean the newest.
"""

from collections import deque
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

MOST_REMEMBERED = 10


@dataclass
class Changes:
    newest: dict[str, str] = field(default_factory=dict)
    replaced: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=MOST_REMEMBERED))


def begin_page() -> None:
    if _has_navigated():
        forget_changes()
    _catch_up()


def forget_changes() -> None:
    st.session_state.pop("url_changes", None)


def set_parameters(**parameters: object) -> None:
    """Keeps the other parameters, and removes those that are None or empty."""
    _catch_up()  # a callback runs before the page begins
    before, changes = st.query_params.to_dict(), _changes()
    changes.replaced.append(before)
    changes.newest = {name: str(value) for name, value in (before | parameters).items() if value not in (None, "")}
    st.query_params.from_dict(changes.newest)


def _catch_up() -> None:
    current, changes = st.query_params.to_dict(), _changes()
    if current != changes.newest and current in changes.replaced and not _has_navigated():
        st.query_params.from_dict(changes.newest)


def _changes() -> Changes:
    changes: Changes = st.session_state.setdefault("url_changes", Changes())
    return changes


def _has_navigated() -> bool:
    """By a link, Back or Forward, any of which may lead to a URL that was replaced."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)
